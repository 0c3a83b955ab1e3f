// Between the secrets of a local endpoint and the rows of its form.
import type { FoundSecret, Scheme, SchemeSecret } from "../backend/types";

export interface SecretRow {
  /** Empty until a vendor is chosen. */
  scheme: Scheme;
  /** Empty keeps the secret that is saved. */
  secret: string;
}

export const BLANK_ROW: SecretRow = { scheme: "", secret: "" };

export function rowsFor(saved: Scheme[]): SecretRow[] {
  return saved.map((scheme) => ({ scheme, secret: "" }));
}

/** A found secret replaces the row of its scheme. */
export function withFound(rows: SecretRow[], found: FoundSecret[]): SecretRow[] {
  const isKept = (row: SecretRow) => row.scheme && found.every((it) => it.scheme !== row.scheme);
  return [...rows.filter(isKept), ...found.map(({ scheme, secret }) => ({ scheme, secret }))];
}

/** What was typed, and the removal of each saved secret that has no row any more. */
export function toChanges(rows: SecretRow[], saved: Scheme[] = []): SchemeSecret[] {
  const removed = saved.filter((scheme) => rows.every((row) => row.scheme !== scheme));
  return [
    ...removed.map((scheme) => ({ scheme, secret: null })),
    ...rows.filter(({ scheme, secret }) => scheme && secret),
  ];
}
