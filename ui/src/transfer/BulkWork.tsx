import { useWorkspace } from "../state/workspace";

/** The engine's long work, such as clearing a large queue, while it lasts. */
export function BulkWork() {
  return useWorkspace().overview.bulk_work.map(({ doing, percent }, index) => (
    <div key={index} className="foot-bar" role="status">
      <span className="transfer-words clip">
        {percent === null ? `${doing}…` : `${doing}: ${percent}% done`}
      </span>
      {percent !== null && <progress aria-label={doing} value={percent} max={100} />}
    </div>
  ));
}
