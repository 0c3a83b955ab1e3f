import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowUp } from "lucide-react";
import { type CSSProperties, useRef } from "react";
import type { EventFilter, EventKey } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { useShortcut } from "../components/shortcuts";
import { useNow } from "../components/useNow";
import { count } from "../format/amount";
import { moment } from "../format/time";
import { EventRow } from "./EventRow";
import { NoEvents } from "./NoEvents";
import { ROW_HEIGHT, useEventWindow } from "./useEventWindow";
import "./events.css";

interface Props {
  filter: EventFilter;
  selected: EventKey | null;
  onSelect: (key: EventKey) => void;
}

export function EventLog({ filter, selected, onSelect }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { rows, loaded, error, unseen, slid, onScroll, showNewest } = useEventWindow(
    filter,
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
    const current = rows.findIndex((event) => event.key === selected);
    const index = current < 0 ? (virtualizer.range?.startIndex ?? 0) : current + step;
    const event = rows[index];
    if (!event) return;
    onSelect(event.key);
    virtualizer.scrollToIndex(index);
    // A screen reader announces the active row only while the list has the focus.
    scroller.current?.focus();
  }
  useShortcut("next", () => move(1));
  useShortcut("previous", () => move(-1));
  useShortcut("newest", showNewest);

  if (error) return <ErrorCallout error={error} />;
  const oldest = rows.at(-1);
  if (!oldest) return loaded && <NoEvents filter={filter} />;

  const items = virtualizer.getVirtualItems();
  const active = items.some(({ index }) => rows[index]?.key === selected) ? selected : null;
  // The oldest row has the longest time, as it is the first to need a date.
  const timeWidth = `${moment(oldest.received_at, now).length}ch`;
  const columns = { "--time-width": timeWidth } as CSSProperties;

  return (
    <div className="event-log" style={columns}>
      <div className="row row-heading event-row" aria-hidden="true">
        <span>Time</span>
        <span>Type</span>
        <span>Endpoint</span>
        <span className="event-signature">
          <span>Signature</span>
        </span>
        <span>Handler</span>
      </div>
      {(unseen > 0 || slid) && (
        <div className="event-log-newest">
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
        aria-label="Events, newest first"
        aria-activedescendant={active ?? undefined}
        onScroll={onScroll}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {items.map(({ index, start }) => {
            const event = rows[index];
            return (
              event && (
                <EventRow
                  key={event.key}
                  event={event}
                  top={start}
                  now={now}
                  selected={event.key === selected}
                  onSelect={onSelect}
                />
              )
            );
          })}
        </div>
      </div>
    </div>
  );
}
