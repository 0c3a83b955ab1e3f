import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { callUntil } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { CompareDialog } from "../compare/CompareDialog";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { count, plural } from "../format/amount";
import { FieldDifferences } from "./FieldDifferences";

/** The pane's tabs need their room, and the comparison shows the rest. */
const LISTED = 4;

/** How a failing event differs from those of its type that the handler accepted. */
export function ShapeCallout({ eventKey }: { eventKey: EventKey }) {
  const { data: comparison } = useQuery({
    queryKey: ["counts", "compared with accepted", eventKey],
    queryFn: ({ signal }) => callUntil(signal, "compare_with_accepted", { key: eventKey }),
  });
  const [compared, setCompared] = useState<EventKey | null>(null);
  if (!comparison?.differences.length) return null;

  const { accepted, newest_accepted, differences, left_out } = comparison;
  const more = Math.max(differences.length - LISTED, 0) + left_out;
  return (
    <>
      <Callout
        tone="warning"
        title={`Its shape differs from ${plural(accepted, "accepted event")} of its type`}
        action={<Button onClick={() => setCompared(newest_accepted)}>Compare with one</Button>}
      >
        <FieldDifferences differences={differences.slice(0, LISTED)} />
        {more > 0 && `And ${count(more)} more.`}
      </Callout>
      {compared && (
        <CompareDialog left={compared} right={eventKey} onClose={() => setCompared(null)} />
      )}
    </>
  );
}
