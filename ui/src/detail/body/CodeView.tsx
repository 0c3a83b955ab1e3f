import { json } from "@codemirror/lang-json";
import { foldGutter, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "react";
import { folding, foldLongLines } from "./folding";
import "./code.css";

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--json-key)" },
  { tag: tags.string, color: "var(--json-string)" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--json-literal)" },
]);

function selectAll(view: EditorView): boolean {
  view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  return true;
}

const VIEWER = [
  EditorState.readOnly.of(true),
  // Left to itself, CodeMirror would turn CRLF into LF. This way the CR shows.
  EditorState.lineSeparator.of("\n"),
  highlightSpecialChars(),
  EditorView.editable.of(false),
  EditorView.contentAttributes.of({ tabindex: "0", "aria-label": "Body" }),
  EditorView.lineWrapping,
  // The browser's own would select only the lines that are drawn.
  keymap.of([{ key: "Mod-a", run: selectAll }]),
  folding,
];

const JSON_VIEWER = [
  VIEWER,
  json(),
  syntaxHighlighting(COLOURS),
  foldGutter({ openText: "▾", closedText: "▸" }),
];

/** Read-only text of any size: only the lines in view are drawn. */
export function CodeView({ text, isJson }: { text: string; isJson: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!host.current) return;
    const state = EditorState.create({ doc: text, extensions: isJson ? JSON_VIEWER : VIEWER });
    const view = new EditorView({ state: foldLongLines(state), parent: host.current });
    return () => view.destroy();
  }, [text, isJson]);
  return <div ref={host} className={isJson ? "code-view" : "code-view flush"} />;
}
