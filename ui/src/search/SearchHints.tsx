import { useQuery } from "@tanstack/react-query";
import { callUntil } from "../backend/tauri";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { abridge } from "../format/abridge";
import { useWorkspace } from "../state/workspace";

/** What the query that is on show was probably meant to say. */
export function SearchHints({ query }: { query: string }) {
  const { showEvents } = useWorkspace();
  const { data: hints = [] } = useQuery({
    // A new event can bring a path that no event had, so this is refreshed with the counts.
    queryKey: ["counts", "hints", query],
    queryFn: ({ signal }) => callUntil(signal, "query_hints", { text: query }),
    enabled: query !== "",
  });
  return (
    <div className="list-notes stack search-hints" aria-live="polite">
      {hints.map(({ message, query: meant }) => (
        <Callout
          key={message}
          tone="dim"
          action={
            meant && <Button onClick={() => showEvents(meant)}>Search for {abridge(meant)}</Button>
          }
        >
          {message}
        </Callout>
      ))}
    </div>
  );
}
