import { expect, test } from "vitest";
import { unfolded } from "./tree";

test("a folded field hides all that is inside it, and nothing after it", () => {
  const fields = ["a", "a.b", "a.b.c", "a.d", "e", "e.f"].map((path) => ({
    path,
    depth: path.split(".").length - 1,
  }));
  const shown = (...folded: string[]) =>
    unfolded(fields, new Set(folded)).map(({ field, isOpen }) => `${field.path} ${isOpen}`);
  expect(shown("a.b", "e")).toEqual(["a true", "a.b false", "a.d null", "e false"]);
  expect(shown("a", "a.b")).toEqual(["a false", "e true", "e.f null"]);
});
