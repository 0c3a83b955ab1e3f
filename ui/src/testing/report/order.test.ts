import { expect, test } from "vitest";
import type { SentRequest } from "../../backend/types";
import { place } from "./order";

/** Steps are apart by spaces, `+` joins requests that were sent at once, and `r` marks a retry. */
function twists(order: string): string {
  const request = (word: string) =>
    ({ index: Number.parseInt(word, 10), is_retry: word.endsWith("r") }) as SentRequest;
  return place(order.split(" ").map((step) => step.split("+").map(request)))
    .map((step) => step.map(({ twist }) => twist ?? "-").join("+"))
    .join(" ");
}

test.each([
  ["0 4 7", "- - -"],
  ["0 1 0", "- - repeat"],
  ["1 0", "moved -"],
  ["1 2 3 0", "- - - moved"],
  ["3 0 1 2", "moved - - -"],
  ["1+0 2", "-+- -"],
  ["0+0", "-+repeat"],
  ["1 0 1r", "moved - retry"],
])("the order %s is marked %s", (order, expected) => {
  expect(twists(order)).toBe(expected);
});
