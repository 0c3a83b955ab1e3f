// The current line of a body, which the arrows move as they do in a tree.
import { foldEffect } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap } from "@codemirror/view";
import { blockAt, foldsIn, outline, unfoldAt } from "./folding";
import type { Value } from "./outline";

const currentLine = ({ state }: EditorView) => state.doc.lineAt(state.selection.main.head);

export function currentValue(view: EditorView): Value | null {
  return view.state.facet(outline)?.value(currentLine(view).number) ?? null;
}

function moveTo(view: EditorView, position: number): boolean {
  const within = Math.max(0, Math.min(position, view.state.doc.length));
  const anchor = view.lineBlockAt(within).from;
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor) });
  return true;
}

const here = (view: EditorView) => view.lineBlockAt(view.state.selection.main.head);
const down = (view: EditorView) => moveTo(view, here(view).to + 1);

function byPage(view: EditorView, direction: number): boolean {
  const height = here(view).top + direction * 0.9 * view.scrollDOM.clientHeight;
  return moveTo(view, view.lineBlockAtHeight(height).from);
}

function foldOrLeave(view: EditorView): boolean {
  const { state } = view;
  const line = state.doc.lineAt(here(view).from);
  const block = blockAt(state, line.from);
  if (block && foldsIn(state, block.from, block.from).length === 0) {
    view.dispatch({ effects: foldEffect.of(block), selection: { anchor: line.from } });
    return true;
  }
  const parent = state.facet(outline)?.parent(line.number);
  return parent ? moveTo(view, state.doc.line(parent).from) : true;
}

/** Also without a cursor, so that the keyboard can open the tail of a very long line. */
function unfold(view: EditorView): boolean {
  const { from, to } = view.state.facet(outline) ? here(view) : view.viewport;
  const [fold] = foldsIn(view.state, from, to).toSorted((a, b) => a.from - b.from);
  if (fold) unfoldAt(view, fold.from);
  return fold !== undefined;
}

export const unfoldKey = keymap.of([{ key: "ArrowRight", run: unfold }]);

/** `pick` is called when the user clicks a value, or presses Enter on its line. */
export function cursor(pick: (view: EditorView, at?: DOMRect) => void): Extension {
  function enter(view: EditorView): boolean {
    pick(view);
    return true;
  }
  return [
    highlightActiveLine(),
    keymap.of([
      { key: "ArrowDown", run: down },
      { key: "ArrowUp", run: (view) => moveTo(view, here(view).from - 1) },
      { key: "ArrowLeft", run: foldOrLeave },
      { key: "ArrowRight", run: (view) => unfold(view) || down(view) },
      { key: "PageDown", run: (view) => byPage(view, 1) },
      { key: "PageUp", run: (view) => byPage(view, -1) },
      { key: "Home", run: (view) => moveTo(view, 0) },
      { key: "End", run: (view) => moveTo(view, Infinity) },
      { key: "Enter", run: enter },
    ]),
    EditorView.domEventHandlers({
      click({ target, clientX, clientY }, view) {
        const isToken = target instanceof Element && target.closest(".code-value, .code-key");
        // The end of a drag is a click too.
        if (!isToken || !view.state.selection.main.empty) return;
        pick(view, new DOMRect(clientX, clientY - 8, 0, 16));
      },
    }),
  ];
}
