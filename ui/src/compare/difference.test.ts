import { Chunk } from "@codemirror/merge";
import { Text } from "@codemirror/state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cut, documents, SEEDED, tokensOf } from "../body/documents.testing";
import { read } from "../body/reading";
import { difference } from "./difference";

/** The stretches that are marked as changed, on each side. */
function marked(left: string, right: string) {
  const [a, b] = [Text.of(left.split("\n")), Text.of(right.split("\n"))];
  return Chunk.build(a, b, { override: difference }).flatMap(({ fromA, fromB, changes }) =>
    changes.map((change) => ({
      from: fromA + change.fromA,
      was: left.slice(fromA + change.fromA, fromA + change.toA),
      now: right.slice(fromB + change.fromB, fromB + change.toB),
    })),
  );
}

function patched(left: string, right: string): string {
  return marked(left, right).reduceRight(
    (text, { from, was, now }) => text.slice(0, from) + now + text.slice(from + was.length),
    left,
  );
}

test("the left body with just the marked changes is the right one, token for token", () => {
  fc.assert(
    fc.property(documents, documents, (left, right) => {
      const [a, b] = [read(left.bytes, null).pretty, read(right.bytes, null).pretty];
      const result = patched(a, b);
      expect(result).toBe(b);
      expect(cut(result)).toEqual(tokensOf(right.tree));
    }),
    SEEDED,
  );
});

test("what a parser would take for equal is a difference", () => {
  const changes = marked("9007199254740993,\n=\n1.10", "9007199254740992,\n=\n1.1");
  expect(changes.map(({ was, now }) => [was, now])).toEqual([
    ["993", "992"],
    ["0", ""],
  ]);
});

test("no change is missed among more different lines than there are symbols for", () => {
  const lines = Array.from({ length: 60_000 }, (_, n) => `${n},`);
  const changed = lines.with(5, "null,").with(59_000, "3704,").join("\n");
  expect(patched(lines.join("\n"), changed) === changed).toBe(true);
});
