import type { EventDetail } from "../backend/types";
import { pathAndQuery } from "../looks/events";

/** The request line, the API version, and what its sender was answered. */
export function RequestFacts({ detail }: { detail: EventDetail }) {
  const { event, api_version, sender_answer: answer } = detail;
  const line = `${event.method ?? "POST"} ${pathAndQuery(detail)}`;
  return (
    <>
      {(event.method ?? event.path) !== null && (
        <p className="clip" title={line}>
          <code>{line}</code>
        </p>
      )}
      {api_version && <p className="clip dim">API version {api_version}</p>}
      {answer && (
        <p className="name dim">
          {answer.status !== null && `The sender got ${answer.status}. `}
          {answer.explanation}
        </p>
      )}
    </>
  );
}
