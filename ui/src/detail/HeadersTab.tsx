import type { EventDetail } from "../backend/types";
import { HeaderTable } from "./HeaderTable";

export function HeadersTab({ detail: { headers, public_url } }: { detail: EventDetail }) {
  return (
    <div className="stack">
      {public_url && (
        <p className="dim">
          Its public URL is <code>{public_url}</code>
        </p>
      )}
      <HeaderTable headers={headers} />
    </div>
  );
}
