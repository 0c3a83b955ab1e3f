import { useQuery } from "@tanstack/react-query";
import { refresh } from "../backend/queries";
import { call } from "../backend/tauri";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { copy } from "../components/Toasts";

/** The part of the sandbox's card that no real endpoint has: its traffic, and how to publish. */
export function SandboxStrip() {
  const { data: status } = useQuery({
    queryKey: ["sandbox"],
    queryFn: () => call("sandbox_status"),
  });
  const thenRefresh = (action: Promise<null>) => action.finally(() => refresh("sandbox"));
  if (!status) return null;

  if (status.state !== "serving") {
    const start = <Button onClick={() => thenRefresh(call("start_sandbox"))}>Start it here</Button>;
    return status.state === "failed" ? (
      <ErrorCallout tone="warning" error={status.error} action={start} />
    ) : (
      <Callout tone="dim" title="This window is not serving the sandbox." action={start} />
    );
  }

  const curl = `curl "${status.publish_url}?type=hello.world" -d '{"hello":"world"}'`;
  const toggle = () => thenRefresh(call("set_sandbox_traffic", { on: !status.traffic }));
  return (
    <>
      <div className="card-strip">
        <span className="grow dim">
          {status.traffic
            ? "A made-up shop is sending events. Nothing leaves this computer."
            : "The made-up shop is quiet. Events that you publish still arrive."}
        </span>
        <Button onClick={toggle}>{status.traffic ? "Stop traffic" : "Start traffic"}</Button>
      </div>
      <div className="card-strip">
        <span className="dim">Publish your own</span>
        <code className="grow clip" title={curl}>
          {curl}
        </code>
        <Button aria-label="Copy the curl line" onClick={() => copy("the curl line", curl)}>
          Copy
        </Button>
      </div>
    </>
  );
}
