import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useMemo, useRef } from "react";
import type { DeadLetter, ForwardId } from "../backend/types";
import { Button } from "../components/Button";
import { useShortcut } from "../components/shortcuts";
import { useNow } from "../components/useNow";
import { eventTitle } from "../events/looks";
import { count, plural } from "../format/amount";
import { shortTarget } from "../format/target";
import { age } from "../format/time";
import { groupedLines } from "./groups";
import "./dead-letters.css";

const [GROUP_HEIGHT, LETTER_HEIGHT] = [42, 28];

interface Props {
  letters: DeadLetter[];
  selected: ForwardId | undefined;
  ticked: ReadonlySet<ForwardId>;
  onSelect: (letter: DeadLetter) => void;
  onTick: (letters: DeadLetter[], on: boolean) => void;
  onRetry: (letters: DeadLetter[]) => Promise<void>;
}

export function DeadLetterList({ letters, selected, ticked, onSelect, onTick, onRetry }: Props) {
  const now = useNow();
  const scroller = useRef<HTMLDivElement>(null);
  const lines = useMemo(() => groupedLines(letters), [letters]);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    // A new function for new lines is what makes the virtualizer ask for their heights again.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => ("group" in (lines[index] ?? {}) ? GROUP_HEIGHT : LETTER_HEIGHT),
    overscan: 8,
  });

  function move(step: number) {
    const current = lines.findIndex(({ key }) => key === selected);
    const first = current < 0 ? (virtualizer.range?.startIndex ?? 0) : current + step;
    // Headings are passed over, and two never stand together.
    for (const index of [first, first + (current < 0 ? 1 : step)]) {
      const line = lines[index];
      if (line && "letter" in line) {
        onSelect(line.letter);
        virtualizer.scrollToIndex(index);
        return;
      }
    }
  }
  useShortcut("next", () => move(1));
  useShortcut("previous", () => move(-1));
  useShortcut("mark", () => {
    const letter = letters.find(({ forward_id }) => forward_id === selected);
    if (letter) onTick([letter], !ticked.has(letter.forward_id));
  });

  const tickBox = (label: string, some: DeadLetter[]) => (
    <input
      type="checkbox"
      aria-label={label}
      checked={some.every(({ forward_id }) => ticked.has(forward_id))}
      onChange={(event) => onTick(some, event.target.checked)}
    />
  );

  return (
    <>
      <div className="row row-heading letter-row">
        {tickBox("Select all", letters)}
        <div className="letter-cells">
          <span>Type</span>
          <span>Endpoint</span>
          <span>Dead since</span>
          <span className="letter-answer">Last answer</span>
        </div>
      </div>
      <div ref={scroller} className="rows">
        <div style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start: top, size: height }) => {
            const line = lines[index];
            if (!line) return null;
            if ("group" in line) {
              const { reason, target, letters } = line.group;
              return (
                <div key={line.key} className="letter-group" style={{ top, height }}>
                  <h3 className="clip">{reason}</h3>
                  <span className="grow clip dim">
                    {shortTarget(target)} · {plural(letters.length, "event")}
                  </span>
                  <Button onClick={() => onRetry(letters)}>Retry {count(letters.length)}</Button>
                </div>
              );
            }
            const { letter } = line;
            const current = line.key === selected;
            return (
              <div
                key={line.key}
                className={current ? "row letter-row selected" : "row letter-row"}
                style={{ top }}
              >
                {tickBox(`Select ${eventTitle(letter.event)}`, [letter])}
                <button
                  type="button"
                  className="letter-cells"
                  aria-current={current}
                  onClick={() => onSelect(letter)}
                >
                  <code className="clip">{eventTitle(letter.event)}</code>
                  <span className="name clip">{letter.event.endpoint}</span>
                  <span>{age(letter.dead_since, now)}</span>
                  <code className="letter-answer clip dim">{letter.last_answer}</code>
                </button>
              </div>
            );
          })}
        </div>
      </div>
    </>
  );
}
