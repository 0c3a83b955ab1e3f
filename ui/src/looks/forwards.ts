import type { Forward, Skip } from "../backend/types";

export const SKIP_REASONS: Record<Skip, string> = {
  cleared: "The route's queue was cleared before this event was sent.",
  passed: "You skipped this event when it was next in the queue.",
  cancelled: "Its replay was cancelled before this event was sent.",
  too_old: "The event was older than the route's age limit when it was due to be sent.",
  route_removed: "The route was removed before this event was sent.",
  discarded: "It was a dead letter, and was discarded.",
  held: "The event failed verification with a signing secret that was added while it was queued.",
  repeated: "It failed, and then the handler accepted the sender's repeat of it.",
  not_queued: "The handler did not take this request when it came, and it is never queued.",
};

const TIMES = ["", "", " twice", " three times"];

/** "answered 500 three times". Only the last run of like answers counts, so that it is true. */
export function describeFailure({ attempts }: Pick<Forward, "attempts">): string {
  const status = attempts.at(-1)?.status ?? null;
  const run = attempts.length - 1 - attempts.findLastIndex((attempt) => attempt.status !== status);
  const times = TIMES[run] ?? ` on ${run} attempts`;
  return status === null ? `gave no answer${times}` : `answered ${status}${times}`;
}

/** The one line of the last attempt that best says what went wrong. */
export function failureLine({ attempts }: Pick<Forward, "attempts">): string | undefined {
  const last = attempts.at(-1);
  if (!last) return undefined;
  const location = last.response_headers.find(([name]) => name.toLowerCase() === "location");
  if (location) return `Location: ${location[1]}`;
  return last.error ?? last.response_body.trim().split("\n", 1)[0]?.slice(0, 300);
}
