import { Change, diff } from "@codemirror/merge";

/** Beyond these limits the library returns a coarser diff, which marks more but misses nothing. */
const EFFORT = { scanLimit: 20_000, timeout: 300 };
const EFFORT_IN_A_CHUNK = { scanLimit: 2000, timeout: 20 };
const MAX_REFINED_CHUNKS = 200;
/** The UTF-16 units below the surrogates. */
const MAX_SYMBOLS = 0xd800;

/** Whole lines first, so that a key is never matched with a stray letter of another line. */
export function difference(a: string, b: string): readonly Change[] {
  const [left, right] = [linesOf(a), linesOf(b)];
  const inRight = new Set(right.lines);
  // 0 and 1 stand for every line that only one side has.
  const symbols = new Map<string, number>();
  for (const line of left.lines) {
    if (inRight.has(line) && !symbols.has(line)) symbols.set(line, symbols.size + 2);
  }
  if (symbols.size + 2 > MAX_SYMBOLS) return diff(a, b, EFFORT);

  const spell = (lines: string[], unshared: number) =>
    lines.map((line) => String.fromCharCode(symbols.get(line) ?? unshared)).join("");
  return diff(spell(left.lines, 0), spell(right.lines, 1), EFFORT).flatMap((chunk, index) => {
    const [fromA, toA] = [left.start(chunk.fromA), left.start(chunk.toA)];
    const [fromB, toB] = [right.start(chunk.fromB), right.start(chunk.toB)];
    if (index >= MAX_REFINED_CHUNKS) return new Change(fromA, toA, fromB, toB);
    return diff(a.slice(fromA, toA), b.slice(fromB, toB), EFFORT_IN_A_CHUNK).map(
      (part) =>
        new Change(fromA + part.fromA, fromA + part.toA, fromB + part.fromB, fromB + part.toB),
    );
  });
}

function linesOf(text: string) {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  let end = 0;
  const ends = lines.map((line) => {
    end += line.length;
    return end;
  });
  return { lines, start: (line: number) => ends[line - 1] ?? 0 };
}
