import { call } from "../backend/tauri";
import { Button } from "../components/Button";
import { useWorkspace } from "../state/workspace";

export function TrySandbox({ kind }: { kind: "primary" | "plain" }) {
  const { showEvents } = useWorkspace();
  async function start() {
    await call("start_sandbox");
    showEvents("");
  }
  return (
    <Button kind={kind} command="trySandbox" onClick={start}>
      Try the sandbox
    </Button>
  );
}
