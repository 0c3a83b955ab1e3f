import {
  history,
  historyKeymap,
  insertNewlineKeepIndent,
  standardKeymap,
} from "@codemirror/commands";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useDeferredValue, useEffectEvent, useLayoutEffect, useMemo, useRef } from "react";
import { flushSync } from "react-dom";
import { jsonColours } from "../../body/highlight";
import { findJsonError, indentJson, TOO_DEEP } from "../../body/json";
import { guarded } from "../../body/viewer";
import { Button } from "../../components/Button";
import { lineEnds } from "./draft";
import "../../body/code.css";

/** Past this many characters, reading the whole body at each key would make typing lag. */
const MAX_CHECKED = 200_000;

const EDITOR = [
  history(),
  lineNumbers(),
  guarded,
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Body to send" }),
  // The standard Enter also removes the spaces around it, which nobody typed.
  keymap.of([
    { key: "Enter", run: insertNewlineKeepIndent, shift: insertNewlineKeepIndent },
    ...standardKeymap,
    ...historyKeymap,
  ]),
];

interface Props {
  /** What it starts with. */
  initial: string;
  value: string;
  onChange: (value: string) => void;
  /** Whether the headers declare it JSON. */
  isJson: boolean;
  /** Beside its label. */
  note: string;
}

export function BodyEditor({ initial, value, onChange, isJson, note }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const changed = useEffectEvent(onChange);
  useLayoutEffect(() => {
    if (!host.current) return;
    const { extension, write } = lineEnds(initial);
    const view = new EditorView({
      parent: host.current,
      doc: initial,
      extensions: [
        EDITOR,
        extension,
        /^\s*[[{]/.test(initial) ? jsonColours : [],
        EditorView.updateListener.of(({ docChanged, state }) => {
          // This is synchronous, or a Send right after the last key could miss that key.
          if (docChanged) flushSync(() => changed(write(state.doc)));
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [initial]);

  const settled = useDeferredValue(value);
  const mistake = useMemo(() => (isJson ? checkJson(settled) : undefined), [isJson, settled]);

  function indent() {
    const view = editor.current;
    view?.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: indentJson(value) } });
    view?.focus();
  }

  return (
    <div className="field body-editor">
      <div className="cluster">
        <span className="field-label">Body</span>
        <span className="grow clip hint">{note}</span>
        {mistake === null && (
          <Button kind="link" command="indent" onClick={indent}>
            Indent
          </Button>
        )}
      </div>
      <div ref={host} className="code-view" />
      {mistake && <span className="hint warning">Not JSON: {mistake}. It can still be sent.</span>}
    </div>
  );
}

/** Null for valid JSON, and undefined when that is not known. */
function checkJson(text: string): string | null | undefined {
  const error = text.length > MAX_CHECKED ? undefined : findJsonError(text);
  return error === TOO_DEEP ? undefined : error;
}
