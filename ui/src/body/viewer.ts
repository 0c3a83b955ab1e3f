import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { folding } from "./folding";
import { jsonColours, pairColours } from "./highlight";
import type { Reading } from "./reading";
import "./code.css";

function selectAll(view: EditorView): boolean {
  view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  return true;
}

/** In letters, because many systems have no font for the pictures of control characters. */
function nameOfUnseen(code: number): HTMLElement {
  const name = document.createElement("span");
  name.className = "code-unseen";
  name.textContent = code === 0x0d ? "CR" : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  return name;
}

/** What every editor needs. The CSP allows its styles only with the nonce of index.html. */
export const guarded: Extension = [
  EditorView.cspNonce.of(globalThis.document?.getElementById("nonce")?.nonce ?? ""),
  // The library's own list has only some of the controls that reorder a line.
  highlightSpecialChars({ render: nameOfUnseen, addSpecialChars: /[\u202a-\u202c\u2068]/ }),
];

/** Read-only text of any size: only the lines in view are drawn. */
export function viewer(label: string): Extension {
  return [
    EditorState.readOnly.of(true),
    // Left to itself, CodeMirror would turn CRLF into LF. This way the CR shows.
    EditorState.lineSeparator.of("\n"),
    guarded,
    EditorView.editable.of(false),
    EditorView.contentAttributes.of({ tabindex: "0", "aria-label": label }),
    EditorView.lineWrapping,
    // The browser's own would select only the lines that are drawn.
    keymap.of([{ key: "Mod-a", run: selectAll }]),
    folding,
  ];
}

/** For a reading's `pretty`. */
export const COLOURS: Record<Reading["kind"], Extension> = {
  json: jsonColours,
  form: pairColours(" = "),
  text: [],
};
