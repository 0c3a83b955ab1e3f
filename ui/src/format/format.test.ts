import { expect, test } from "vitest";
import { zone } from "../state/preferences";
import { size } from "./amount";
import { isBareServer, shortTarget } from "./target";
import { moment, span, until } from "./time";

test.each([
  [-5000, "0 s"],
  [59_999, "59 s"],
  [28 * 60_000 + 5000, "28 m"],
  [134 * 60_000, "2 h 14 m"],
  [48 * 3_600_000, "2 d"],
])("%i ms is %s", (ms, text) => expect(span(ms)).toBe(text));

test.each([
  [412, "412 B"],
  [1536, "1.5 KB"],
  [1024 * 1024 - 1, "1 MB"],
  [31 * 1024 * 1024, "31 MB"],
])("%i bytes are %s", (bytes, text) => expect(size(bytes)).toBe(text));

test("a countdown does not reach zero early", () => {
  expect(until(new Date(10_200).toISOString(), 10_000)).toBe("1 s");
});

test("a time from another day or year says so", () => {
  const now = new Date(2026, 2, 5, 15).getTime();
  const at = (year: number, day: number) => new Date(year, 2, day, 14, 9, 55).toISOString();
  expect(moment(at(2026, 5), now)).toBe("14:09:55");
  expect(moment(at(2026, 4), now)).toBe("4 Mar 14:09:55");
  expect(moment(at(2025, 5), now)).toBe("5 Mar 2025 14:09:55");
});

test("in UTC, today is UTC's day", ({ onTestFinished }) => {
  zone.set("utc");
  onTestFinished(() => zone.set("local"));
  const now = Date.parse("2026-01-01T00:10:00Z");
  expect(moment("2026-01-01T05:35:00+05:30", now)).toBe("00:05:00");
  expect(moment("2026-01-01T05:25:00+05:30", now)).toBe("31 Dec 2025 23:55:00");
});

test("a short target keeps what tells it from another", () => {
  expect(shortTarget("http://localhost:3000/")).toBe("localhost:3000");
  expect(shortTarget("https://localhost:3000/hook/")).toBe("https://localhost:3000/hook/");
});

test("a target that has no path is told from one that has", () => {
  const bare = ["3000", " localhost:3000/ ", "https://app.test", "3000?a=/b"];
  const others = ["", "3000/hook", "http://localhost:3000/hook/", "http://"];
  expect([...bare, ...others].filter(isBareServer)).toEqual(bare);
});
