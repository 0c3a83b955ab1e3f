import { EditorState } from "@codemirror/state";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cut, documents, SEEDED, strings, type Tree, tokensOf } from "./documents.testing";
import { foldLongLines, foldsIn, uncover } from "./folding";
import { type Finder, queryFinder, typedFinder } from "./matches";
import { outlineOf } from "./outline";
import { decode, read } from "./reading";
import { viewer } from "./viewer";

const shown = (doc: string) => EditorState.create({ doc, extensions: viewer("Body") });
const encoded = (text: string) => new TextEncoder().encode(text).buffer;
const found = (find: Finder, text: string) => find(text).map((span) => text.slice(...span));

function outlined(bytes: ArrayBuffer, type: string | null = null) {
  const reading = read(bytes, type);
  const { doc } = shown(reading.pretty);
  const outline = outlineOf(reading, doc);
  return Array.from({ length: doc.lines }, (_, index) => outline?.value(index + 1));
}

test("the viewer shows every token as it came, and a copy of the body is its bytes", () => {
  fc.assert(
    fc.property(documents, ({ tree, bytes }) => {
      const { kind, pretty, raw } = read(bytes, "application/json");
      expect(kind).toBe("json");
      expect(cut(shown(pretty).sliceDoc())).toEqual(tokensOf(tree));
      for (const text of [shown(raw).sliceDoc(), decode(bytes).text]) {
        expect(new TextEncoder().encode(text)).toEqual(new Uint8Array(bytes));
      }
    }),
    SEEDED,
  );
});

/** The value of each line of a tree that is laid out. A closing bracket stands for its whole. */
function byLine(tree: Tree): Tree[] {
  if ("written" in tree) return [tree];
  const inside = "items" in tree ? tree.items : tree.members.map(([, value]) => value);
  return inside.length > 0 ? [tree, ...inside.flatMap(byLine), tree] : [tree];
}

test("a copied value has the body's own tokens, and is searched for by what it says", () => {
  fc.assert(
    fc.property(documents, ({ tree, bytes }) => {
      const [values, expected] = [outlined(bytes), byLine(tree)];
      expect(values).toHaveLength(expected.length);
      for (const [line, part] of expected.entries()) {
        if ("written" in part) {
          const written = part.written.replace(/^"|"$/g, "");
          expect(values[line]).toMatchObject({ written, text: part.text });
        } else expect(cut(values[line]?.written ?? "")).toEqual(tokensOf(part));
      }
    }),
    SEEDED,
  );
});

test("a path is written as a query takes it", () => {
  const json = String.raw`{"items":[1,{"sku":2}],"odd \"key\\":3,"a.b":4,"":5,"Zo\u00eb":6}`;
  expect([...new Set(outlined(encoded(json)).map((value) => value?.path))]).toEqual([
    null,
    "body.items",
    "body.items[0]",
    "body.items[1]",
    "body.items[1].sku",
    String.raw`body["odd \"key\\"]`,
    'body["a.b"]',
    'body[""]',
    "body.Zoë",
  ]);
  expect(outlined(encoded("a[b]=x%0Ay&c=1"), "application/x-www-form-urlencoded")).toMatchObject([
    { path: 'body["a[b]"]', text: "x\ny" },
    { path: "body.c", text: "1" },
  ]);
});

test("a string is found by what it says, however it is escaped", () => {
  fc.assert(
    fc.property(strings, ({ written, text }) => {
      const inside = written.slice(1, -1);
      fc.pre(text !== "");
      expect(found(typedFinder(text, "json"), inside)).toEqual([inside]);
      expect(found(queryFinder([text], "json"), inside)).toEqual([inside]);
    }),
    SEEDED,
  );
});

test("a query's words are marked as the search finds them", () => {
  const json = String.raw`["Zo\u00eb", "ZOË", "a\nrefund", "prerefund", "invoice.paid"]`;
  expect(found(queryFinder(["zoe", "refund", "invoice paid"], "json"), json)).toEqual([
    String.raw`Zo\u00eb`,
    "ZOË",
    "refund",
    "invoice.paid",
  ]);
  expect(found(queryFinder(["Zoë K"], "form"), "name=Zo%C3%AB+K")).toEqual(["Zo%C3%AB+K"]);
  expect(found(typedFinder("00eb", "json"), json)).toEqual(["00eb"]);
});

test("a match deep in a very long line is uncovered, and the rest stays folded", () => {
  let state = shown("x".repeat(1_000_000));
  state = state.update({ effects: foldLongLines(state.doc) }).state;
  state = state.update({ effects: uncover(state, 500_000, 400) }).state;
  expect(foldsIn(state, 0, state.doc.length).toSorted((a, b) => a.from - b.from)).toEqual([
    { from: 10_000, to: 499_600 },
    { from: 500_400, to: 1_000_000 },
  ]);
});
