import { useVirtualizer } from "@tanstack/react-virtual";
import { type CSSProperties, type MouseEvent, type ReactNode, useRef } from "react";
import { useCommand } from "../../commands/useCommand";
import { zone } from "../../state/preferences";
import { ErrorCallout } from "../Callout";
import { useNow } from "../useNow";
import { NewestButton } from "./NewestButton";
import type { Keyed } from "./steady";
import { useRowCursor } from "./useRowCursor";
import { ROW_HEIGHT, type RowSource, useRowWindow } from "./useRowWindow";
import "./list.css";

interface Props<Row extends Keyed> {
  label: string;
  source: RowSource<Row>;
  /** The class that gives a row its columns. It may use `--time-width` for the first. */
  columns: string;
  /** The headings of the columns after the time. */
  headings: ReactNode;
  time: (row: Row, now: number) => string;
  cells: (row: Row, now: number) => ReactNode;
  empty: ReactNode;
  selected: string | null;
  onSelect: (key: string) => void;
  /** A press with Shift, which then selects nothing. */
  onExtend?: (key: string) => void;
  /** Whether `source` is about to change. */
  outdated?: boolean;
}

/** A list of any length, newest first. It holds still while it is scrolled or a row is selected. */
export function LiveList<Row extends Keyed>(props: Props<Row>) {
  const { label, source, columns, headings, time, cells, empty, selected, onSelect } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const view = useRowWindow(source, scroller, selected);
  const { rows, error, unseen, slid, onScroll, showNewest } = view;
  const outdated = view.outdated || props.outdated === true;
  const now = useNow();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });

  const moveCursor = useRowCursor({ source, view, scroller, outdated, selected, onSelect });
  function move(step: number) {
    moveCursor(step);
    // A screen reader announces the active row only while the list has the focus.
    scroller.current?.focus();
  }
  useCommand("next", () => move(1));
  useCommand("previous", () => move(-1));
  useCommand("newest", showNewest);

  function press(event: MouseEvent, key: string) {
    if (event.target instanceof Element && event.target.closest(".mark")) return;
    if (!event.shiftKey || !props.onExtend) return onSelect(key);
    // Otherwise the browser would select the text of the rows in between.
    event.preventDefault();
    props.onExtend(key);
  }

  if (error) return <ErrorCallout error={error} />;
  const oldest = rows.at(-1);
  if (!oldest) return !outdated && empty;

  const items = virtualizer.getVirtualItems();
  const active = items.some(({ index }) => rows[index]?.key === selected) ? selected : null;
  // The last row is likely the first to need a date, but any may have happened long ago.
  const timed = [oldest, ...items.flatMap(({ index }) => rows[index] ?? [])];
  const longest = Math.max(...timed.map((row) => time(row, now).length));
  const timeWidth = { "--time-width": `${longest}ch` } as CSSProperties;

  return (
    <div className="live-list" style={timeWidth}>
      <div className={`row row-heading ${columns}`}>
        <span>{zone.get() === "utc" ? "UTC" : "Time"}</span>
        {headings}
      </div>
      {(unseen > 0 || slid) && <NewestButton unseen={unseen} onClick={showNewest} />}
      <div
        ref={scroller}
        className="rows"
        role="listbox"
        tabIndex={0}
        aria-label={`${label}, newest first`}
        aria-busy={outdated}
        aria-activedescendant={active ?? undefined}
        onScroll={onScroll}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {items.map(({ index, start: top }) => {
            const row = rows[index];
            if (!row) return null;
            const current = row.key === selected;
            return (
              // biome-ignore lint/a11y/useFocusableInteractive: the list has the focus, and names its active row.
              <div
                key={row.key}
                id={row.key}
                role="option"
                aria-selected={current}
                className={`row ${columns}${current ? " selected" : ""}`}
                style={{ top }}
                // On the press, because a live list may have moved by the time of the release.
                onMouseDown={(event) => press(event, row.key)}
              >
                <span className="dim">{time(row, now)}</span>
                {cells(row, now)}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}
