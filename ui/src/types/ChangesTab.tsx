import { useState } from "react";
import type { ShapeChange } from "../backend/types";
import { CompareDialog } from "../compare/CompareDialog";
import { Button } from "../components/Button";
import { useNow } from "../components/useNow";
import { FieldDifferences } from "../detail/FieldDifferences";
import { moment } from "../format/time";
import { useWorkspace } from "../state/workspace";

export function ChangesTab({ changes }: { changes: ShapeChange[] }) {
  const { showEvent } = useWorkspace();
  const now = useNow();
  const [compared, setCompared] = useState<ShapeChange | null>(null);
  if (changes.length === 0) {
    return (
      <p className="dim">
        No field has appeared, vanished or changed its kind. An optional field is not a change, and
        Creel needs at least five events on each side of one.
      </p>
    );
  }

  // A new version of an API changes many fields in the same event.
  const sides = (change: ShapeChange) => `${change.before} ${change.after}`;
  const firsts = changes.filter(
    (change, index) => changes.findIndex((other) => sides(other) === sides(change)) === index,
  );
  return (
    <>
      {firsts.map((change) => (
        <section key={sides(change)} className="shape-change">
          <header className="cluster">
            <h3 className="grow">
              {moment(change.at, now)}
              {!change.is_exact && " or earlier"}
            </h3>
            <Button kind="link" onClick={() => showEvent(change.before)}>
              Event before
            </Button>
            <Button kind="link" onClick={() => showEvent(change.after)}>
              Event after
            </Button>
            <Button onClick={() => setCompared(change)}>Compare</Button>
          </header>
          <FieldDifferences differences={changes.filter((it) => sides(it) === sides(change))} />
        </section>
      ))}
      {compared && (
        <CompareDialog
          left={compared.before}
          right={compared.after}
          onClose={() => setCompared(null)}
        />
      )}
    </>
  );
}
