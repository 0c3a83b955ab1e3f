import { CircleHelp, Funnel, X } from "lucide-react";
import { type KeyboardEvent, useLayoutEffect, useRef, useState } from "react";
import type { Completion } from "../backend/types";
import { keyOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { without } from "../format/terms";
import { Chips, Underlay } from "./Chips";
import { SearchHelp } from "./SearchHelp";
import { SUGGESTIONS_ID, Suggestions, suggestionId } from "./Suggestions";
import { useCompletions } from "./useCompletions";
import type { Search } from "./useSearch";
import "../components/overlays.css";
import "./search.css";

interface Props {
  text: string;
  search: Search;
  typing: boolean;
  onChange: (text: string) => void;
  onTyping: (typing: boolean) => void;
}

export function SearchBox({ text, search, typing, onChange, onTyping }: Props) {
  const { reading, mistaken } = search;
  const input = useRef<HTMLInputElement>(null);
  const underlay = useRef<HTMLDivElement>(null);
  const nextCursor = useRef<number>(null);
  const [cursor, setCursor] = useState(0);
  const [suggesting, suggest] = useState(false);
  const [helping, setHelping] = useState(false);
  const { offered, active, accept, take } = useCompletions(
    text,
    cursor,
    typing && suggesting,
    complete,
  );
  useCommand("search", () => edit(0, text.length));
  useCommand("clearSearch", text !== "" && (() => onChange("")));
  useCommand("searchHelp", () => setHelping(true));

  function edit(start: number, end: number) {
    input.current?.focus();
    input.current?.setSelectionRange(start, end);
  }

  function change(next: string, at: number) {
    onChange(next);
    setCursor(at);
    // Between terms the results matter more than a list of every key.
    suggest(next === "" || /\S$/.test(next.slice(0, at)));
  }

  function complete({ start, end, text: chosen, is_whole_term }: Completion) {
    const before = `${text.slice(0, start)}${chosen}${is_whole_term ? " " : ""}`;
    nextCursor.current = before.length;
    change(before + (is_whole_term ? text.slice(end).trimStart() : text.slice(end)), before.length);
  }

  function alignUnderlay() {
    underlay.current?.scrollTo({ left: input.current?.scrollLeft ?? 0 });
  }

  useLayoutEffect(() => {
    const at = nextCursor.current;
    nextCursor.current = null;
    if (at !== null) edit(at, at);
    alignUnderlay();
  });

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (event.nativeEvent.isComposing) return;
    if (take(event)) {
      // It was a key of the suggestions.
    } else if (event.key === "ArrowDown" && !suggesting) {
      suggest(true);
    } else if (event.key === "Escape" && offered.length > 0 && text !== "") {
      suggest(false);
    } else if (["Enter", "Escape", "ArrowDown"].includes(event.key)) {
      event.currentTarget.blur();
    } else {
      return;
    }
    event.preventDefault();
  }

  // A term that is still being completed is no mistake yet.
  const unfinished = offered.length > 0 && offered[0]?.end === mistaken?.end;
  return (
    <search className={`search-box${typing ? " typing" : ""}${mistaken ? " mistaken" : ""}`}>
      <Funnel className="dim" />
      <div className="search-text grow">
        <Underlay ref={underlay} reading={reading} />
        <input
          ref={input}
          role="combobox"
          aria-label="Search events"
          aria-autocomplete="list"
          aria-expanded={offered.length > 0}
          aria-controls={SUGGESTIONS_ID}
          aria-activedescendant={active >= 0 ? suggestionId(active) : undefined}
          aria-invalid={mistaken !== undefined}
          placeholder="Search bodies, or try type: status: since:"
          autoComplete="off"
          autoCapitalize="off"
          autoCorrect="off"
          spellCheck={false}
          value={text}
          onChange={({ target }) => change(target.value, target.selectionEnd ?? 0)}
          onSelect={({ currentTarget }) => setCursor(currentTarget.selectionEnd ?? 0)}
          onScroll={alignUnderlay}
          onKeyDown={onKeyDown}
          onFocus={() => {
            onTyping(true);
            suggest(text === "");
          }}
          onBlur={() => onTyping(false)}
        />
        <Chips
          terms={reading.terms}
          onEdit={({ start, end }) => edit(start, end)}
          onRemove={(term) => onChange(without(reading.terms, (other) => other === term))}
        />
      </div>
      {text !== "" && (
        <button
          type="button"
          className="icon-button"
          aria-label="Clear the search"
          title="Clear the search"
          onClick={() => onChange("")}
        >
          <X />
        </button>
      )}
      <button
        type="button"
        className="icon-button"
        aria-label="How to search"
        title="How to search"
        onClick={() => setHelping(true)}
      >
        <CircleHelp />
      </button>
      <kbd>{keyOf("search")}</kbd>
      {typing && (
        <Suggestions
          offered={offered}
          active={active}
          mistake={unfinished ? null : mistaken?.mistake}
          onAccept={accept}
        />
      )}
      {helping && <SearchHelp onClose={() => setHelping(false)} />}
    </search>
  );
}
