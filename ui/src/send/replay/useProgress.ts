import { useQuery } from "@tanstack/react-query";
import { call } from "../../backend/tauri";
import type { ReplayId } from "../../backend/types";

/** How far a replay is. Its last figures stay, even if its events are then deleted or sent again. */
export function useProgress(id: ReplayId) {
  return useQuery({
    queryKey: ["events", "replay", id],
    queryFn: () => call("replay_progress", { id }),
    enabled: (query) => query.state.data?.queued !== 0,
    // No hint is sent while a handler is not running.
    refetchInterval: 500,
  });
}
