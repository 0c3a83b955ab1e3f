import { expect, test } from "vitest";
import type { DeadLetter } from "../backend/types";
import { groupedLines } from "./groups";

const letter = (forward_id: string, reason: string, target: string) =>
  ({ forward_id, reason, target }) as DeadLetter;

test("letters share a group only when both cause and target are the same", () => {
  const lines = groupedLines([
    letter("f4", "500", "a"),
    letter("f3", "500", "b"),
    letter("f2", "302", "a"),
    letter("f1", "500", "a"),
  ]);
  expect(lines.map(({ key }) => key)).toEqual(["a 500", "f4", "f1", "b 500", "f3", "a 302", "f2"]);
});
