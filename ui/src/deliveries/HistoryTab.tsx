import type { Delivery, DeliveryChange } from "../backend/types";
import { Status } from "../components/Status";
import { useNow } from "../components/useNow";
import { plural } from "../format/amount";
import { age, moment } from "../format/time";
import { statusLook } from "../looks/deliveries";

interface Props {
  delivery: Delivery;
  history: DeliveryChange[];
}

/** Each state that Creel has seen the delivery in, newest first. */
export function HistoryTab({ delivery: { gone_at, read_at }, history }: Props) {
  const now = useNow();
  return (
    <div className="stack">
      <ol className="changes">
        {gone_at && (
          <li className="cluster">
            <span className="grow">Gone from the provider</span>
            <span className="dim">seen {moment(gone_at, now)}</span>
          </li>
        )}
        {history.toReversed().map((change, index) => (
          <Change key={index} change={change} now={now} />
        ))}
      </ol>
      <p className="hint">
        Last read {age(read_at, now)} ago. A state that began and ended between two readings is not
        listed.
      </p>
    </div>
  );
}

function Change({ change, now }: { change: DeliveryChange; now: number }) {
  const { seen_at, attempts, last_attempt_at, next_retry_at } = change;
  const times = [
    last_attempt_at && `Last attempt ${moment(last_attempt_at, now)}`,
    next_retry_at &&
      `${last_attempt_at ? "retry" : "First attempt"} due ${moment(next_retry_at, now)}`,
  ];
  return (
    <li>
      <div className="cluster">
        <Status {...statusLook(change)} />
        <span className="grow">{attempts !== null && plural(attempts, "attempt")}</span>
        <span className="dim">seen {moment(seen_at, now)}</span>
      </div>
      <p className="hint">{times.filter(Boolean).join(" · ")}</p>
    </li>
  );
}
