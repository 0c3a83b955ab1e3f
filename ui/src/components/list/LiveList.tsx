import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useRef } from "react";
import { useCommand } from "../../commands/useCommand";
import { zone } from "../../state/preferences";
import { ErrorCallout } from "../Callout";
import { useNow } from "../useNow";
import { ListRow, type RowParts, timeColumn } from "./ListRow";
import { NewestButton } from "./NewestButton";
import type { Keyed } from "./steady";
import { useRowCursor } from "./useRowCursor";
import { ROW_HEIGHT, type RowSource, useRowWindow } from "./useRowWindow";
import { useSlots } from "./useSlots";
import "./list.css";

interface Props<Row extends Keyed> extends RowParts<Row> {
  label: string;
  source: RowSource<Row>;
  /** The headings of the columns after the time. */
  headings: ReactNode;
  empty: ReactNode;
  selected: string | null;
  /** Whether `source` is about to change. */
  outdated?: boolean;
}

/** A list of any length, newest first. It holds still while it is scrolled or a row is selected. */
export function LiveList<Row extends Keyed>(props: Props<Row>) {
  const { label, source, columns, headings, time, cells, empty, selected, onSelect, onExtend } =
    props;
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
  const inView = virtualizer.getVirtualItems().flatMap(({ index, start: top }) => {
    const row = rows[index];
    return row ? { row, top } : [];
  });
  const slots = useSlots(inView.map(({ row }) => row.key));

  const moveCursor = useRowCursor({ source, view, scroller, outdated, selected, onSelect });
  function move(step: number) {
    moveCursor(step);
    // A screen reader announces the active row only while the list has the focus.
    scroller.current?.focus();
  }
  useCommand("next", () => move(1));
  useCommand("previous", () => move(-1));
  useCommand("newest", showNewest);

  if (error) return <ErrorCallout error={error} />;
  const oldest = rows.at(-1);
  if (!oldest) return !outdated && empty;

  const active = slots.has(selected ?? "") ? selected : null;
  // The last row is likely the first to need a date, but any may have happened long ago.
  const timed = [oldest, ...inView.map(({ row }) => row)];
  const timeLength = Math.max(...timed.map((row) => time(row, now).length));

  return (
    <div className="live-list">
      <div className={`row row-heading ${columns}`} style={timeColumn(timeLength)}>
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
          {inView.map(({ row, top }) => (
            <ListRow
              key={slots.get(row.key)}
              isSelected={row.key === selected}
              {...{ row, top, timeLength, columns, time, cells, onSelect, onExtend }}
            />
          ))}
        </div>
      </div>
    </div>
  );
}
