import { codeFolding, foldEffect, syntaxTree } from "@codemirror/language";
import type { EditorState, StateEffect } from "@codemirror/state";
import { plural } from "../../format/amount";

/** Wrapping a line much longer than this makes the editor crawl. */
const LONGEST_LINE = 10_000;

/** Folds say what they hide: "… 6 keys". */
export const folding = codeFolding({
  preparePlaceholder: describeFold,
  placeholderDOM(_view, unfold, description: string) {
    const button = document.createElement("button");
    button.className = "code-fold";
    button.textContent = `… ${description}`;
    button.onclick = unfold;
    return button;
  },
});

/** Hides the tail of each very long line behind a fold. The text itself stays whole. */
export function foldLongLines(state: EditorState): EditorState {
  const effects: StateEffect<unknown>[] = [];
  let start = 0;
  for (const line of state.doc.iterLines()) {
    if (line.length > 2 * LONGEST_LINE) {
      effects.push(foldEffect.of({ from: start + LONGEST_LINE, to: start + line.length }));
    }
    start += line.length + 1;
  }
  return state.update({ effects }).state;
}

function describeFold(state: EditorState, { from, to }: { from: number; to: number }): string {
  const node = syntaxTree(state).resolveInner(from, -1).parent;
  const wholeNode = node?.from === from - 1 && node.to === to + 1;
  if (wholeNode && node.name === "Object")
    return plural(node.getChildren("Property").length, "key");
  if (wholeNode && node.name === "Array") {
    let items = 0;
    for (let child = node.firstChild; child; child = child.nextSibling) {
      if (!["[", ",", "]"].includes(child.name)) items += 1;
    }
    return plural(items, "item");
  }
  return plural(to - from, "more character");
}
