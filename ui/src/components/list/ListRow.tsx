import { type CSSProperties, type MouseEvent, memo, type ReactNode } from "react";
import { useNow } from "../useNow";
import type { Keyed } from "./steady";

/** What all rows of a list have in common. */
export interface RowParts<Row extends Keyed> {
  /** The class that gives a row its columns. It may use `--time-width` for the first. */
  columns: string;
  time: (row: Row, now: number) => string;
  cells: (row: Row, now: number) => ReactNode;
  onSelect: (key: string) => void;
  /** A press with Shift, which then selects nothing. */
  onExtend?: ((key: string) => void) | undefined;
}

interface Props<Row extends Keyed> extends RowParts<Row> {
  row: Row;
  top: number;
  /** The characters of the longest time in the list. */
  timeLength: number;
  isSelected: boolean;
}

export const timeColumn = (length: number) => ({ "--time-width": `${length}ch` }) as CSSProperties;

function Row<Row extends Keyed>(props: Props<Row>) {
  const { row, top, timeLength, isSelected, columns, time, cells, onSelect, onExtend } = props;
  const now = useNow();

  function press(event: MouseEvent) {
    if (event.target instanceof Element && event.target.closest(".mark")) return;
    if (!event.shiftKey || !onExtend) return onSelect(row.key);
    // Otherwise the browser would select the text of the rows in between.
    event.preventDefault();
    onExtend(row.key);
  }

  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the list has the focus, and names its active row.
    <div
      // WebKit remembers each id that it has seen in a new element, for as long as the page lives.
      id={isSelected ? row.key : undefined}
      data-key={row.key}
      role="option"
      aria-selected={isSelected}
      className={`row ${columns}${isSelected ? " selected" : ""}`}
      style={{ top, ...timeColumn(timeLength) }}
      // On the press, because a live list may have moved by the time of the release.
      onMouseDown={press}
    >
      <span className="dim">{time(row, now)}</span>
      {cells(row, now)}
    </div>
  );
}

/** Scrolling draws only the rows that come into view. */
export const ListRow = memo(Row) as typeof Row;
