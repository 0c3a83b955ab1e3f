import { expect, test } from "vitest";
import { nextRetry, statusLook } from "./deliveries";

const now = Date.parse("2026-10-18T12:00:00Z");

test("a countdown runs only for what is still pending, and never goes below zero", () => {
  const soon = "2026-10-18T12:00:30.000Z";
  expect(nextRetry({ standing: "pending", next_retry_at: soon }, now)).toBe("in 30 s");
  expect(nextRetry({ standing: "pending", next_retry_at: soon }, now + 31_000)).toBe("due");
  expect(nextRetry({ standing: "unknown", next_retry_at: soon }, now)).toBeNull();
});

test("what the provider's docs do not list shows as it was written", () => {
  expect(nextRetry({ standing: "pending", next_retry_at: "later" }, now)).toBe("later");
  expect(statusLook({ status: "constructor" })).toMatchObject({
    tone: "dim",
    label: "constructor",
  });
});
