import { Compartment, StateEffect } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { ChevronDown, ChevronUp, Search, X } from "lucide-react";
import { type KeyboardEvent, useDeferredValue, useEffect, useMemo, useRef, useState } from "react";
import { useCommand } from "../commands/useCommand";
import { count } from "../format/amount";
import { createStore } from "../state/store";
import { uncover } from "./folding";
import { marking } from "./highlight";
import { type Escapes, typedFinder } from "./matches";

const MAX_MATCHES = 10_000;
const CURRENT = Decoration.mark({ class: "code-current" });
const findMarks = new Compartment();

/** What is being looked for, or null. It lasts from one event to the next. */
const sought = createStore<string | null>(null);
const wantsFocus = createStore(false);

export function startFinding(): void {
  sought.set(sought.get() ?? "");
  wantsFocus.set(true);
}

/** Brings `position` into view, out of any fold, and makes its line the current one. */
export function goTo(editor: EditorView, position: number): void {
  editor.dispatch({ effects: uncover(editor.state, position) });
  editor.dispatch({
    selection: { anchor: position },
    effects: EditorView.scrollIntoView(position, { yMargin: 40 }),
  });
}

export function FindBar({ editor, escapes }: { editor: EditorView; escapes: Escapes }) {
  const typed = sought.useValue();
  useCommand("findInBody", startFinding);
  return typed !== null && <OpenBar editor={editor} escapes={escapes} typed={typed} />;
}

function OpenBar(props: { editor: EditorView; escapes: Escapes; typed: string }) {
  const { editor, escapes, typed } = props;
  const field = useRef<HTMLInputElement>(null);
  const settled = useDeferredValue(typed);
  const text = useMemo(() => editor.state.sliceDoc(), [editor]);
  const find = useMemo(() => typedFinder(settled, escapes), [settled, escapes]);
  const spans = useMemo(() => find(text, MAX_MATCHES), [find, text]);
  const [place, setPlace] = useState({ spans, index: 0 });
  const index = place.spans === spans ? place.index : 0;
  const step = (by: number) =>
    setPlace({ spans, index: (index + by + spans.length) % spans.length || 0 });

  const asked = wantsFocus.useValue();
  useEffect(() => {
    if (!asked) return;
    field.current?.focus();
    field.current?.select();
    wantsFocus.set(false);
  }, [asked]);

  useEffect(() => {
    const span = spans[index];
    if (!span) return;
    const current = EditorView.decorations.of(Decoration.set(CURRENT.range(...span)));
    const marks = [marking(find, "code-found"), current];
    editor.dispatch({
      effects: findMarks.get(editor.state)
        ? findMarks.reconfigure(marks)
        : StateEffect.appendConfig.of(findMarks.of(marks)),
    });
    goTo(editor, span[0]);
    return () => editor.dispatch({ effects: findMarks.reconfigure([]) });
  }, [editor, find, spans, index]);

  function close() {
    editor.focus();
    sought.set(null);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target === field.current) step(event.shiftKey ? -1 : 1);
    else return;
    event.preventDefault();
  }

  const total = `${count(spans.length)}${spans.length === MAX_MATCHES ? "+" : ""}`;
  const buttons = [
    ["Previous match", ChevronUp, () => step(-1)],
    ["Next match", ChevronDown, () => step(1)],
    ["Stop finding", X, close],
  ] as const;
  return (
    <search className="find-bar" onKeyDown={onKeyDown}>
      <Search className="dim" />
      <input
        ref={field}
        aria-label="Find in the body"
        placeholder="Find in the body"
        spellCheck={false}
        maxLength={1000}
        value={typed}
        onChange={(event) => sought.set(event.target.value)}
      />
      <output className="hint">
        {settled && (spans.length > 0 ? `${count(index + 1)} of ${total}` : "No match")}
      </output>
      {buttons.map(([label, Icon, run]) => (
        <button
          key={label}
          type="button"
          className="icon-button"
          aria-label={label}
          data-repeatable
          onClick={run}
        >
          <Icon />
        </button>
      ))}
    </search>
  );
}
