import type { EventDetail } from "../backend/types";
import { pathAndQuery } from "../looks/events";

/** The request line, and what its sender was answered. */
export function RequestFacts({ detail }: { detail: EventDetail }) {
  const { event, sender_answer: answer } = detail;
  const line = `${event.method ?? "POST"} ${pathAndQuery(detail)}`;
  return (
    <>
      {(event.method ?? event.path) !== null && (
        <p className="clip" title={line}>
          <code>{line}</code>
        </p>
      )}
      {answer && (
        <p className="name dim">
          {answer.status !== null && `The sender got ${answer.status}. `}
          {answer.explanation}
        </p>
      )}
    </>
  );
}
