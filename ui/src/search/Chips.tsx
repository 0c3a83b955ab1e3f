import { X } from "lucide-react";
import { Fragment, type Ref } from "react";
import type { QueryTerm } from "../backend/types";
import type { Reading } from "./useSearch";

function kind({ mistake, field, negated }: QueryTerm): string {
  if (mistake) return "mistaken";
  return field || negated ? "keyed" : "";
}

interface Props {
  terms: QueryTerm[];
  onEdit: (term: QueryTerm) => void;
  onRemove: (term: QueryTerm) => void;
}

/** The query as chips, shown in place of its text while it is not being edited. */
export function Chips({ terms, onEdit, onRemove }: Props) {
  return (
    <div className="chips">
      {terms.map((term, index) => (
        // By its place, so that the focus stays for the next when one is removed.
        <span key={index} className={`chip ${kind(term)}`}>
          <button
            type="button"
            className="clip"
            title={term.mistake?.message ?? term.text}
            onClick={() => onEdit(term)}
            onKeyDown={({ key }) => (key === "Delete" || key === "Backspace") && onRemove(term)}
          >
            {term.text}
          </button>
          <button
            type="button"
            className="chip-remove"
            tabIndex={-1}
            aria-label={`Remove ${term.text}`}
            onClick={() => onRemove(term)}
          >
            <X />
          </button>
        </span>
      ))}
    </div>
  );
}

/** The same shapes behind the text while it is edited, which leaves editing to a plain input. */
export function Underlay({ reading, ref }: { reading: Reading; ref: Ref<HTMLDivElement> }) {
  const { text, terms } = reading;
  return (
    <div ref={ref} className="underlay" aria-hidden="true">
      {terms.map((term, index) => (
        <Fragment key={term.start}>
          {text.slice(terms[index - 1]?.end ?? 0, term.start)}
          <span className={kind(term)}>{term.text}</span>
        </Fragment>
      ))}
      {text.slice(terms.at(-1)?.end ?? 0)}
    </div>
  );
}
