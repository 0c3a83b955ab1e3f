import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { call } from "../backend/tauri";
import type { QueryReading, QueryTerm } from "../backend/types";

const PAUSE_MS = 150;

export interface Reading extends QueryReading {
  text: string;
}

const NOTHING: Reading = { text: "", terms: [], highlights: [] };

export interface Search {
  /** The engine's reading of the box, which can be a keystroke behind. */
  reading: Reading;
  /** The last query without a mistake. It is the one that the screen shows the events of. */
  applied: Reading;
  /** The first term that the engine cannot use. */
  mistaken: QueryTerm | undefined;
  /** Whether `applied` is about to change. */
  pending: boolean;
}

/** Follows the text of the search box. While the user is `typing`, it waits for a pause. */
export function useSearch(text: string, typing: boolean): Search {
  const { data: reading = NOTHING } = useQuery({
    queryKey: ["query", "reading", text],
    queryFn: async () => ({ text, ...(await call("read_query", { text })) }),
    placeholderData: keepPreviousData,
  });
  const [applied, apply] = useState(NOTHING);
  const mistaken = reading.terms.find(({ mistake }) => mistake);
  const usable = reading.text === text && !mistaken;

  useEffect(() => {
    if (!usable) return;
    const applyIt = () => apply({ ...reading, text: reading.text.trim() });
    const timer = setTimeout(applyIt, typing ? PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [reading, usable, typing]);

  const pending = applied.text !== text.trim() && (usable || reading.text !== text);
  return { reading, applied, mistaken, pending };
}
