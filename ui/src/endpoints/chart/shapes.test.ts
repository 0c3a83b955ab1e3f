import { expect, test } from "vitest";
import { failuresOf, peakLag, type Steps, shapes } from "./shapes";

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

test("the line crosses short steps between two polls, but not a failed poll or a long silence", () => {
  const starts = (steps: Steps) => shapes(steps, 2).line.match(/M\d/g);
  expect(starts([ran(0), ran(null), ran(null), ran(9)])).toEqual(["M0"]);
  expect(starts([ran(0), { ...ran(null), failed_polls: 1 }, ran(9)])).toEqual(["M0", "M2"]);
  expect(starts([ran(0), ran(null), ran(null), ran(null), ran(9)])).toEqual(["M0", "M4"]);
});

test("a peak that was never measured is unknown", () => {
  expect(peakLag([null, ran(null)])).toBeNull();
  expect(peakLag([ran(0), null])).toBe(0);
});

test("held events count as failures, beside failed polls and attempts", () => {
  const held = { ...ran(0), events: 30, held: 30 };
  expect(failuresOf({ ...held, failed_polls: 1, failed_attempts: 2 })).toBe(33);
  expect(shapes([held]).failures).not.toBe("");
});
