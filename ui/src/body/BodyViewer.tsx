import { Compartment, EditorState, StateEffect } from "@codemirror/state";
import { EditorView, highlightWhitespace, lineNumbers } from "@codemirror/view";
import { useLayoutEffect, useRef, useState } from "react";
import { useCommand } from "../commands/useCommand";
import { currentValue, cursor, unfoldKey } from "./cursor";
import { FindBar, goTo } from "./FindBar";
import { blockFolding, foldAll, foldLongLines, outline, unfoldAll } from "./folding";
import { marking } from "./highlight";
import { type Escapes, queryFinder } from "./matches";
import { outlineOf } from "./outline";
import type { Reading } from "./reading";
import { type Picked, useValueCommands, ValueMenu } from "./ValueMenu";
import { COLOURS, viewer } from "./viewer";
import type { BodyView } from "./views";

type TextView = Exclude<BodyView, "hex">;

interface Props {
  reading: Reading;
  view: TextView;
  /** The texts that the search matched. */
  highlights?: string[] | undefined;
}

const queryMarks = new Compartment();

export function BodyViewer({ reading, view, highlights = [] }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<EditorView | null>(null);
  const [picked, setPicked] = useState<Picked | null>(null);
  const isLaidOut = view === "pretty" && reading.kind !== "text";
  const escapes: Escapes = isLaidOut && reading.kind === "form" ? "text" : reading.kind;

  useLayoutEffect(() => {
    if (!host.current) return;
    function pick(shown: EditorView, clicked?: DOMRect) {
      const value = currentValue(shown);
      if (value) setPicked({ value, at: clicked ?? placeOf(shown, value.from) });
    }
    const created = new EditorView({ state: stateOf(reading, view, pick), parent: host.current });
    setEditor(created);
    return () => created.destroy();
  }, [reading, view]);

  // As one text, because the same highlights come in a new array whenever the query is read.
  const wanted = highlights.join("\0");
  useLayoutEffect(() => {
    if (!editor) return;
    const find = queryFinder(wanted.split("\0"), escapes);
    editor.dispatch({ effects: queryMarks.reconfigure(marking(find, "code-match")) });
    const [first] = wanted ? find(editor.state.sliceDoc(), 1) : [];
    if (first) goTo(editor, first[0]);
  }, [editor, wanted, escapes]);

  const folds = isLaidOut && reading.kind === "json" && editor;
  useCommand("foldAll", folds && (() => foldAll(folds)));
  useCommand("unfoldAll", folds && (() => unfoldAll(folds)));
  useValueCommands(isLaidOut && editor && (() => currentValue(editor)));

  return (
    <>
      {editor && <FindBar editor={editor} escapes={escapes} />}
      <div ref={host} className={`code-view ${isLaidOut ? `laid-out ${reading.kind}` : view}`} />
      {isLaidOut && (
        <p className="code-keys hint" aria-hidden="true">
          <kbd>↑ ↓</kbd> move {folds && <kbd>← →</kbd>} {folds && "fold"} <kbd>Enter</kbd> search or
          copy
        </p>
      )}
      {picked && editor && (
        <ValueMenu {...picked} returnTo={editor.contentDOM} onClose={() => setPicked(null)} />
      )}
    </>
  );
}

export function stateOf(reading: Reading, view: TextView, pick: Parameters<typeof cursor>[0]) {
  const texts = {
    pretty: () => reading.pretty,
    text: () => reading.raw.replaceAll("\r\n", "\n"),
    raw: () => reading.raw,
  };
  const plain = EditorState.create({
    doc: texts[view](),
    extensions: [viewer("Body"), queryMarks.of([])],
  });
  const structure = view === "pretty" && outlineOf(reading, plain.doc);
  const extras = structure
    ? [outline.of(structure), COLOURS[reading.kind], blockFolding, cursor(pick)]
    : [unfoldKey, view === "raw" ? [lineNumbers(), highlightWhitespace()] : []];
  const { state } = plain.update({ effects: StateEffect.appendConfig.of(extras) });
  return state.update({ effects: foldLongLines(state.doc) }).state;
}

function placeOf(editor: EditorView, position: number): DOMRect {
  const { left, top } = editor.coordsAtPos(position) ?? editor.dom.getBoundingClientRect();
  return new DOMRect(left, top, 0, editor.defaultLineHeight);
}
