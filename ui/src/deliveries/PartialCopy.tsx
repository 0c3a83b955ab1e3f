import type { DeliverySummary } from "../backend/types";
import { Callout } from "../components/Callout";

export function PartialCopy({ summary }: { summary: DeliverySummary }) {
  return (
    summary.partial_note && (
      <Callout tone="warning" title="This copy of the log is partial">
        {summary.partial_note}
      </Callout>
    )
  );
}
