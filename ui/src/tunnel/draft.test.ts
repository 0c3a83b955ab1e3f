import { expect, test } from "vitest";
import type { Reception } from "../backend/types";
import { toFields, toReception } from "./draft";

const USUAL: Reception = { reply: "handler", bind: null, public_url: null, unverified: [] };

test.each<Reception>([
  USUAL,
  { ...USUAL, bind: "::1" },
  {
    reply: { status: 204 },
    bind: "127.0.0.2",
    public_url: "https://a.test/",
    unverified: ["slack", "/a,b/*"],
  },
])("saving an untouched form changes nothing: %j", (reception) => {
  expect(toReception(toFields(reception))).toEqual(reception);
});

test.each(["localhost", "127.0.0.1:80", "127.0.0.256", "127.0.0.01", "::1]/["])(
  "%s is refused as an address",
  (bind) => {
    expect(() => toReception({ ...toFields(USUAL), bind })).toThrow("not an IP address");
  },
);
