import { type RefObject, useEffect, useEffectEvent, useRef } from "react";
import { perform } from "../Toasts";
import { type Keyed, neighbourOf, scrollToRow } from "./steady";
import { ROW_HEIGHT, type RowSource, type RowWindow } from "./useRowWindow";

interface Options<Row extends Keyed> {
  source: RowSource<Row>;
  view: RowWindow<Row>;
  scroller: RefObject<HTMLElement | null>;
  /** Whether the rows are about to be replaced. */
  outdated: boolean;
  selected: string | null;
  onSelect: (key: string) => void;
}

/**
 * Brings a newly selected row into view, and returns the function that selects its neighbour. The
 * selected row may be far outside the rows that are loaded, or may have left the list.
 */
export function useRowCursor<Row extends Keyed>(options: Options<Row>): (step: number) => void {
  const { source, view, scroller, outdated, selected, onSelect } = options;
  const { list, rows } = view;
  const indexOf = (key: string | null) => rows.findIndex((row) => row.key === key);
  const ready = view.settled && !outdated;

  /** The row that was last seen selected, and the rows around it then. */
  const lastSeen = useRef<{ list: string; key: string; rows: Row[] }>(undefined);
  /** Cancels the lookups for the previous list and selection. */
  const lookUps = useRef(new AbortController());
  const toReveal = useRef<{ key: string; asked: boolean }>(undefined);
  /**
   * A key that is pressed before the new rows arrive applies to them, not to the rows that they
   * replace.
   */
  const earlyMove = useRef(0);

  useEffect(() => {
    const current = new AbortController();
    lookUps.current = current;
    toReveal.current = selected === null ? undefined : { key: selected, asked: false };
    return () => current.abort();
  }, [list, selected]);

  useEffect(() => {
    if (outdated) return;
    if (selected !== null && indexOf(selected) >= 0) {
      lastSeen.current = { list, key: selected, rows };
    }
    reveal();
    const step = earlyMove.current;
    earlyMove.current = 0;
    if (step !== 0) move(step);
  });

  const jumpTo = useEffectEvent(view.jumpTo);
  function reveal() {
    const wanted = toReveal.current;
    if (!wanted) return;
    const index = indexOf(wanted.key);
    if (index >= 0) {
      toReveal.current = undefined;
      scrollToRow(scroller.current, index * ROW_HEIGHT, ROW_HEIGHT);
    } else if (ready && !wanted.asked) {
      wanted.asked = true;
      lookUp(
        () => source.find(wanted.key),
        (row) => {
          if (row) jumpTo(row.key);
          else toReveal.current = undefined;
        },
      );
    }
  }

  function lookUp<Found>(
    ask: (signal: AbortSignal) => Promise<Found>,
    use: (found: Found) => void,
  ) {
    const { signal } = lookUps.current;
    void perform(async () => {
      try {
        const found = await ask(signal);
        if (!signal.aborted) use(found);
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    });
  }

  function move(step: number) {
    if (outdated) {
      earlyMove.current = step;
      return;
    }
    const seen = lastSeen.current?.list === list ? lastSeen.current : undefined;
    // Deleting the selected row ends the selection, but the user's place is still there.
    const from = selected ?? (seen && indexOf(seen.key) < 0 ? seen.key : null);
    const firstInView = rows[Math.floor((scroller.current?.scrollTop ?? 0) / ROW_HEIGHT)];
    const select = (row: Row | undefined) => row && onSelect(row.key);
    if (from === null) return void select(firstInView);
    const near = neighbourOf(from, step, seen?.rows ?? [], rows);
    if (near && selected !== null) return void select(near);

    lookUp(async (signal) => {
      const listed = (await source.find(from)) !== undefined;
      const hasPlace = selected === null ? !listed : listed || seen?.key === from;
      if (!hasPlace) return firstInView;
      if (near) return near;
      const [next] = await (step > 0
        ? source.page(from, 1, signal)
        : source.pageAbove(from, 1, signal));
      return next ?? (selected === null ? firstInView : undefined);
    }, select);
  }

  return move;
}
