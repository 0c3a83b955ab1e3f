import { FunnelX, Inbox, Pause, ScrollText, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { DeliveryFilter } from "../backend/types";
import { Button } from "../components/Button";
import { Empty } from "../components/Empty";
import { AddEndpoint } from "../endpoint-forms/AddEndpoint";
import { abridge } from "../format/abridge";
import { providerWhere } from "../looks/providers";
import { useWorkspace } from "../state/workspace";
import { isNarrowed } from "./Filters";
import type { Log } from "./queries";

export function NoLog() {
  const [connecting, setConnecting] = useState(false);
  const choices = (
    <>
      <Button kind="primary" onClick={() => setConnecting(true)}>
        Connect a delivery log
      </Button>
      <Button onClick={() => call("start_sandbox_log")}>Try the sandbox's log</Button>
    </>
  );
  return (
    <>
      <Empty icon={ScrollText} title="Did they send it, and did you handle it?" action={choices}>
        Some providers list each webhook that they tried to deliver. Creel keeps a copy of that log,
        finds what failed, and sends it to your handler.
      </Empty>
      {connecting && (
        <AddEndpoint
          provider={providerWhere(({ source }) => source === "log")}
          onClose={() => setConnecting(false)}
        />
      )}
    </>
  );
}

interface Props {
  logs: Log[];
  filter: DeliveryFilter;
  onFilter: (filter: DeliveryFilter) => void;
}

export function NoDeliveries({ logs, filter, onFilter }: Props) {
  const { show } = useWorkspace();
  const showEndpoints = <Button onClick={() => show("endpoints")}>Show endpoints</Button>;
  const forEach = (command: "resume_endpoint" | "poll_now") =>
    Promise.all(logs.map(({ id }) => call(command, { id })));

  if (isNarrowed(filter)) {
    const clear = () => onFilter({ endpoint: filter.endpoint ?? null });
    return (
      <Empty
        icon={FunnelX}
        title="No deliveries match"
        action={<Button onClick={clear}>Show all deliveries</Button>}
      >
        Nothing in Creel's copy of the log passes these filters.
      </Empty>
    );
  }
  if (logs.every(({ state }) => state === "paused")) {
    const resume = (
      <Button kind="primary" onClick={() => forEach("resume_endpoint")}>
        Resume reading
      </Button>
    );
    return (
      <Empty icon={Pause} title="Reading is paused" action={resume}>
        Creel has no copy of the log yet. Resume before the provider purges its rows.
      </Empty>
    );
  }
  const failing = logs.find(({ problem }) => problem);
  if (failing?.problem) {
    const { name, problem } = failing;
    return (
      <Empty
        icon={TriangleAlert}
        title={`Creel cannot read ${abridge(name)}`}
        action={showEndpoints}
      >
        {problem.message} {problem.next_step}
      </Empty>
    );
  }
  if (logs.every(({ state }) => state === "stopped" || state === "paused")) {
    return (
      <Empty icon={Inbox} title="No deliveries yet" action={showEndpoints}>
        No log is being read at the moment.
      </Empty>
    );
  }
  if (logs.some(({ log }) => log.first_sync)) {
    return (
      <Empty icon={ScrollText} title="Reading the log…">
        Creel starts with the oldest rows. They appear here as they come.
      </Empty>
    );
  }
  const pollNow = <Button onClick={() => forEach("poll_now")}>Poll now</Button>;
  return (
    <Empty icon={Inbox} title="No deliveries yet" action={pollNow}>
      The log is empty. When the provider sends a webhook, its delivery will appear here.
    </Empty>
  );
}
