import { expect, test } from "vitest";
import { peakLag, shapes } from "./shapes";

const ran = (lag_seconds: number | null) => ({
  lag_seconds,
  events: 0,
  held: 0,
  failed_polls: 0,
  failed_attempts: 0,
});

test("the line breaks where Creel did not run or could not know, and only the first is a gap", () => {
  const { line, gaps } = shapes([ran(0), null, null, ran(0), ran(null), ran(0)]);
  expect(line.match(/M\d/g)).toEqual(["M0", "M3", "M5"]);
  expect(gaps).toMatch(/^M1 0H3[^M]*$/);
});

test("a peak that was never measured is unknown", () => {
  expect(peakLag([null, ran(null)])).toBeNull();
  expect(peakLag([ran(0), null])).toBe(0);
});
