import { expect, test } from "vitest";
import type { Backlog } from "../backend/types";
import { lagReading, waitingReading } from "./readings";

const NOW = Date.parse("2030-01-01T00:05:00Z");
const estimate: Backlog = {
  at: "2030-01-01T00:00:00Z",
  source: "account",
  waiting: 800,
  waiting_is_lower_bound: false,
  lag_seconds: 7200,
  lag_is_lower_bound: false,
};
const silent = {
  state: "retrying",
  lag_seconds: null,
  waiting: null,
  waiting_is_lower_bound: false,
  backlog: null,
  rewinding: false,
} as const;

test("with no page and no estimate, both figures are unknown", () => {
  expect(lagReading(silent, NOW).value).toBeNull();
  expect(waitingReading(silent, NOW).value).toBeNull();
});

test("an estimate stands in for the pages, marked and dated", () => {
  expect(lagReading({ ...silent, backlog: estimate }, NOW)).toMatchObject({
    qualifier: "about",
    value: "2 h",
    note: "estimated 5 m ago",
  });
});

test("an estimate improves on a lower bound, but never on an exact figure", () => {
  const page = { ...silent, waiting: 100, backlog: estimate };
  const catchingUp = { ...page, state: "catching_up", waiting_is_lower_bound: true } as const;
  expect(waitingReading(catchingUp, NOW).value).toBe("800");
  expect(waitingReading({ ...page, state: "live" }, NOW).value).toBe("100");
});

test("a page that only awaits its acknowledgement is no backlog", () => {
  const live = { ...silent, state: "live", waiting: 3, lag_seconds: 7200 } as const;
  expect(lagReading(live, NOW)).toEqual({ value: "2 h", note: "all pulled" });
  expect(waitingReading(live, NOW).note).toMatch(/^stored/);
});
