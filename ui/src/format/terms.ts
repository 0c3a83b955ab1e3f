import type { QueryTerm } from "../backend/types";
import { zone } from "../state/preferences";

/** The term that finds just `value`: `term("type", "a b")`, or `term("body.total", "42")`. */
export function term(field: string, value: string): string {
  const isPlain = /^[\p{L}\p{N}_\-.@/+]+$/u.test(value);
  const written = isPlain ? value : `"${value.replace(/["\\]/g, "\\$&")}"`;
  return `${field}${/^body[.[]/.test(field) ? "=" : ":"}${written}`;
}

/** The query without some of its terms. */
export function without(terms: QueryTerm[], unwanted: (term: QueryTerm) => boolean): string {
  return terms.flatMap((term) => (unwanted(term) ? [] : term.text)).join(" ");
}

/** Bounds in milliseconds. */
export interface Range {
  since?: number;
  until?: number;
}

/** The query with these bounds in place of its own. */
export function within(terms: QueryTerm[], range: Range): string {
  const rest = without(
    terms,
    ({ field, negated }) => !negated && Object.hasOwn(range, field ?? ""),
  );
  const bounds = Object.entries(range).map(([field, ms]) => `${field}:${written(ms)}`);
  return [rest, ...bounds].join(" ").trim();
}

const HOUR_MS = 3_600_000;

/**
 * Writes a time in the chosen zone. When the clocks change, a local time could mean two moments.
 */
function written(ms: number): string {
  const offset = (at: number) => new Date(at).getTimezoneOffset() * 60_000;
  const ambiguous = offset(ms - 2 * HOUR_MS) !== offset(ms + 2 * HOUR_MS);
  if (ambiguous || zone.get() === "utc") return new Date(ms).toISOString().replace(".000Z", "Z");
  return new Date(ms - offset(ms)).toISOString().replace(/(:00)?\.000Z$/, "");
}
