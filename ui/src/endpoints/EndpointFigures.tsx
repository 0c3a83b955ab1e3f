import { useWorkspace } from "../app/workspace";
import type { Account, Endpoint, Timestamp } from "../backend/types";
import { Figure, TroubleFigure } from "../components/Figure";
import { useNow } from "../components/useNow";
import { count } from "../format/amount";
import { age } from "../format/time";
import { term } from "../search/terms";
import { providerName } from "./looks";
import { lagReading, waitingReading } from "./readings";

/** The provider's count is read about once a minute. Past this, its age is worth saying. */
const FRESH_COUNT_MS = 150_000;

export function EndpointFigures({ endpoint }: { endpoint: Endpoint }) {
  const { last_poll_at, last_ack_at, remote } = endpoint;
  const { overview, show } = useWorkspace();
  const now = useNow();
  const since = (time: Timestamp | null) => (time ? age(time, now) : <small>Never</small>);
  const account = overview.accounts.find(({ id }) => id === remote?.account);

  return (
    <dl className="figures">
      <Figure label="Consumer lag" {...lagReading(endpoint, now)} />
      <Figure label="Waiting" {...waitingReading(endpoint, now)} />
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
        amount={endpoint.dead_letters + (remote?.dead_letters ?? 0)}
        note={placeDeadLetters(endpoint, account, now)}
        tone="bad"
        onShow={() => show("deadLetters")}
      />
      <HeldFigure endpoint={endpoint} />
    </dl>
  );
}

export function HeldFigure({ endpoint: { name, held } }: { endpoint: Endpoint }) {
  const { showEvents } = useWorkspace();
  return (
    held > 0 && (
      <TroubleFigure
        label="Held"
        amount={held}
        note="not forwarded"
        tone="warning"
        onShow={() => showEvents(`${term("endpoint", name)} is:held`)}
      />
    )
  );
}

function placeDeadLetters(endpoint: Endpoint, account: Account | undefined, now: number): string {
  if (!endpoint.remote) return "in Creel";
  const [there, provider] = [endpoint.remote.dead_letters, providerName(endpoint)];
  if (there === null) return `in Creel\nunknown at ${provider}`;
  const readAt = account?.dead_letters.read_at;
  const dated = readAt && now - Date.parse(readAt) > FRESH_COUNT_MS;
  const asOf = dated ? `, ${age(readAt, now)} ago` : "";
  return `${count(endpoint.dead_letters)} in Creel\n${count(there)} at ${provider}${asOf}`;
}
