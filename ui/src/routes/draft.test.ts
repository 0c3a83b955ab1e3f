import { expect, test } from "vitest";
import { DEFAULT_ROUTE, type Headers, type RouteSettings } from "../backend/types";
import { toDraft, toFields } from "./draft";

const blank = toFields(DEFAULT_ROUTE, [], false);

test("saving an untouched form changes nothing", () => {
  const settings: RouteSettings = {
    target: "https://app.test/hook",
    endpoints: ["endpoint_2"],
    event_types: ["order.*", "invoice.paid"],
    streams: ["own", "thin"],
    query: 'body.name="a, b" -is:history',
    skip_verify: true,
    allow_remote: true,
    timeout_ms: 1,
    max_attempts: 7,
    concurrency: 4,
    max_age_ms: 100_001,
    keep_path: true,
    signed_url: "public",
  };
  const headers: Headers = [
    ["Host", "app.test:8443"],
    ["X-Tag", "a"],
    ["X-Tag", ""],
  ];
  expect(toDraft(toFields(settings, headers, true))).toEqual({
    settings: { ...settings, event_types: ["order.*, invoice.paid"] },
    headers,
    secret: "unchanged",
  });
});

test("an empty timeout is none, and not zero", () => {
  expect(toDraft({ ...blank, timeoutSeconds: "" }).settings.timeout_ms).toBeNull();
});

test("a secret counts only while its box is ticked", () => {
  expect(toDraft({ ...blank, ownSecret: true, secret: "whsec_a" }).secret).toEqual({
    own: "whsec_a",
  });
  expect(toDraft({ ...blank, ownSecret: false, secret: "whsec_a" }).secret).toBe("endpoint");
});

test("a line that is no header is refused, not dropped", () => {
  expect(() => toDraft({ ...blank, headers: "A: 1\nBearer abc" })).toThrow("Header 2 has no name");
});
