import { useState } from "react";
import { call } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { keyOf } from "../commands/keys";
import { ActionMenu } from "../components/ActionMenu";
import { announce } from "../components/Toasts";
import { createStore } from "../state/store";
import { CompareDialog } from "./CompareDialog";

/** It outlasts the pane, so that the other event can come from another search. */
const marked = createStore<EventKey | null>(null);

interface Props {
  selected: EventKey;
  /** What it is an edit of. */
  original: EventKey | null;
}

export function CompareMenu({ selected, original }: Props) {
  const [pair, setPair] = useState<{ left: EventKey; right: EventKey } | null>(null);
  const other = marked.useValue();
  const compareWith = (left: EventKey) => setPair({ left, right: selected });

  async function withPrevious() {
    const previous = await call("previous_of_type", { key: selected });
    if (previous) compareWith(previous);
    else announce("This is the first event of its type", "Mark it, and compare another with it.");
  }

  function mark() {
    marked.set(selected);
    announce("Marked for comparing", `Open another event and press ${keyOf("compareMarked")}.`);
  }

  return (
    <>
      <ActionMenu
        label="Compare"
        actions={[
          { label: "With the previous of its type", command: "compare", run: withPrevious },
          original !== null && {
            label: "With its original",
            command: "compareOriginal",
            run: () => compareWith(original),
          },
          other !== null &&
            other !== selected && {
              label: "With the marked event",
              command: "compareMarked",
              run: () => compareWith(other),
            },
          { label: "Mark, to compare with any other", command: "markToCompare", run: mark },
        ]}
      />
      {pair && <CompareDialog {...pair} onClose={() => setPair(null)} />}
    </>
  );
}
