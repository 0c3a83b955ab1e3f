// Random JSON for property tests, built from tokens so that the right answers are known.
import fc from "fast-check";

export const SEEDED = { seed: 1, numRuns: 300 };

/** A token as it is written, and what it says. */
export interface Token {
  written: string;
  text: string;
}

export type Tree = Token | { items: Tree[] } | { members: [Token, Tree][] };

const ESCAPED = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "/": "\\/" };
const asUnits = (text: string) =>
  text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

const letter = fc.constantFrom(..."aZ0 .,:{}[]*=-ë😀\u2028\u007f");
const piece = fc.oneof(
  letter.map((text) => ({ text, written: text })),
  fc.oneof(letter, fc.constant("\0")).map((text) => ({ text, written: asUnits(text) })),
  fc.constantFrom(...Object.entries(ESCAPED)).map(([text, written]) => ({ text, written })),
);

export const strings: fc.Arbitrary<Token> = fc.array(piece, { maxLength: 6 }).map((pieces) => ({
  written: `"${pieces.map(({ written }) => written).join("")}"`,
  text: pieces.map(({ text }) => text).join(""),
}));

const literals = fc
  .oneof(
    fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,6})?([eE][+-]?\d{1,4})?$/),
    fc.constantFrom("true", "false", "null", "9007199254740993", "1.10", "-0"),
  )
  .map((written) => ({ written, text: written }));

const keys = fc.oneof(
  strings,
  fc.constantFrom("id", "2", "1").map((text) => ({ text, written: `"${text}"` })),
);

export const { trees } = fc.letrec<{ trees: Tree }>((tie) => ({
  trees: fc.oneof(
    { maxDepth: 4, depthSize: "large" },
    fc.oneof(strings, literals),
    fc.record({ items: fc.array(tie("trees"), { maxLength: 4 }) }),
    fc.record({ members: fc.array(fc.tuple(keys, tie("trees")), { maxLength: 4 }) }),
  ),
}));

export function tokensOf(tree: Tree): string[] {
  const listed = (parts: string[][]) => parts.flatMap((part, at) => (at ? [",", ...part] : part));
  if ("written" in tree) return [tree.written];
  if ("items" in tree) return ["[", ...listed(tree.items.map(tokensOf)), "]"];
  const members = tree.members.map(([key, value]) => [key.written, ":", ...tokensOf(value)]);
  return ["{", ...listed(members), "}"];
}

/** A tree, and its bytes with any spacing. */
export const documents = fc
  .tuple(trees, fc.array(fc.constantFrom("", " ", "\t", "\n", "\r\n"), { minLength: 1 }))
  .map(([tree, gaps]) => {
    const spaced = tokensOf(tree).map((token, at) => token + gaps[at % gaps.length]);
    return { tree, bytes: new TextEncoder().encode(spaced.join("")).buffer };
  });

/** Cuts JSON into tokens by other means than the viewer's. */
export function cut(json: string): string[] {
  return json.match(/"(?:[^"\\]|\\.)*"|[{}[\],:]|[^ \t\r\n{}[\],:"]+/g) ?? [];
}
