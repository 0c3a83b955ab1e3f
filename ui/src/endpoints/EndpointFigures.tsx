import { useWorkspace } from "../app/workspace";
import type { Endpoint, Timestamp } from "../backend/types";
import { Figure, TroubleFigure } from "../components/Figure";
import { useNow } from "../components/useNow";
import { count } from "../format/amount";
import { age, span } from "../format/time";

/** A lag below this is the ordinary wait between two polls. */
const NOTABLE_LAG_SECONDS = 60;

export function EndpointFigures({ endpoint }: { endpoint: Endpoint }) {
  const { lag_seconds: lag, waiting, last_poll_at, last_ack_at } = endpoint;
  const { show, showEvents } = useWorkspace();
  const now = useNow();
  const since = (time: Timestamp | null) => (time ? age(time, now) : <small>Never</small>);
  const lagNote = waiting === 0 ? "caught up" : "oldest waiting";

  return (
    <dl className="figures">
      <Figure
        label="Consumer lag"
        value={lag === null ? null : span(lag * 1000)}
        note={lag === null ? "until a good poll" : lagNote}
        tone={lag !== null && lag >= NOTABLE_LAG_SECONDS ? "warning" : undefined}
      />
      <Figure
        label="Waiting"
        value={
          waiting === null ? null : (
            <>
              {endpoint.waiting_is_lower_bound && <small>at least </small>}
              {count(waiting)}
            </>
          )
        }
        note={waiting === null ? "until a good poll" : "at the last poll"}
      />
      <Figure
        label="Last poll"
        value={since(last_poll_at)}
        note={last_poll_at ? `ago · ${endpoint.polls_used} of ${endpoint.poll_budget}/min` : ""}
      />
      <Figure
        label="Last acknowledged"
        value={since(last_ack_at)}
        note={last_ack_at ? "ago" : ""}
      />
      <TroubleFigure
        label="Dead letters"
        amount={endpoint.dead_letters}
        note="in Creel"
        tone="bad"
        onShow={() => show("deadLetters")}
      />
      <TroubleFigure
        label="Held"
        amount={endpoint.held}
        note="not forwarded"
        tone="warning"
        onShow={() => showEvents({ endpoint: endpoint.id, held_only: true })}
      />
    </dl>
  );
}
