import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../body/documents.testing";
import { comparePages } from "./pages";

const texts = fc.array(fc.constantFrom("", "a", "b", "ab"), { maxLength: 20 });

test("the left text with the changes of every page is the right text", () => {
  fc.assert(
    fc.property(texts, texts, fc.integer({ min: 1, max: 6 }), (leftLines, rightLines, size) => {
      const [left, right] = [leftLines.join("\n"), rightLines.join("\n")];
      const pages = comparePages(left, right, size);
      const patched = pages
        .flatMap((page) => page.changes.map((change) => ({ page, change })))
        .reduceRight((text, { page, change }) => {
          const now = right.slice(page.right.from + change.fromB, page.right.from + change.toB);
          const start = page.left.from;
          return text.slice(0, start + change.fromA) + now + text.slice(start + change.toA);
        }, left);
      expect(patched).toBe(right);
      expect(pages.some(({ differences }) => differences > 0)).toBe(left !== right);
    }),
    SEEDED,
  );
});

test("pages stay side by side after an insertion that is longer than a page", () => {
  const lines = Array.from({ length: 30 }, (_, n) => `line ${n + 1}`);
  const longer = lines.toSpliced(10, 0, ...Array<string>(20).fill("new"));
  const pages = comparePages(lines.join("\n"), longer.join("\n"), 10);
  expect(
    pages.map((page) => [page.left.firstLine, page.right.firstLine, page.differences]),
  ).toEqual([
    [1, 1, 0],
    [11, 11, 1],
    [11, 21, 1],
    [11, 31, 0],
    [21, 41, 0],
  ]);
});
