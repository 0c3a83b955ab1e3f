import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef } from "react";
import { isPressed } from "../../commands/keys";
import { COMMANDS } from "../../commands/table";
import { useCommand } from "../../commands/useCommand";
import { ROW_HEIGHT } from "./useRowWindow";
import "./list.css";

interface Props<Row> {
  label: string;
  rows: Row[];
  /** The class that gives a row its columns. */
  columns: string;
  headings: ReactNode;
  cells: (row: Row, index: number) => ReactNode;
  selected: number;
  onSelect: (index: number) => void;
  /** Whether it takes the keys for the next and the previous row even without the focus. */
  isMain?: boolean;
}

const MOVES = { next: 1, previous: -1 } as const;

/** A list whose rows are all known and keep their places. Only those in view are drawn. */
export function RowList<Row>(props: Props<Row>) {
  const { label, rows, columns, headings, cells, selected, onSelect, isMain } = props;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  useEffect(() => virtualizer.scrollToIndex(selected), [virtualizer, selected]);

  function move(step: number) {
    if (selected + step in rows) onSelect(selected + step);
    // A screen reader announces the active row only while the list has the focus.
    scroller.current?.focus();
  }
  useCommand("next", isMain && (() => move(MOVES.next)));
  useCommand("previous", isMain && (() => move(MOVES.previous)));

  function press(event: KeyboardEvent) {
    const name = (["next", "previous"] as const).find((one) =>
      isPressed(COMMANDS[one], event.nativeEvent),
    );
    if (!name) return;
    event.preventDefault();
    move(MOVES[name]);
  }

  const items = virtualizer.getVirtualItems();
  const isSelectedDrawn = items.some(({ index }) => index === selected);
  return (
    <div className="live-list">
      <div className={`row row-heading ${columns}`}>{headings}</div>
      <div
        ref={scroller}
        className="rows"
        role="listbox"
        tabIndex={0}
        aria-label={label}
        aria-activedescendant={isSelectedDrawn ? `${id}${selected}` : undefined}
        onKeyDown={press}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {items.map(({ index, start: top }) => (
            // biome-ignore lint/a11y/useFocusableInteractive: the list has the focus, and names its active row.
            <div
              key={index}
              id={`${id}${index}`}
              role="option"
              aria-selected={index === selected}
              className={`row ${columns}${index === selected ? " selected" : ""}`}
              style={{ top }}
              onMouseDown={() => onSelect(index)}
            >
              {rows[index] && cells(rows[index], index)}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
