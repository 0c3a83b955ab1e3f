import type { DeliveryFilter } from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { useNow } from "../components/useNow";
import { age } from "../format/time";
import { useWorkspace } from "../state/workspace";
import { DeliveryList, type Selection } from "./DeliveryList";
import { FailureCounts } from "./FailureCounts";
import { FirstSync } from "./FirstSync";
import { NoDeliveries } from "./NoDeliveries";
import { PartialCopy } from "./PartialCopy";
import { type Log, useSummary } from "./queries";

interface Props extends Selection {
  /** Those that `filter` covers. */
  logs: Log[];
  filter: DeliveryFilter;
  onFilter: (filter: DeliveryFilter) => void;
}

/** Creel's copy of the logs, with a note on how complete and how current it is. */
export function LogView({ logs, filter, onFilter, ...selection }: Props) {
  const { data: summary } = useSummary({ endpoint: filter.endpoint ?? null });
  return (
    <>
      {summary && summary.total > 0 && (
        <>
          <div className="list-notes stack">
            {logs.map((log) => (
              <Freshness key={log.id} endpoint={log} />
            ))}
            <PartialCopy summary={summary} />
          </div>
          <FailureCounts summary={summary} filter={filter} onFilter={onFilter} />
        </>
      )}
      <DeliveryList
        filter={filter}
        empty={<NoDeliveries logs={logs} filter={filter} onFilter={onFilter} />}
        {...selection}
      />
    </>
  );
}

function Freshness({ endpoint }: { endpoint: Log }) {
  const { name, state, problem, last_page_at, log } = endpoint;
  const { show } = useWorkspace();
  const now = useNow();
  if (!problem && state !== "paused" && state !== "stopped") {
    return log.first_sync && <FirstSync name={name} progress={log.first_sync} />;
  }
  return (
    <Callout
      tone={state === "needs_attention" ? "bad" : "warning"}
      title={problem ? `Creel cannot read ${name}` : `${name} is ${state}`}
      action={<Button onClick={() => show("endpoints")}>Show endpoint</Button>}
    >
      {problem && `${problem.message} `}
      {last_page_at && `Its rows are as they were ${age(last_page_at, now)} ago.`}
      {log.first_sync && " The first sync is not finished, so the newest rows are missing."}
    </Callout>
  );
}
