// Finds how a failing order differs from the orderly one.
import type { SentRequest } from "../../backend/types";

export type Twist = "moved" | "repeat" | "retry";

export interface Placed {
  request: SentRequest;
  /** Its line in the drawing. The first is 0. */
  row: number;
  twist: Twist | null;
}

/** Gives each request of each step its line, and says how it departs from the orderly run. */
export function place(steps: SentRequest[][]): Placed[][] {
  // Requests that were sent at once have no order, so none of them counts as moved for it.
  const sorted = steps.map((step) => step.toSorted((a, b) => a.index - b.index));
  const inPlace = longestRise([...new Set(sorted.flat().map(({ index }) => index))]);
  const seen = new Set<number>();
  let row = 0;

  function twistOf({ index, is_retry }: SentRequest): Twist | null {
    if (is_retry) return "retry";
    if (seen.has(index)) return "repeat";
    seen.add(index);
    return inPlace.has(index) ? null : "moved";
  }
  return sorted.map((step) =>
    step.map((request) => ({ request, row: row++, twist: twistOf(request) })),
  );
}

/** The most numbers that are in rising order. So one late event is moved, and not all the rest. */
function longestRise(numbers: number[]): Set<number> {
  const bestOfLength: number[][] = [];
  for (const number of numbers) {
    const length = bestOfLength.findLastIndex((rise) => (rise.at(-1) ?? -1) < number) + 1;
    bestOfLength[length] = [...(bestOfLength[length - 1] ?? []), number];
  }
  return new Set(bestOfLength.at(-1));
}
