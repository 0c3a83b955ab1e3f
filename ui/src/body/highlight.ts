// Colours and marks, worked out only for the lines in view.
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from "@codemirror/view";
import { MAX_LINE } from "./folding";
import type { Finder } from "./matches";

const KEY = Decoration.mark({ class: "code-key" });
const STRING = Decoration.mark({ class: "code-string code-value" });
const LITERAL = Decoration.mark({ class: "code-literal code-value" });

type Decorate = NonNullable<ConstructorParameters<typeof MatchDecorator>[0]["decorate"]>;

function colouring(regexp: RegExp, decorate: Decorate): Extension {
  const matcher = new MatchDecorator({ regexp, decorate, maxLength: MAX_LINE });
  return ViewPlugin.define(
    (view) => ({
      marks: matcher.createDeco(view),
      update(update) {
        this.marks = matcher.updateDeco(update, this.marks);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  );
}

export const jsonColours = colouring(
  /("[^"\\]*(?:\\.[^"\\]*)*"?)(\s*:)?|-?\d[\d.eE+-]*|true|false|null/g,
  (add, from, to, [, string, colon]) => {
    if (string === undefined) add(from, to, LITERAL);
    else add(from, from + string.length, colon ? KEY : STRING);
  },
);

/** For lines of a name, `sign` and a value. */
export function pairColours(sign: " = " | ": "): Extension {
  return colouring(new RegExp(`^(.*?)${sign}.*`, "gs"), (add, from, to, [, name = ""]) => {
    const value = from + name.length + sign.length;
    if (name) add(from, from + name.length, KEY);
    if (value < to) add(value, to, STRING);
  });
}

/** Enough to take in a match that is only partly in view. */
const MARGIN = 400;

export function marking(find: Finder, className: string): Extension {
  const mark = Decoration.mark({ class: className });
  function marksIn({ state, visibleRanges }: EditorView) {
    const ranges = visibleRanges.flatMap(({ from, to }) => {
      const start = Math.max(state.doc.lineAt(from).from, from - MARGIN);
      return find(state.sliceDoc(start, to + MARGIN))
        .filter(([at, end]) => at < end && start + end > from && start + at < to)
        .map(([at, end]) => mark.range(start + at, start + end));
    });
    return Decoration.set(ranges, true);
  }
  return ViewPlugin.define(
    (view) => ({
      marks: marksIn(view),
      update(update) {
        if (update.viewportChanged) this.marks = marksIn(update.view);
      },
    }),
    // Outermost, so that a match across several tokens is drawn as one.
    {
      provide: (plugin) =>
        EditorView.outerDecorations.of((view) => view.plugin(plugin)?.marks ?? Decoration.none),
    },
  );
}
