// What the provider has on one of its dead letters. Each tab costs the account a request.
import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { call } from "../backend/tauri";
import type { CreelError, ProviderAttempt, ProviderDeadLetter, Timestamp } from "../backend/types";
import { BodyViewer } from "../body/BodyViewer";
import { read } from "../body/reading";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { useNow } from "../components/useNow";
import { elapsed, moment } from "../format/time";

interface Props {
  remote: ProviderDeadLetter;
}

/** A dead message's history does not change, so it is cached for a while. */
const SETTLED = { staleTime: Number.POSITIVE_INFINITY, gcTime: 300_000 };

/** Running down the list with the keyboard must not make a request for every row on the way. */
async function debounce(signal: AbortSignal) {
  await new Promise((resolve) => setTimeout(resolve, 200));
  signal.throwIfAborted();
}

export function payloadQuery({ account, id }: ProviderDeadLetter) {
  return queryOptions({
    queryKey: ["provider", "payload", account, id],
    queryFn: ({ signal }) => debounce(signal).then(() => call("provider_payload", { account, id })),
    ...SETTLED,
  });
}

export function PayloadTab({ remote }: Props) {
  const { data, error, refetch } = useQuery(payloadQuery(remote));
  const reading = useMemo(
    () => data !== undefined && read(new TextEncoder().encode(data).buffer, null),
    [data],
  );
  if (error) {
    return (
      <div className="body-note">
        <Failure error={error} onRetry={refetch} />
      </div>
    );
  }
  if (!reading) return <p className="body-note dim slow">Reading the payload…</p>;
  return <BodyViewer reading={reading} view="pretty" />;
}

export function HistoryTab({ remote }: Props) {
  const { account, id, requeue } = remote;
  const { data, error, refetch } = useQuery({
    queryKey: ["provider", "attempts", account, id],
    queryFn: ({ signal }) =>
      debounce(signal).then(() => call("provider_attempts", { account, id })),
    ...SETTLED,
  });
  const attempts = data?.toSorted((a, b) => (b.at ?? "").localeCompare(a.at ?? ""));
  return (
    <>
      {requeue && (
        <Entry
          at={requeue.at}
          title={requeue.new_id ? "Requeued by Creel" : "Creel asked for a requeue, unanswered"}
        />
      )}
      <Entry at={remote.dead_since} title={`Moved to the DLQ: ${remote.reason}`} />
      {attempts?.map((attempt, index) => (
        <Entry key={index} at={attempt.at} title={describeAttempt(attempt)} said={attempt} />
      ))}
      {attempts?.length === 0 && (
        <p className="dim">The provider lists no attempt to deliver it.</p>
      )}
      {error && <Failure error={error} onRetry={refetch} />}
      {!error && !attempts && <p className="dim slow">Reading its attempts…</p>}
    </>
  );
}

function Entry({
  at,
  title,
  said,
}: {
  at: Timestamp | null;
  title: string;
  said?: ProviderAttempt;
}) {
  const now = useNow();
  return (
    <div className="letter-entry">
      <div className="cluster">
        <span className="grow">{title}</span>
        <span className="dim">{at ? moment(at, now) : "Time unknown"}</span>
      </div>
      {said?.error && <p className="bad">{said.error}</p>}
      {said?.response_body && <pre className="dim">{said.response_body}</pre>}
    </div>
  );
}

function describeAttempt({ status, outcome, duration_ms }: ProviderAttempt): string {
  const answer = status === null ? (outcome ?? "no answer") : `answered ${status}`;
  return `Attempt: ${answer}${duration_ms === null ? "" : ` in ${elapsed(duration_ms)}`}`;
}

function Failure({ error, onRetry }: { error: CreelError; onRetry: () => unknown }) {
  return (
    <ErrorCallout
      tone="warning"
      error={error}
      action={<Button onClick={onRetry}>Try again</Button>}
    />
  );
}
