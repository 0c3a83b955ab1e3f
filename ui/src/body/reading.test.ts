import { expect, test } from "vitest";
import { hexRow } from "./hex";
import { decode, read } from "./reading";

const JSON_TYPE = "application/json";
const bytes = (text: string) => new TextEncoder().encode(text).buffer;

function pretty(text: string, type: string | null = JSON_TYPE): string {
  const reading = read(bytes(text), type);
  if (reading.kind !== "json") throw new Error(`Read as ${reading.kind}`);
  return reading.pretty;
}

test("digits stay as they were written", () => {
  expect(pretty('{"id":9007199254740993,"p":1.10,"e":-0E+2}')).toBe(
    '{\n  "id": 9007199254740993,\n  "p": 1.10,\n  "e": -0E+2\n}',
  );
});

test("keys keep their order and their repeats, and strings their escapes", () => {
  expect(pretty(String.raw`{"b":"Zo\u00eb\/","2":"a, {b}: \"","b":"ë"}`).split("\n")).toEqual([
    "{",
    String.raw`  "b": "Zo\u00eb\/",`,
    String.raw`  "2": "a, {b}: \"",`,
    '  "b": "ë"',
    "}",
  ]);
});

test("nesting is indented, and an empty pair stays on one line", () => {
  expect(pretty("[{ },[[]],null]")).toBe("[\n  {},\n  [\n    []\n  ],\n  null\n]");
});

test("the raw view keeps spaces, line ends and a byte order mark", () => {
  for (const body of ['{ "b":1.0,"a":2 }\n', "a\r\n<b>", "\ufeff{}"]) {
    expect(read(bytes(body), JSON_TYPE).raw).toBe(body);
  }
});

test.each([
  "application/json; charset=utf-8",
  "application/cloudevents+json",
  "Application/JSON",
  "application/x-www-form-urlencoded",
  null,
])("a body of type %s is JSON", (type) => expect(pretty('{"a":1}', type)).toBe('{\n  "a": 1\n}'));

test("broken JSON is text, with the place of the fault", () => {
  expect(read(bytes("{"), JSON_TYPE)).toMatchObject({
    kind: "text",
    raw: "{",
    caveat: "Declared as JSON, but it is not: close brace expected at line 1, column 2.",
  });
});

test.each(["", "[1,]", "{} // note", "{} {}", "01", "'a'", '"a\tb"', "NaN"])(
  "%j is not JSON",
  (body) => {
    expect(read(bytes(body), JSON_TYPE)).toMatchObject({ kind: "text", raw: body });
  },
);

test("a form is decoded for display only", () => {
  const raw = "a=1&a=2&b=x+y%20z";
  expect(read(bytes(raw), "application/x-www-form-urlencoded")).toMatchObject({
    kind: "form",
    raw,
    pretty: "a = 1\na = 2\nb = x y z",
    fields: [
      ["a", "1"],
      ["a", "2"],
      ["b", "x y z"],
    ],
  });
});

test("bytes that are not UTF-8 are not passed off as exact", () => {
  expect(decode(new Uint8Array([0x61, 0xff]).buffer)).toEqual({ text: "a�", exact: false });
  expect(decode(bytes("a�")).exact).toBe(true);
});

test("hex shows every byte, also of a short last row", () => {
  expect(hexRow(bytes("12345678ë\r\n<"), 8, 8)).toEqual({
    offset: "0008",
    digits: "c3 ab 0d 0a 3c         ",
    letters: "····<",
  });
});

test("what is nested too deeply is shown as text, and says so", () => {
  const nested = (depth: number) => read(bytes("[".repeat(depth) + "]".repeat(depth)), JSON_TYPE);
  expect(nested(128).kind).toBe("json");
  for (const depth of [129, 200_000]) {
    expect(nested(depth)).toMatchObject({ kind: "text", caveat: expect.stringContaining("128") });
  }
});

test("a 5 MB body comes through whole", () => {
  const body = `[${Array(170_000).fill('{"id":9007199254740993,"p":1.10}').join(",")}]`;
  expect(pretty(body).replace(/\s/g, "") === body).toBe(true);
});
