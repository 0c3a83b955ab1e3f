import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowUp } from "lucide-react";
import { type CSSProperties, type ReactNode, useRef } from "react";
import { count } from "../../format/amount";
import { Button } from "../Button";
import { ErrorCallout } from "../Callout";
import { useShortcut } from "../shortcuts";
import { useNow } from "../useNow";
import { type Keyed, ROW_HEIGHT, type RowSource, useRowWindow } from "./useRowWindow";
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
}

/** A list of any length, newest first, that takes new rows in only while the user is at its top. */
export function LiveList<Row extends Keyed>(props: Props<Row>) {
  const { label, source, columns, headings, time, cells, empty, selected, onSelect } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { rows, loaded, error, unseen, slid, onScroll, showNewest } = useRowWindow(
    source,
    scroller,
  );
  const now = useNow();
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });

  function move(step: number) {
    const current = rows.findIndex(({ key }) => key === selected);
    const index = current < 0 ? (virtualizer.range?.startIndex ?? 0) : current + step;
    const row = rows[index];
    if (!row) return;
    onSelect(row.key);
    virtualizer.scrollToIndex(index);
    // A screen reader announces the active row only while the list has the focus.
    scroller.current?.focus();
  }
  useShortcut("next", () => move(1));
  useShortcut("previous", () => move(-1));
  useShortcut("newest", showNewest);

  if (error) return <ErrorCallout error={error} />;
  const oldest = rows.at(-1);
  if (!oldest) return loaded && empty;

  const items = virtualizer.getVirtualItems();
  const active = items.some(({ index }) => rows[index]?.key === selected) ? selected : null;
  // The oldest row has the longest time, as it is the first to need a date.
  const timeWidth = { "--time-width": `${time(oldest, now).length}ch` } as CSSProperties;

  return (
    <div className="live-list" style={timeWidth}>
      <div className={`row row-heading ${columns}`} aria-hidden="true">
        <span>Time</span>
        {headings}
      </div>
      {(unseen > 0 || slid) && (
        <div className="live-list-newest">
          <Button kind={unseen > 0 ? "primary" : "plain"} onClick={showNewest}>
            <ArrowUp />
            {unseen > 0 ? `${count(unseen)} new` : "Newest"}
          </Button>
        </div>
      )}
      <div
        ref={scroller}
        className="rows"
        role="listbox"
        tabIndex={0}
        aria-label={`${label}, newest first`}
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
                onMouseDown={() => onSelect(row.key)}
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
