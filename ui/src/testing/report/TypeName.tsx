import type { SentRequest } from "../../backend/types";
import { nameOf } from "../looks";

/** Where there is no room it loses its start, because types differ most at their end. */
export function TypeName({ request }: { request: SentRequest }) {
  return (
    <code className="clip type-name" title={`${nameOf(request)}\n${request.id}`}>
      <bdi dir="ltr">{nameOf(request)}</bdi>
    </code>
  );
}
