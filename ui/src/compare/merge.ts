// The two editors that show one page of a comparison.
import { Change, MergeView } from "@codemirror/merge";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, lineNumbers } from "@codemirror/view";
import { unfoldKey } from "../body/cursor";
import { foldLongLines, uncover } from "../body/folding";
import { viewer } from "../body/viewer";
import type { Excerpt, Page } from "./pages";

export interface Side {
  text: string;
  colours: Extension;
}

/** This many changes in a very long line are unfolded. Its other parts open on a click. */
const MAX_UNCOVERED = 10;
/** The characters shown at the start of such a line. Wrapping more, on both sides, stalls the page. */
const LONG_LINE_START = 2000;

export function createMerge(left: Side, right: Side, page: Page, showsAll: boolean): MergeView {
  const changes = page.changes.map((it) => new Change(it.fromA, it.toA, it.fromB, it.toB));
  const merge = new MergeView({
    a: editorOf(left, page.left, "Left"),
    b: editorOf(right, page.right, "Right"),
    diffConfig: { override: () => changes },
    gutter: true,
    ...(!showsAll && { collapseUnchanged: { margin: 2, minSize: 4 } }),
  });
  foldAroundChanges(merge);
  return merge;
}

/** The first editors take twice as long to make as later ones. Call this while there is time. */
export function warmUp({ colours }: Side): void {
  const [left, right] = [
    { text: "1", colours },
    { text: "2", colours },
  ];
  const excerpt = { from: 0, to: 1, firstLine: 1 };
  const changes = [new Change(0, 1, 0, 1)];
  createMerge(
    left,
    right,
    { left: excerpt, right: excerpt, changes, differences: 1 },
    false,
  ).destroy();
}

/** Selects the page's difference with that index, and scrolls to it. */
export function goToDifference({ a, b, chunks }: MergeView, index: number): void {
  const chunk = chunks[index];
  if (!chunk) return;
  const at = Math.min(chunk.fromB + (chunk.changes[0]?.fromB ?? 0), b.state.doc.length);
  a.dispatch({ selection: { anchor: Math.min(chunk.fromA, a.state.doc.length) } });
  b.dispatch({
    selection: { anchor: at },
    effects: EditorView.scrollIntoView(at, { y: "center" }),
  });
}

function editorOf({ text, colours }: Side, { from, to, firstLine }: Excerpt, label: string) {
  const numbers = lineNumbers({ formatNumber: (line) => String(firstLine - 1 + line) });
  return {
    doc: text.slice(from, to),
    extensions: [viewer(label), numbers, highlightActiveLineGutter(), unfoldKey, colours],
  };
}

function foldAroundChanges({ a, b, chunks }: MergeView): void {
  for (const [editor, from] of [
    [a, "fromA"],
    [b, "fromB"],
  ] as const) {
    const folds = foldLongLines(editor.state.doc, LONG_LINE_START);
    if (folds.length === 0) continue;
    editor.dispatch({ effects: folds });
    const changes = chunks.flatMap((chunk) => chunk.changes.map((at) => chunk[from] + at[from]));
    const hidden = changes.filter((at) => uncover(editor.state, at).length > 0);
    for (const at of hidden.slice(0, MAX_UNCOVERED)) {
      editor.dispatch({ effects: uncover(editor.state, at, 400) });
    }
  }
}
