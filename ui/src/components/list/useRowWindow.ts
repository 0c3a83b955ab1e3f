// A browser cannot scroll a million rows, so a list holds a few hundred and slides them along.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type RefObject, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type Keyed, offsetsOf, scrollToTop, useSteadyScroll } from "./steady";

export const ROW_HEIGHT = 28;
const WINDOW_ROWS = 240;
const SLIDE_ROWS = 60;
/** The window slides once the view comes this near to either of its ends. */
const MARGIN_ROWS = 40;
const NO_ROWS: never[] = [];

/** Where a list's rows come from. */
export interface RowSource<Row extends Keyed> {
  /** Its topic, and then whatever tells it from other lists. */
  queryKey: unknown[];
  /** The rows after `before`, or else the newest. A long search shows what it has as it goes. */
  page: (
    before: string | null,
    limit: number,
    signal: AbortSignal,
    showSoFar?: (rows: Row[]) => void,
  ) => Promise<Row[]>;
  /** The rows just above the one with that key, newest first. */
  pageAbove: (key: string, limit: number, signal: AbortSignal) => Promise<Row[]>;
  /** The row with that key if it is still listed. */
  find: (key: string) => Promise<Row | undefined>;
  countNewer: (key: string, signal: AbortSignal) => Promise<number>;
}

/** Where the window is held. Without one, it follows the newest rows. */
interface Place {
  /** The window's first row. */
  head: string;
  /** The window slides up as far as this row. Those above it are counted as new. */
  newestSeen: string;
}

export type RowWindow<Row extends Keyed> = ReturnType<typeof useRowWindow<Row>>;

/** New rows come in only while the user is at the top of the list with nothing `selected`. */
export function useRowWindow<Row extends Keyed>(
  source: RowSource<Row>,
  scroller: RefObject<HTMLElement | null>,
  selected: string | null,
) {
  const list = JSON.stringify(source.queryKey);
  const [held, setHeld] = useState<{ list: string; place?: Place | undefined }>({ list });
  // Another list starts at its top.
  if (held.list !== list) setHeld({ list });
  const { head, newestSeen } = held.place ?? {};
  const holdAt = (place?: Place) => setHeld({ list, place });
  const lastShown = useRef<{ list: string; key: string }>(undefined);

  const { data, error, isPlaceholderData } = useQuery({
    queryKey: [...source.queryKey, "window", head],
    async queryFn({ signal, client, queryKey }) {
      const showSoFar = (rows: Row[]) => {
        // Until the search has got as far as the visible rows, those rows stay.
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
  const settled = !outdated && !isPlaceholderData;
  useLayoutEffect(() => {
    const key = rows.at(-1)?.key;
    lastShown.current = key && !outdated ? { list, key } : undefined;
    if (outdated) scroller.current?.scrollTo({ top: 0 });
  });

  const { data: unseen = 0 } = useQuery({
    queryKey: [...source.queryKey, "unseen", newestSeen],
    queryFn: ({ signal }) => (newestSeen ? source.countNewer(newestSeen, signal) : 0),
  });

  const offsets = useMemo(() => offsetsOf(rows, () => ROW_HEIGHT), [rows]);
  useSteadyScroll(scroller, offsets, selected, head !== undefined);

  const slid = head !== newestSeen;
  const { data: above } = useQuery({
    queryKey: [...source.queryKey, "above", head],
    queryFn: ({ signal }) => (head && slid ? source.pageAbove(head, SLIDE_ROWS, signal) : NO_ROWS),
  });

  /** Holds, releases or slides the window, as the scroll position and the selection now require. */
  function adjust() {
    // One change at a time: until it has loaded, the rows are still those of the window before.
    if (!settled) return;
    const top = rows[0]?.key;
    const { scrollTop = 0, clientHeight = 0 } = scroller.current ?? {};
    const [first, last] = [scrollTop / ROW_HEIGHT, (scrollTop + clientHeight) / ROW_HEIGHT];
    const follows = scrollTop <= 0 && selected === null;
    const nextHead = rows[SLIDE_ROWS];

    if (!head || !newestSeen) {
      if (top && !follows) holdAt({ head: top, newestSeen: top });
    } else if (!top || (!slid && follows)) {
      holdAt(undefined);
    } else if (top !== head || (slid && offsets.has(newestSeen))) {
      // The first row has left the list, or the window has gone above the newest row seen.
      holdAt({ head: top, newestSeen: slid && !offsets.has(newestSeen) ? newestSeen : top });
    } else if (slid && first < MARGIN_ROWS) {
      if (above) holdAt(slideUp({ head, newestSeen }, above));
    } else if (nextHead && last > WINDOW_ROWS - MARGIN_ROWS && first > SLIDE_ROWS + MARGIN_ROWS) {
      holdAt({ head: nextHead.key, newestSeen });
    }
  }
  useLayoutEffect(adjust);

  return {
    /** Identifies this list. */
    list,
    rows,
    /** Whether the rows are still those of the list before, or of none. */
    outdated,
    /** Whether the rows are those of the place where the window now is. */
    settled,
    error,
    unseen,
    slid,
    onScroll: adjust,
    /** Moves the window to a row that is outside it. */
    jumpTo: (key: string) => holdAt({ head: key, newestSeen: newestSeen ?? key }),
    showNewest() {
      holdAt(undefined);
      scrollToTop(scroller.current);
    },
  };
}

function slideUp({ head, newestSeen }: Place, above: Keyed[]): Place {
  if (above.some(({ key }) => key === newestSeen)) return { head: newestSeen, newestSeen };
  const top = above[0]?.key ?? head;
  // A short page means that the list starts there.
  return { head: top, newestSeen: above.length < SLIDE_ROWS ? top : newestSeen };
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
  return first || older[0] ? whole(older) : source.page(null, WINDOW_ROWS, signal, showSoFar);
}
