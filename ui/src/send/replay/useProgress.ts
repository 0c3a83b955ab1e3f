import { useQuery } from "@tanstack/react-query";
import { call } from "../../backend/tauri";
import type { ReplayId } from "../../backend/types";

/** No hint is sent while a handler is not running, so this also polls. */
export function useProgress(id: ReplayId) {
  return useQuery({
    queryKey: ["events", "replay", id],
    queryFn: () => call("replay_progress", { id }),
    refetchInterval: (query) => (query.state.data?.queued === 0 ? false : 500),
  });
}
