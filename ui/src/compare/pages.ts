// The editor's work grows with the lines that differ, so long texts are compared a page at a time.
import { type Change, Chunk } from "@codemirror/merge";
import { Text } from "@codemirror/state";
import { changedLines, difference } from "./difference";

const PAGE_LINES = 2500;
/** The pages share this time for finding their finest differences. */
const TIMEOUT_MS = 3000;

/** A run of whole lines of one text. */
export interface Excerpt {
  from: number;
  to: number;
  /** Lines count from 1. */
  firstLine: number;
}

export interface Page {
  left: Excerpt;
  right: Excerpt;
  /** Their positions count from the start of each excerpt. */
  changes: readonly Pick<Change, "fromA" | "toA" | "fromB" | "toB">[];
  /** How many separate places the editor marks. */
  differences: number;
}

/** A number of lines from the start of the left text, and from the start of the right one. */
type Place = [left: number, right: number];

/** Cuts both texts where they correspond, and compares each page. There is at least one. */
export function comparePages(left: string, right: string, pageLines = PAGE_LINES): Page[] {
  const [linesA, linesB] = [left.split("\n"), right.split("\n")];
  const [a, b] = [Text.of(linesA), Text.of(linesB)];
  const ends = pageEnds(linesA, linesB, pageLines);
  return ends.map(([endA, endB], index) => {
    const [startA, startB] = ends[index - 1] ?? [0, 0];
    const [ofA, ofB] = [excerpt(a, startA, endA), excerpt(b, startB, endB)];
    // The line break between two pages would show as one more line.
    if (ofA.to > ofA.from && ofB.to > ofB.from && endA < a.lines && endB < b.lines) {
      ofA.to -= 1;
      ofB.to -= 1;
    }
    const [textA, textB] = [left.slice(ofA.from, ofA.to), right.slice(ofB.from, ofB.to)];
    if (textA === textB) return { left: ofA, right: ofB, changes: [], differences: 0 };
    const changes = difference(textA, textB, TIMEOUT_MS / ends.length);
    const chunks = Chunk.build(docOf(textA), docOf(textB), { override: () => [...changes] });
    return { left: ofA, right: ofB, changes, differences: chunks.length };
  });
}

const docOf = (text: string) => Text.of(text.split("\n"));

function excerpt(doc: Text, start: number, end: number): Excerpt {
  const after = (lines: number) => (lines < doc.lines ? doc.line(lines + 1).from : doc.length);
  return { from: after(start), to: after(end), firstLine: Math.min(start + 1, doc.lines) };
}

/** Goes down both texts side by side, where the shorter side of a difference waits for the longer. */
function pageEnds(a: string[], b: string[], pageLines: number): Place[] {
  const end: Place = [a.length, b.length];
  if (Math.max(...end) <= pageLines) return [end];
  const matches = changedLines(a, b).flatMap(({ fromA, toA, fromB, toB }): Place[] => [
    [fromA, fromB],
    [toA, toB],
  ]);

  const ends: Place[] = [];
  let [atA, atB, room] = [0, 0, pageLines];
  for (const [nextA, nextB] of [...matches, end]) {
    while (atA < nextA || atB < nextB) {
      if (room === 0) {
        ends.push([atA, atB]);
        room = pageLines;
      }
      if (atA < nextA) atA += 1;
      if (atB < nextB) atB += 1;
      room -= 1;
    }
  }
  return [...ends, end];
}
