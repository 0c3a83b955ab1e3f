import { useEffect, useEffectEvent } from "react";
import { useOverview } from "../backend/queries";
import { call } from "../backend/tauri";
import { perform } from "../components/Toasts";
import { usePreference } from "../components/usePreference";

/**
 * Keeps the open search about the same endpoints when one is renamed, and takes out one that is
 * removed. The names are stored beside the search, since both outlive the window.
 */
export function useRenamedEndpoints(query: string, setQuery: (query: string) => void): void {
  const endpoints = useOverview().data?.endpoints;
  const names = endpoints && JSON.stringify(endpoints.map(({ id, name }) => [id, name]));
  const [known, setKnown] = usePreference<string>("endpoint-names", (stored) => stored ?? "[]");

  // What the user has typed in the meantime stays.
  const replace = useEffectEvent((from: string, to: string) => from === query && setQuery(to));
  const follow = useEffectEvent(async (current: string) => {
    setKnown(current);
    const now = parse(current);
    let text = query;
    for (const [id, old] of parse(known)) {
      const name = now.get(id) ?? null;
      if (name !== old) text = await call("replace_endpoint_in_query", { text, old, name });
    }
    if (text !== query) replace(query, text);
  });
  useEffect(() => {
    if (names) perform(() => follow(names));
  }, [names]);
}

function parse(names: string): Map<string, string> {
  return new Map(JSON.parse(names));
}
