import { Figure, TroubleFigure } from "../components/Figure";
import { useNow } from "../components/useNow";
import type { Log } from "../deliveries/queries";
import { count } from "../format/amount";
import { age } from "../format/time";
import { useWorkspace } from "../state/workspace";
import { HeldFigure } from "./EndpointFigures";

export function LogFigures({ endpoint }: { endpoint: Log }) {
  const { id, last_poll_at, dead_letters: local, log } = endpoint;
  const { pending, oldest_pending_at: oldest, as_of } = log;
  const { show, showDeliveries } = useWorkspace();
  const now = useNow();
  const dating = as_of ? `as of ${age(as_of, now)} ago` : "";

  return (
    <dl className="figures">
      {pending === null ? (
        <Figure label="Pending" value={null} note="until the first sync is complete" />
      ) : (
        <TroubleFigure
          label="Pending"
          amount={pending}
          note={dating}
          onShow={() => showDeliveries({ endpoint: id, status: "pending" })}
        />
      )}
      <Figure
        label="Oldest pending"
        value={pending === 0 ? <small>None</small> : pending && oldest && age(oldest, now)}
        note={pending && oldest ? "since it was created" : ""}
      />
      <Figure
        label="Last poll"
        value={last_poll_at ? age(last_poll_at, now) : <small>Never</small>}
        note={last_poll_at ? "ago" : ""}
      />
      <TroubleFigure
        label="Dead letters"
        amount={local + log.dead_letters}
        qualifier={log.first_sync ? "at least" : undefined}
        note={`${count(local)} in Creel\n${count(log.dead_letters)} in the log`}
        tone="bad"
        onShow={() => show("deadLetters")}
      />
      <HeldFigure endpoint={endpoint} />
    </dl>
  );
}
