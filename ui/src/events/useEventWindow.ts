// A browser cannot scroll a million rows, so the log holds a few hundred and slides them along.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type RefObject, useLayoutEffect, useRef, useState } from "react";
import { call } from "../backend/tauri";
import type { Event, EventFilter, EventKey } from "../backend/types";

export const ROW_HEIGHT = 28;
const WINDOW_ROWS = 240;
const SLIDE_ROWS = 60;
/** The window slides once the view comes this near to either of its ends. */
const MARGIN_ROWS = 40;
const NO_ROWS: Event[] = [];

export function useEventWindow(filter: EventFilter, scroller: RefObject<HTMLElement | null>) {
  // The window's first row, after each slide down. With none, it follows the newest events.
  const [heads, setHeads] = useState<EventKey[]>([]);
  const [newestSeen] = heads;
  const head = heads.at(-1);

  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["events", "window", filter, head],
    queryFn: () => loadWindow(filter, head),
    placeholderData: keepPreviousData,
  });
  const rows = data ?? NO_ROWS;

  const { data: unseen = 0 } = useQuery({
    queryKey: ["events", "unseen", filter, newestSeen],
    queryFn: () => (newestSeen ? call("count_events_after", { filter, key: newestSeen }) : 0),
  });

  // Read before the new rows are drawn: if they are fewer, the browser cuts the offset short.
  const offset = scroller.current?.scrollTop ?? 0;
  const drawn = useRef(rows);
  useLayoutEffect(() => {
    const shift = rowsGained(drawn.current, rows);
    drawn.current = rows;
    if (head && shift !== 0) scroller.current?.scrollTo({ top: offset + shift * ROW_HEIGHT });
  });

  function onScroll() {
    if (!scroller.current) return;
    const { scrollTop, clientHeight } = scroller.current;
    const [first, last] = [scrollTop / ROW_HEIGHT, (scrollTop + clientHeight) / ROW_HEIGHT];
    const nextHead = rows[SLIDE_ROWS];

    if (!head) {
      if (scrollTop > 0 && rows[0]) setHeads([rows[0].key]);
    } else if (heads.length === 1 && scrollTop <= 0) {
      setHeads([]);
    } else if (isPlaceholderData) {
      // One slide at a time: these rows are still those of the window before.
    } else if (heads.length > 1 && first < MARGIN_ROWS) {
      setHeads(heads.slice(0, -1));
    } else if (nextHead && last > WINDOW_ROWS - MARGIN_ROWS && first > SLIDE_ROWS + MARGIN_ROWS) {
      setHeads([...heads, nextHead.key]);
    }
  }

  // A jump to the end of the scroll bar can land while a slide is loading, and scrolls no further.
  useLayoutEffect(() => {
    if (head && !isPlaceholderData) onScroll();
  });

  function showNewest() {
    setHeads([]);
    scroller.current?.scrollTo({ top: 0 });
  }

  return {
    rows,
    loaded: data !== undefined,
    error,
    unseen,
    slid: heads.length > 1,
    onScroll,
    showNewest,
  };
}

async function loadWindow(filter: EventFilter, head: EventKey | undefined): Promise<Event[]> {
  const newest = () => call("events", { filter, seek: "newest", limit: WINDOW_ROWS });
  if (!head) return newest();
  const older = await call("events", { filter, seek: { before: head }, limit: WINDOW_ROWS - 1 });
  if (!older[0]) return newest();
  // A seek leaves out the row that it starts from, so the head is reached from below.
  const above = await call("events", { filter, seek: { after: older[0].key }, limit: 1 });
  return [...above.filter((event) => event.key === head), ...older];
}

/** How many rows `after` has gained at its top. Negative when it has lost some. */
function rowsGained(before: Event[], after: Event[]): number {
  const gained = after.findIndex((event) => event.key === before[0]?.key);
  if (gained >= 0) return gained;
  return -Math.max(
    0,
    before.findIndex((event) => event.key === after[0]?.key),
  );
}
