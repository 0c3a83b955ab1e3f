import { expect, test } from "vitest";
import type { Account, DeadLetter, ProviderDeadLetter } from "../backend/types";
import { groupedLines } from "./groups";
import { type Letter, localLetter, remoteLetter, requeueable } from "./letters";

const local = (forward_id: string, reason: string, target: string) =>
  localLetter({ forward_id, reason, target, event: {} } as DeadLetter);

function remote(id: string, requeue: { new_id: string | null } | null) {
  const letter = { id, requeue, reason: "Expired", endpoint: "shop", pulled_as: "e1" };
  return remoteLetter(letter as ProviderDeadLetter, { id: "a1" } as Account);
}

const outline = (letters: Letter[]) =>
  groupedLines(letters).map((line) => ("group" in line ? line.group.reason : line.key));

test("letters share a group only when both cause and target are the same", () => {
  const letters = [
    local("f4", "500", "a"),
    local("f3", "500", "b"),
    local("f2", "302", "a"),
    local("f1", "500", "a"),
  ];
  expect(outline(letters)).toEqual(["500", "f4", "f1", "500", "f3", "302", "f2"]);
});

test("letters that Creel has asked to requeue stand apart, and are not requeued with the rest", () => {
  const letters = [
    remote("m3", { new_id: "m9" }),
    remote("m2", { new_id: null }),
    remote("m1", null),
  ];
  expect(outline(letters)).toEqual([
    "Requeue outcome unknown",
    "a1 m2",
    "Expired",
    "a1 m1",
    "Requeued",
    "a1 m3",
  ]);
  expect(requeueable(letters).map(({ key }) => key)).toEqual(["a1 m1"]);
});
