import type { SyncProgress } from "../backend/types";
import { Callout } from "../components/Callout";
import { useNow } from "../components/useNow";
import { plural } from "../format/amount";
import { minute } from "../format/time";

export function FirstSync({ name, progress }: { name: string; progress: SyncProgress }) {
  return (
    <Callout tone="dim" title={`First sync of ${name}`}>
      <ReadingProgress progress={progress} />
    </Callout>
  );
}

/** A log does not say how long it is, so the words give what is known and the bar an estimate. */
export function ReadingProgress({ progress }: { progress: SyncProgress }) {
  const { rows, reached, share } = progress;
  const now = useNow();
  return (
    <div className="cluster reading-progress" role="status">
      <progress aria-label="Estimated progress" value={share} />
      {plural(rows, "row")} read{reached && `, up to ${minute(Date.parse(reached), now)}`}
    </div>
  );
}
