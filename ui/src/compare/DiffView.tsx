import { MergeView } from "@codemirror/merge";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, lineNumbers } from "@codemirror/view";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { unfoldKey } from "../body/cursor";
import { foldLongLines, uncover } from "../body/folding";
import { viewer } from "../body/viewer";
import { Button } from "../components/Button";
import { CheckField } from "../components/fields";
import { count, plural } from "../format/amount";
import { difference } from "./difference";

export interface Side {
  text: string;
  colours: Extension;
}

interface Props {
  left: Side;
  right: Side;
  /** What to say when the two texts are the same. */
  alike: string;
  /** The end of the footer. */
  children: ReactNode;
}

/** This many changes in a very long line are unfolded. Its other parts open on a click. */
const MAX_UNCOVERED = 10;

export function DiffView({ left, right, alike, children }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [merge, setMerge] = useState<MergeView | null>(null);
  const [current, setCurrent] = useState(-1);
  const [showsAll, setShowsAll] = useState(false);
  const isAlike = left.text === right.text;

  useLayoutEffect(() => {
    if (!host.current) return;
    const config = (text: string, colours: Extension, label: string) => ({
      doc: text,
      extensions: [viewer(label), lineNumbers(), highlightActiveLineGutter(), unfoldKey, colours],
    });
    const created = new MergeView({
      a: config(left.text, left.colours, "Left"),
      b: config(right.text, right.colours, "Right"),
      diffConfig: { override: difference },
      gutter: true,
      ...(!showsAll && !isAlike && { collapseUnchanged: { margin: 2, minSize: 4 } }),
    });
    foldAroundChanges(created);
    host.current.append(created.dom);
    setMerge(created);
    setCurrent(-1);
    return () => created.destroy();
  }, [left.text, left.colours, right.text, right.colours, showsAll, isAlike]);

  const total = merge?.chunks.length ?? 0;
  function step(by: number) {
    const index = (Math.max(current, by < 0 ? 0 : -1) + by + total) % total;
    const chunk = merge?.chunks[index];
    if (!merge || !chunk) return;
    const at = Math.min(chunk.fromB + (chunk.changes[0]?.fromB ?? 0), merge.b.state.doc.length);
    merge.a.dispatch({ selection: { anchor: Math.min(chunk.fromA, merge.a.state.doc.length) } });
    merge.b.dispatch({
      selection: { anchor: at },
      effects: EditorView.scrollIntoView(at, { y: "center" }),
    });
    setCurrent(index);
  }

  const standing =
    current < 0
      ? plural(total, "difference")
      : `Difference ${count(current + 1)} of ${count(total)}`;
  return (
    <>
      <div ref={host} className="code-view diff-view" data-stepping={current >= 0} />
      <footer className="modal-footer cluster">
        <output>{isAlike ? alike : standing}</output>
        {!isAlike && (
          <>
            <Button
              command="previousDifference"
              aria-label="Previous difference"
              data-repeatable
              onClick={() => step(-1)}
            >
              <ChevronUp />
            </Button>
            <Button
              command="nextDifference"
              aria-label="Next difference"
              data-repeatable
              onClick={() => step(1)}
            >
              <ChevronDown />
            </Button>
            <CheckField label="Show unchanged lines" value={showsAll} onChange={setShowsAll} />
          </>
        )}
        <span className="grow" />
        {children}
      </footer>
    </>
  );
}

function foldAroundChanges({ a, b, chunks }: MergeView): void {
  for (const [editor, from] of [
    [a, "fromA"],
    [b, "fromB"],
  ] as const) {
    const folds = foldLongLines(editor.state.doc);
    if (folds.length === 0) continue;
    editor.dispatch({ effects: folds });
    const changes = chunks.flatMap((chunk) => chunk.changes.map((at) => chunk[from] + at[from]));
    const hidden = changes.filter((at) => uncover(editor.state, at).length > 0);
    for (const at of hidden.slice(0, MAX_UNCOVERED)) {
      editor.dispatch({ effects: uncover(editor.state, at, 400) });
    }
  }
}
