import {
  codeFolding,
  foldEffect,
  foldedRanges,
  foldGutter,
  foldService,
  unfoldEffect,
} from "@codemirror/language";
import { type EditorState, Facet, type StateEffect, type Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { plural } from "../format/amount";
import type { Outline } from "./outline";

/** Wrapping a line much longer than this makes the editor crawl. */
export const MAX_LINE = 20_000;
const PIECE = MAX_LINE / 2;
/** The editor applies folds one at a time, so many more would block it. */
const MAX_FOLDS = 2000;

interface Range {
  from: number;
  to: number;
}

export const outline = Facet.define<Outline, Outline | undefined>({ combine: ([first]) => first });

/** Folds say what they hide: "… 6 keys". */
export const folding = codeFolding({
  preparePlaceholder: describeFold,
  placeholderDOM(view, _unfold, description: string) {
    const placeholder = document.createElement("span");
    placeholder.className = "code-fold";
    placeholder.textContent = `… ${description}`;
    placeholder.onclick = () => unfoldAt(view, view.posAtDOM(placeholder));
    return placeholder;
  },
});

export const blockFolding = [
  foldService.of(blockAt),
  foldGutter({ openText: "▾", closedText: "▸" }),
];

export function blockAt(state: EditorState, position: number) {
  return state.facet(outline)?.block(state.doc.lineAt(position).number) ?? null;
}

export function foldsIn(state: EditorState, start: number, end: number): Range[] {
  const folds: Range[] = [];
  foldedRanges(state).between(start, end, (from, to) => void folds.push({ from, to }));
  return folds;
}

/** Hides the tail of each very long line behind a fold. The text itself stays whole. */
export function foldLongLines(doc: Text, shown = PIECE): StateEffect<Range>[] {
  const effects: StateEffect<Range>[] = [];
  let start = 0;
  for (const line of doc.iterLines()) {
    if (line.length > MAX_LINE) {
      effects.push(foldEffect.of({ from: start + shown, to: start + line.length }));
    }
    start += line.length + 1;
  }
  return effects;
}

const isOfLongLine = (state: EditorState, { from, to }: Range) => state.doc.lineAt(from).to >= to;

/** Opens what hides `position`: a block whole, and a very long line only around there. */
export function uncover(state: EditorState, position: number, around = PIECE / 2) {
  return foldsIn(state, position, position).flatMap((fold) => {
    const rest = [
      { from: fold.from, to: position - around },
      { from: position + around, to: fold.to },
    ].filter(({ from, to }) => to - from > around && isOfLongLine(state, fold));
    return [unfoldEffect.of(fold), ...rest.map((range) => foldEffect.of(range))];
  });
}

/** Opens the fold that starts at `position`, or the next piece of a very long line. */
export function unfoldAt(view: EditorView, position: number): void {
  const { state } = view;
  const fold = foldsIn(state, position, position).find(({ from }) => from === position);
  if (!fold) return;
  const effects = isOfLongLine(state, fold)
    ? uncover(state, position, PIECE)
    : unfoldEffect.of(fold);
  view.dispatch({ effects });
}

/**
 * Folds all but the outermost keys or items. If there are too many of those, it shows only their
 * count.
 */
export function foldAll(view: EditorView): void {
  const { doc } = view.state;
  const blocks = view.state.facet(outline);
  const effects: StateEffect<Range>[] = [];
  const first = (blocks?.block(1)?.size ?? 0) > MAX_FOLDS ? 1 : 2;
  for (let line = first; line < doc.lines; line += 1) {
    const block = blocks?.block(line);
    if (!block) continue;
    effects.push(foldEffect.of(block));
    line = doc.lineAt(block.to).number;
  }
  view.dispatch({ effects, selection: { anchor: 0 }, scrollIntoView: true });
}

export function unfoldAll(view: EditorView): void {
  const { state } = view;
  const folds = foldsIn(state, 0, state.doc.length).filter((fold) => !isOfLongLine(state, fold));
  view.dispatch({ effects: folds.map((fold) => unfoldEffect.of(fold)) });
}

function describeFold(state: EditorState, { from, to }: Range): string {
  const block = blockAt(state, from);
  return block?.from === from
    ? plural(block.size, block.noun)
    : plural(to - from, "more character");
}
