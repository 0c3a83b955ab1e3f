import { expect, test } from "vitest";
import type { Account, ListedDeadLetter } from "../backend/types";
import { groupedLines } from "./groups";
import { type Letter, letterOf, messagesIn } from "./letters";

const letter = (id: string, is_dead: boolean, source: object) =>
  letterOf({ id, is_dead, source } as ListedDeadLetter, [{ id: "a1" } as Account]) as Letter;

const local = (id: string, reason: string, target: string) =>
  letter(id, true, { forward: { reason, target, event: {} } });

function remote(id: string, state: string) {
  const message = { account: "a1", state, reason: "Expired", endpoint: "shop", pulled_as: "e1" };
  return letter(id, state !== "requeued", { message });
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
  const letters = [remote("m3", "requeued"), remote("m2", "requeue_unknown"), remote("m1", "dead")];
  expect(outline(letters)).toEqual([
    "Requeue outcome unknown",
    "m2",
    "Expired",
    "m1",
    "Requeued",
    "m3",
  ]);
  expect(messagesIn("dead", letters).map(({ key }) => key)).toEqual(["m1"]);
});
