import type { EventDetail } from "../backend/types";
import { Button } from "../components/Button";
import { useWorkspace } from "../state/workspace";

const MAX_EDITS = 6;

/** The way from an edit to its original, and from an original to its edits. */
export function EventLinks({ detail: { original, edits } }: { detail: EventDetail }) {
  const { showEvent, showEvents } = useWorkspace();
  if (!original && edits.length === 0) return null;
  const numbered = edits.map((key, index) => ({ key, number: index + 1 }));
  return (
    <p className="detail-links">
      {original && (
        <Button kind="link" command="showOriginal" onClick={() => showEvent(original)}>
          Go to the original
        </Button>
      )}
      {edits.length > 0 && <span className="dim">Edits of this event:</span>}
      {numbered.slice(-MAX_EDITS).map(({ key, number }) => (
        <Button key={key} kind="link" onClick={() => showEvent(key)}>
          Edit {number}
        </Button>
      ))}
      {edits.length > MAX_EDITS && (
        <Button kind="link" onClick={() => showEvents("is:edited")}>
          All edited events
        </Button>
      )}
    </p>
  );
}
