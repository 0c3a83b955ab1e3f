// Finds text in a body as it is written, where "ë" may be spelt \u00eb or %C3%AB.
import { tokenText } from "./json";
import type { Reading } from "./reading";

export type Span = [from: number, to: number];
export type Finder = (text: string, most?: number) => Span[];

/** The kind of body whose escapes the text has. */
export type Escapes = Reading["kind"];

const ESCAPES: Record<Escapes, [pattern: string, decode: (written: string) => string]> = {
  json: [
    String.raw`\\u[dD][89abAB]\w\w\\u[dD]\w{3}|\\u[\da-fA-F]{4}|\\["\\/bfnrt]`,
    (written) => tokenText(`"${written}"`),
  ],
  form: [
    String.raw`\+|%[\da-fA-F]{2}(?:%[89abAB][\da-fA-F]){0,3}`,
    (written) => new URLSearchParams(`a=${written}`).get("a") ?? written,
  ],
  text: ["(?!)", (written) => written],
};

const ACCENTED = String.raw`[\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff]`;
const WORD = /[\p{L}\p{N}]+/gu;

const literally = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const withoutAccents = (text: string) =>
  text.replace(new RegExp(ACCENTED, "g"), (letter) =>
    letter.normalize("NFD").replace(/[\u0300-\u036f]/g, ""),
  );

/** Finds what was typed, in any case, both as it shows and behind escapes. */
export function typedFinder(typed: string, escapes: Escapes): Finder {
  const wanted = new RegExp(literally(typed), "giu");
  const [pattern, decode] = ESCAPES[escapes];
  return (text, most = Infinity) => {
    if (typed === "") return [];
    const decoded = rewrite(text, pattern, decode);
    const hidden = decoded.text === text ? [] : scan(decoded.text, wanted, most).map(decoded.back);
    return apart([...scan(text, wanted, most), ...hidden]).slice(0, most);
  };
}

/** Finds what a query does: words from their start, in any case, with or without accents. */
export function queryFinder(highlights: string[], escapes: Escapes): Finder {
  const longestFirst = highlights.toSorted((a, b) => b.length - a.length);
  const patterns = longestFirst.map(withoutAccents).flatMap((text) => {
    const words = text.match(WORD) ?? [];
    const loosely = words.join(String.raw`[^\p{L}\p{N}]{1,40}`);
    return [literally(text), loosely].filter(Boolean);
  });
  const wanted = new RegExp(patterns.join("|"), "giu");
  const [pattern, decode] = ESCAPES[escapes];
  const plain = (written: string) =>
    withoutAccents(/^[\\%+]/.test(written) ? decode(written) : written);
  return (text, most = Infinity) => {
    if (patterns.length === 0) return [];
    const decoded = rewrite(text, `${pattern}|${ACCENTED}`, plain);
    const startsWord = (at: number) =>
      at === 0 || !/^[a-z\d]{2}/i.test(decoded.text.slice(at - 1, at + 1));
    return scan(decoded.text, wanted, most, startsWord).map(decoded.back);
  };
}

function scan(text: string, wanted: RegExp, most: number, counts = (_at: number) => true): Span[] {
  const spans: Span[] = [];
  for (const match of text.matchAll(wanted)) {
    if (counts(match.index)) spans.push([match.index, match.index + match[0].length]);
    if (spans.length >= most) break;
  }
  return spans;
}

/** Sorts the spans, and drops any that overlaps an earlier one. */
function apart(spans: Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (span[0] >= (kept.at(-1)?.[1] ?? 0)) kept.push(span);
  }
  return kept;
}

/**
 * Returns `source` with each match of `pattern` replaced, and a function that maps a span of the
 * result back to `source`.
 */
function rewrite(source: string, pattern: string, replace: (written: string) => string) {
  const known = new Map<string, string>();
  // Where each replacement ends in the new text, and by how much the source is ahead from there.
  const [ends, leads] = [[0], [0]];
  let lead = 0;
  const text = source.replace(new RegExp(pattern, "g"), (written, at: number) => {
    const plain = known.get(written) ?? replace(written);
    known.set(written, plain);
    lead += written.length - plain.length;
    ends.push(at + written.length - lead);
    leads.push(lead);
    return plain;
  });

  function inSource(offset: number): number {
    let [low, high] = [0, ends.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return offset + (leads[low] ?? 0);
  }
  return { text, back: ([from, to]: Span): Span => [inSource(from), inSource(to)] };
}
