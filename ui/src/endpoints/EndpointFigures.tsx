import type { Account, Endpoint, Timestamp } from "../backend/types";
import { Figure, TroubleFigure } from "../components/Figure";
import { useNow } from "../components/useNow";
import { hasBudget } from "../endpoint-forms/Budget";
import { count } from "../format/amount";
import { term } from "../format/terms";
import { age, moment, span, until } from "../format/time";
import { providerName } from "../looks/endpoints";
import { lagReading, waitingReading } from "../looks/readings";
import { useWorkspace } from "../state/workspace";

/** The provider's count is read about once a minute. Past this, its age is worth saying. */
const FRESH_COUNT_MS = 150_000;

export function EndpointFigures({ endpoint }: { endpoint: Endpoint }) {
  const { last_poll_at, last_ack_at, acknowledges } = endpoint;
  const now = useNow();
  const budgeted = hasBudget(endpoint);

  return (
    <dl className="figures">
      <Figure label="Consumer lag" {...lagReading(endpoint, now)} />
      <Figure label="Waiting" {...waitingReading(endpoint, now)} />
      <Figure
        label="Last poll"
        {...ageReading(last_poll_at, now)}
        {...(last_poll_at && !budgeted && { note: `ago · ${describeRate(endpoint)}` })}
      />
      {budgeted && <Figure label="Next poll" {...nextPollReading(endpoint, now)} />}
      {acknowledges && <Figure label="Last acknowledged" {...ageReading(last_ack_at, now)} />}
      <DeadLettersFigure endpoint={endpoint} />
      <HeldFigure endpoint={endpoint} />
    </dl>
  );
}

export function ageReading(time: Timestamp | null, now: number) {
  return time ? { value: age(time, now), note: "ago" } : { value: <small>Never</small>, note: "" };
}

function describeRate({ polls_used, poll_budget, poll_window_seconds: seconds }: Endpoint): string {
  const window = { 60: "min", 3600: "h" }[seconds] ?? span(seconds * 1000);
  return `${count(polls_used)} of ${count(poll_budget)}/${window}`;
}

function nextPollReading({ state, next_poll_at: due }: Endpoint, now: number) {
  if (state === "paused" || state === "stopped" || state === "needs_attention") {
    return { value: <small>None planned</small>, note: "" };
  }
  if (!due || Date.parse(due) <= now) return { value: <small>Due now</small>, note: "" };
  return { qualifier: "in", value: until(due, now), note: `at ${moment(due, now)}` };
}

export function DeadLettersFigure({ endpoint }: { endpoint: Endpoint }) {
  const { dead_letters, remote } = endpoint;
  const { overview, show } = useWorkspace();
  const account = overview.accounts.find(({ id }) => id === remote?.account);
  return (
    <TroubleFigure
      label="Dead letters"
      amount={dead_letters + (remote?.dead_letters ?? 0)}
      note={placeDeadLetters(endpoint, account, useNow())}
      tone="bad"
      onShow={() => show("deadLetters")}
    />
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
