import type { Completion, CreelError } from "../backend/types";

interface Props {
  offered: Completion[];
  active: number;
  mistake: CreelError | null | undefined;
  onAccept: (index: number) => void;
}

export const SUGGESTIONS_ID = "suggestions";
export const suggestionId = (index: number) => `${SUGGESTIONS_ID}-${index}`;

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** Under the search box: what is wrong with the query, and what could come next. */
export function Suggestions({ offered, active, mistake, onAccept }: Props) {
  if (!mistake && offered.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: this only keeps the focus in the box.
    <div className="menu suggestions" onMouseDown={(event) => event.preventDefault()}>
      {mistake && (
        <p className="suggestions-mistake" role="alert">
          <span className="bad">{mistake.message}</span> {mistake.next_step}
        </p>
      )}
      {offered.length > 0 && (
        <>
          <div id={SUGGESTIONS_ID} role="listbox" aria-label="Suggestions" tabIndex={-1}>
            {offered.map(({ text, hint }, index) => (
              // biome-ignore lint/a11y/useKeyWithClickEvents: the box has the focus, and takes the keys.
              <div
                key={text}
                id={suggestionId(index)}
                ref={index === active ? reveal : undefined}
                className="menu-item cluster"
                role="option"
                tabIndex={-1}
                aria-selected={index === active}
                onClick={() => onAccept(index)}
              >
                <code className="clip">{text}</code>
                {hint && <span className="clip hint">{hint}</span>}
              </div>
            ))}
          </div>
          <p className="suggestions-keys hint">
            <kbd>↓</kbd> choose <kbd>Tab</kbd> complete <kbd>Enter</kbd> to the results
          </p>
        </>
      )}
    </div>
  );
}
