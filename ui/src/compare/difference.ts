import { Change, diff } from "@codemirror/merge";

/** Beyond these limits the library returns a coarser diff, which marks more but misses nothing. */
const EFFORT = { scanLimit: 20_000, timeout: 300 };
const EFFORT_IN_A_CHUNK = { scanLimit: 2000, timeout: 20 };
const MAX_REFINED_CHUNKS = 200;
/** The UTF-16 units below the surrogates. */
const MAX_SYMBOLS = 0xd800;

/**
 * Whole lines first, so that a key is never matched with a stray letter of another line. After about
 * `maxMs`, it gives up looking for the smallest changes.
 */
export function difference(a: string, b: string, maxMs = EFFORT.timeout): readonly Change[] {
  const deadline = Date.now() + maxMs;
  const [left, right] = [linesOf(a), linesOf(b)];
  const timeout = Math.min(maxMs, EFFORT.timeout);
  return changedLines(left.lines, right.lines, timeout).flatMap((chunk, index) => {
    const [fromA, toA] = [left.start(chunk.fromA), left.start(chunk.toA)];
    const [fromB, toB] = [right.start(chunk.fromB), right.start(chunk.toB)];
    if (index >= MAX_REFINED_CHUNKS || Date.now() > deadline)
      return new Change(fromA, toA, fromB, toB);
    return diff(a.slice(fromA, toA), b.slice(fromB, toB), EFFORT_IN_A_CHUNK).map(
      (part) =>
        new Change(fromA + part.fromA, fromA + part.toA, fromB + part.fromB, fromB + part.toB),
    );
  });
}

/** The runs of lines that differ. Their positions count lines. */
export function changedLines(a: string[], b: string[], timeout = EFFORT.timeout): Change[] {
  // The library compares characters, so each line becomes one. A line that only one side has cannot
  // match, and leaving those out saves most of the search.
  const inB = new Set(b);
  const symbols = new Map<string, string>();
  for (const line of a) {
    if (!inB.has(line) || symbols.has(line)) continue;
    symbols.set(line, String.fromCharCode(symbols.size % MAX_SYMBOLS));
  }
  const [left, right] = [spell(a, symbols), spell(b, symbols)];
  const end = new Change(left.text.length, left.text.length, right.text.length, right.text.length);

  const changes: Change[] = [];
  let [nextA, nextB] = [0, 0];
  function keep(lineA: number, lineB: number) {
    if (lineA > nextA || lineB > nextB) changes.push(new Change(nextA, lineA, nextB, lineB));
    [nextA, nextB] = [lineA + 1, lineB + 1];
  }
  let [atA, atB] = [0, 0];
  for (const change of [...diff(left.text, right.text, { ...EFFORT, timeout }), end]) {
    for (; atA < change.fromA; atA += 1, atB += 1) {
      const [lineA = 0, lineB = 0] = [left.lines[atA], right.lines[atB]];
      // In a very long text, several lines have the same symbol.
      if (a[lineA] === b[lineB]) keep(lineA, lineB);
    }
    [atA, atB] = [change.toA, change.toB];
  }
  keep(a.length, b.length);
  return changes;
}

/** The symbols of the lines that have one, and the index of each of those lines. */
function spell(all: string[], symbols: Map<string, string>) {
  const letters = all.map((line) => symbols.get(line) ?? "");
  return { text: letters.join(""), lines: [...all.keys()].filter((index) => letters[index]) };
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
