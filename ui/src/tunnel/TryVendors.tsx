import { refresh } from "../backend/queries";
import { call } from "../backend/tauri";
import { Button } from "../components/Button";
import { announce } from "../components/Toasts";
import { term } from "../format/terms";
import { useWorkspace } from "../state/workspace";

async function playVendors() {
  const endpoint = await call("start_sandbox_vendors");
  void refresh("sandbox");
  announce("The sample vendors have sent their requests", "Nothing left this computer.");
  return endpoint;
}

export function TryVendors({ onStarted }: { onStarted: () => void }) {
  const { showEvents } = useWorkspace();
  async function start() {
    const { name } = await playVendors();
    onStarted();
    showEvents(term("endpoint", name));
  }
  return (
    <Button title="The sandbox sends one signed request from each vendor" onClick={start}>
      Try it with no account
    </Button>
  );
}

/** For the card of the endpoint that the sandbox's vendors send to. */
export function SendAgain() {
  return <Button onClick={playVendors}>Send again</Button>;
}
