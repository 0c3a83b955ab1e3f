import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "../backend/queries";
import { call } from "../backend/tauri";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { copy } from "../components/Toasts";
import { LocalLoss } from "../endpoint-forms/RemoveEndpoint";
import { useWorkspace } from "../state/workspace";

/** What no real provider offers: a switch for its traffic, a way to publish, and its removal. */
export function SandboxCard() {
  const { data: status } = useQuery({
    queryKey: ["sandbox"],
    queryFn: () => call("sandbox_status"),
  });
  const [removing, setRemoving] = useState(false);
  const thenRefresh = (action: Promise<null>) => action.finally(() => refresh("sandbox"));
  if (!status) return null;

  const serving = status.state === "serving" && status;
  const start = <Button onClick={() => thenRefresh(call("start_sandbox"))}>Start it here</Button>;
  return (
    <section className="card" aria-label="The sandbox">
      <header>
        <h2>The sandbox</h2>
        <span className="name grow clip dim">
          {serving &&
            (serving.traffic
              ? "A sample shop is sending events. Nothing leaves this computer."
              : "The sample shop is not sending events.")}
        </span>
        {serving && (
          <Button
            onClick={() => thenRefresh(call("set_sandbox_traffic", { on: !serving.traffic }))}
          >
            {serving.traffic ? "Stop traffic" : "Start traffic"}
          </Button>
        )}
        <Button kind="risky" aria-label="Remove the sandbox" onClick={() => setRemoving(true)}>
          Remove…
        </Button>
      </header>
      {status.state === "failed" && (
        <ErrorCallout tone="warning" error={status.error} action={start} />
      )}
      {status.state === "off" && (
        <Callout tone="dim" title="This window is not serving the sandbox." action={start} />
      )}
      {serving && serving.publish_command !== null && <Publish curl={serving.publish_command} />}
      {removing && <RemoveSandbox onClose={() => setRemoving(false)} />}
    </section>
  );
}

function Publish({ curl }: { curl: string }) {
  return (
    <div className="card-strip">
      <span className="dim">Publish your own</span>
      <code className="grow clip" title={curl}>
        {curl}
      </code>
      <Button aria-label="Copy the curl line" onClick={() => copy("the curl line", curl)}>
        Copy
      </Button>
    </div>
  );
}

function RemoveSandbox({ onClose }: { onClose: () => void }) {
  const endpoints = useWorkspace().overview.endpoints.filter(({ sandbox }) => sandbox);
  return (
    <FormModal
      danger
      title="Remove the sandbox?"
      submitLabel="Remove sandbox"
      onSubmit={() => call("remove_sandbox")}
      onClose={onClose}
    >
      <p>Its account and endpoints are deleted. You can try the sandbox again at any time.</p>
      <LocalLoss endpoints={endpoints} />
    </FormModal>
  );
}
