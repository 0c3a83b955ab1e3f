import { useLayoutEffect, useRef } from "react";

/** With more new rows than this, it is quicker to rewrite every row than to create those. */
const MAX_CREATED = 8;

let slotsMade = 0;

/**
 * Gives the React key for each of the rows in view. A row keeps its elements while the list moves
 * a little. When it moves far, the elements stay in place and take the new rows' text, which is
 * four times as quick and leaves little garbage.
 */
export function useSlots(keys: string[]): Map<string, number> {
  const drawn = useRef(new Map<string, number>());
  const before = drawn.current;
  const hasMovedFar = keys.filter((key) => !before.has(key)).length > MAX_CREATED;
  const inOrder = [...before.values()];
  const slotOf = (key: string, place: number) =>
    (hasMovedFar ? inOrder[place] : before.get(key)) ?? ++slotsMade;
  const slots = new Map(keys.map((key, place) => [key, slotOf(key, place)]));
  useLayoutEffect(() => {
    drawn.current = slots;
  });
  return slots;
}
