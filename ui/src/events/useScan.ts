import { useMemo, useState } from "react";
import { call, callUntil } from "../backend/tauri";
import type { Event, EventFilter, EventKey, Finds, Seek } from "../backend/types";
import type { RowSource } from "../components/list/useRowWindow";

const MAX_KEPT = 10_000;

export type Scan = ReturnType<typeof useScan>;

/** The search for a query's events. Once stopped, it is a list of those that it had found. */
export function useScan(query: string) {
  const seen = useMemo(() => ({ query, keys: new Set<EventKey>() }), [query]);
  const [stop, setStop] = useState<{ of: typeof seen; keys: EventKey[] } | null>(null);
  const kept = stop?.of === seen ? stop.keys : undefined;
  const filter: EventFilter = kept ? { query, keys: kept } : { query };

  const source: RowSource<Event> = {
    queryKey: ["events", filter],
    async page(before, limit, signal, showSoFar) {
      const rows: Event[] = [];
      let seek: Seek | null = before ? { before } : "newest";
      while (seek) {
        const wanted = { filter, seek, limit: limit - rows.length };
        const finds: Finds = await callUntil(signal, "events_so_far", wanted);
        rows.push(...finds.events);
        for (const { key } of finds.events) seen.keys.add(key);
        seek = finds.go_on;
        if (seek) showSoFar?.([...rows]);
      }
      // Otherwise a list that stays open all day would collect every key that passes through it.
      if (seen.keys.size > MAX_KEPT) seen.keys = new Set(rows.map(({ key }) => key));
      return rows;
    },
    pageAbove: (after, limit, signal) =>
      callUntil(signal, "events", { filter, seek: { after }, limit }),
    async find(key) {
      const only = { query, keys: [key] };
      return (await call("events", { filter: only, seek: "newest", limit: 1 }))[0];
    },
    countNewer: (key, signal) => callUntil(signal, "count_events_after", { filter, key }),
  };

  return {
    filter,
    source,
    stopped: kept !== undefined,
    stop: () => setStop({ of: seen, keys: [...seen.keys] }),
    goOn: () => setStop(null),
  };
}
