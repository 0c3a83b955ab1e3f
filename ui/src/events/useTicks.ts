import { useRef, useState } from "react";
import { call } from "../backend/tauri";
import type { EventFilter, EventKey, Seek } from "../backend/types";
import { warn } from "../components/Toasts";
import { count } from "../format/amount";

const MAX_AT_ONCE = 10_000;
const PAGE = 1000;
const NONE: ReadonlySet<EventKey> = new Set();

export type Ticks = ReturnType<typeof useTicks>;

/** The ticked events of one list. Another list starts with none, so that no tick is out of sight. */
export function useTicks(filter: EventFilter) {
  const list = JSON.stringify(filter);
  const [state, setState] = useState({ list, keys: NONE });
  const [fetching, setFetching] = useState(false);
  const anchor = useRef<EventKey>(null);
  if (state.list !== list) setState({ list, keys: NONE });
  const { keys } = state;

  function set(changed: EventKey[], on: boolean) {
    setState((now) => {
      if (now.list !== list) return now;
      const next = new Set(now.keys);
      for (const key of changed) next[on ? "add" : "delete"](key);
      return { list, keys: next };
    });
  }

  async function tickFrom(seek: Seek, amount: number) {
    setFetching(true);
    const listed = listKeys(filter, seek, Math.min(amount, MAX_AT_ONCE));
    set(await listed.finally(() => setFetching(false)), true);
    if (amount > MAX_AT_ONCE) {
      warn(
        `Ticked the newest ${count(MAX_AT_ONCE)} of ${count(amount)}`,
        "To replay or export them all, use the buttons beside the search box.",
      );
    }
  }

  function toggle(key: EventKey) {
    anchor.current = key;
    set([key], !keys.has(key));
  }

  /** Asks the engine, because the row that was ticked last may be far out of view. */
  async function extend(key: EventKey) {
    const other = anchor.current;
    if (!other || !keys.has(other)) return toggle(key);
    const place = (key: EventKey) => call("count_events_after", { filter, key });
    const [here, there] = await Promise.all([place(key), place(other)]);
    set([key], true);
    await tickFrom({ before: here < there ? key : other }, Math.abs(here - there));
  }

  const clear = () => setState({ list, keys: NONE });

  async function toggleAll() {
    if (keys.size > 0) return clear();
    await tickFrom("newest", await call("count_events", { filter }));
  }

  return { keys, fetching, toggle, extend, toggleAll, clear };
}

/** Newest first. */
export async function listKeys(filter: EventFilter, from: Seek, most: number) {
  const keys: EventKey[] = [];
  while (keys.length < most) {
    const before = keys.at(-1);
    const limit = Math.min(PAGE, most - keys.length);
    const page = await call("events", { filter, seek: before ? { before } : from, limit });
    if (page.length === 0) break;
    keys.push(...page.map(({ key }) => key));
  }
  return keys;
}
