import { useMemo, useState } from "react";
import type { Keyed } from "./steady";

/** For a list that is loaded whole. While `holding`, rows that arrive are counted and not shown. */
export function useHeldBack<Row extends Keyed>(rows: Row[], holding: boolean) {
  const [known, setKnown] = useState<ReadonlySet<string> | null>(null);
  const shown = useMemo(
    () => (known ? rows.filter(({ key }) => known.has(key)) : rows),
    [rows, known],
  );
  const showAll = () => setKnown(new Set(rows.map(({ key }) => key)));

  if (!holding && known) setKnown(null);
  // An empty list has nothing to keep in place.
  if (holding && (!known || (shown.length === 0 && rows.length > 0))) showAll();
  return { shown, unseen: rows.length - shown.length, showAll };
}
