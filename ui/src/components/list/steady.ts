// What keeps a list still while rows come and go.
import { type RefObject, useLayoutEffect, useRef } from "react";

const FRAMES_AT_REST = 3;
/** A turn of the wheel within this time after `g` still belongs to the glide before it. */
const GLIDE_MS = 300;

export interface Keyed {
  key: string;
}

/** The distance of each row from the top of the list, by its key and in the list's order. */
export type Offsets = Map<string, number>;

export function offsetsOf<Row extends Keyed>(rows: Row[], heightOf: (row: Row) => number): Offsets {
  const offsets: Offsets = new Map();
  let top = 0;
  for (const row of rows) {
    offsets.set(row.key, top);
    top += heightOf(row);
  }
  return offsets;
}

/**
 * How far the rows that the user is looking at have moved. That is the selected row if it was in
 * view, or else the first row in view that is still there.
 */
export function shiftInView(
  before: Offsets,
  after: Offsets,
  view: { top: number; bottom: number },
  selected: string | null,
): number {
  const kept = [...before].filter(([key, top]) => top >= view.top && after.has(key));
  const anchor = kept.find(([key, top]) => key === selected && top < view.bottom) ?? kept[0];
  return anchor ? (after.get(anchor[0]) ?? 0) - anchor[1] : 0;
}

/** While `enabled`, scrolls by as much as the rows in view have moved, so that they stay in place. */
export function useSteadyScroll(
  scroller: RefObject<HTMLElement | null>,
  offsets: Offsets,
  selected: string | null,
  enabled: boolean,
): void {
  // Read before the new rows are drawn: if they are fewer, the browser cuts the offset short.
  const top = scroller.current?.scrollTop ?? 0;
  const drawn = useRef(offsets);
  useLayoutEffect(() => {
    const before = drawn.current;
    drawn.current = offsets;
    if (!enabled || before === offsets || !scroller.current) return;
    const view = { top, bottom: top + scroller.current.clientHeight };
    const shift = shiftInView(before, offsets, view, selected);
    if (shift !== 0) scroller.current.scrollTo({ top: top + shift });
  });
}

/**
 * The row of `now` that is next to `key`, going down (1) or up (-1). The row with that key may have
 * left the list: `earlier` is the list as it last was with that row in it.
 */
export function neighbourOf<Row extends Keyed>(
  key: string,
  step: number,
  earlier: Row[],
  now: Row[],
): Row | undefined {
  const present = new Map(now.map((row) => [row.key, row]));
  const order = present.has(key) ? now : earlier;
  const index = order.findIndex((row) => row.key === key);
  if (index < 0) return undefined;
  const onward = step > 0 ? order.slice(index + 1) : order.slice(0, index).reverse();
  const next = onward.find((row) => present.has(row.key));
  return next && present.get(next.key);
}

/** Scrolls as little as it takes to show the row that is `top` from the top of the list. */
export function scrollToRow(scroller: HTMLElement | null, top: number, height: number): void {
  if (!scroller) return;
  const least = top + height - scroller.clientHeight;
  scroller.scrollTo({ top: Math.min(top, Math.max(least, scroller.scrollTop)) });
}

/**
 * Scrolls to the top, and stays there until the list has come to rest. A browser scrolls on another
 * thread, whose news of a glide can arrive after this call and undo it.
 */
export function scrollToTop(scroller: HTMLElement | null): void {
  if (!scroller) return;
  const holding = new AbortController();
  // The user's next action may scroll too.
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, () => holding.abort(), { capture: true, signal: holding.signal });
  }
  const began = performance.now();
  const onWheel = ({ timeStamp }: WheelEvent) => timeStamp > began + GLIDE_MS && holding.abort();
  addEventListener("wheel", onWheel, { passive: true, signal: holding.signal });
  let stillFrames = 0;
  const hold = () => {
    if (holding.signal.aborted) return;
    stillFrames = scroller.scrollTop > 0 ? 0 : stillFrames + 1;
    scroller.scrollTo({ top: 0 });
    if (stillFrames < FRAMES_AT_REST) requestAnimationFrame(hold);
    else holding.abort();
  };
  hold();
}
