// A browser cannot scroll a million rows, so a list holds a few hundred and slides them along.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type RefObject, useLayoutEffect, useRef, useState } from "react";

export const ROW_HEIGHT = 28;
const WINDOW_ROWS = 240;
const SLIDE_ROWS = 60;
/** The window slides once the view comes this near to either of its ends. */
const MARGIN_ROWS = 40;
const NO_ROWS: never[] = [];

export interface Keyed {
  key: string;
}

/** Where a list's rows come from. */
export interface RowSource<Row extends Keyed> {
  /** Its topic, and then whatever tells it from other lists. */
  queryKey: unknown[];
  /** The rows after `before`, or else the newest. A long search shows what it has as it goes. */
  page: (
    before: string | null,
    limit: number,
    signal: AbortSignal,
    showSoFar: (rows: Row[]) => void,
  ) => Promise<Row[]>;
  /** The row with that key if it is still listed. */
  find: (key: string) => Promise<Row | undefined>;
  countNewer: (key: string, signal: AbortSignal) => Promise<number>;
}

export function useRowWindow<Row extends Keyed>(
  source: RowSource<Row>,
  scroller: RefObject<HTMLElement | null>,
) {
  const list = JSON.stringify(source.queryKey);
  // The window's first row, after each slide down. With none, it follows the newest rows.
  const [place, setPlace] = useState({ list, heads: NO_ROWS as string[] });
  // Another list starts at its top.
  if (place.list !== list) setPlace({ list, heads: NO_ROWS });
  const { heads } = place;
  const setHeads = (heads: string[]) => setPlace({ list, heads });
  const [newestSeen] = heads;
  const head = heads.at(-1);
  const lastShown = useRef<{ list: string; key: string }>(undefined);

  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [...source.queryKey, "window", head],
    async queryFn({ signal, client, queryKey }) {
      const showSoFar = (rows: Row[]) => {
        // Until it has come as far as the rows on show, those are the better answer.
        const reached = lastShown.current;
        const goesFurther =
          reached?.list === list ? rows.some(({ key }) => key === reached.key) : rows.length > 0;
        if (goesFurther) client.setQueryData(queryKey, { list, rows });
      };
      return { list, rows: await loadWindow(source, head, signal, showSoFar) };
    },
    placeholderData: keepPreviousData,
  });
  const rows: Row[] = data?.rows ?? NO_ROWS;
  const outdated = data?.list !== list;
  useLayoutEffect(() => {
    const key = rows.at(-1)?.key;
    lastShown.current = key && !outdated ? { list, key } : undefined;
    if (outdated) scroller.current?.scrollTo({ top: 0 });
  });

  const { data: unseen = 0 } = useQuery({
    queryKey: [...source.queryKey, "unseen", newestSeen],
    queryFn: ({ signal }) => (newestSeen ? source.countNewer(newestSeen, signal) : 0),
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
    if (!scroller.current || outdated) return;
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
    /** Whether the rows are still those of the list before, or of none. */
    outdated,
    error,
    unseen,
    slid: heads.length > 1,
    onScroll,
    showNewest,
  };
}

async function loadWindow<Row extends Keyed>(
  source: RowSource<Row>,
  head: string | undefined,
  signal: AbortSignal,
  showSoFar: (rows: Row[]) => void,
) {
  if (!head) return source.page(null, WINDOW_ROWS, signal, showSoFar);
  const first = await source.find(head);
  const whole = (older: Row[]) => (first ? [first, ...older] : older);
  const older = await source.page(head, WINDOW_ROWS - 1, signal, (rows) => showSoFar(whole(rows)));
  return older[0] ? whole(older) : source.page(null, WINDOW_ROWS, signal, showSoFar);
}

/** How many rows `after` has gained at its top. Negative when it has lost some. */
function rowsGained(before: Keyed[], after: Keyed[]): number {
  const gained = after.findIndex((row) => row.key === before[0]?.key);
  if (gained >= 0) return gained;
  return -Math.max(
    0,
    before.findIndex((row) => row.key === after[0]?.key),
  );
}
