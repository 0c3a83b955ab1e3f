import { useQuery } from "@tanstack/react-query";
import { call } from "../../backend/tauri";
import type { ReplayId } from "../../backend/types";

/** A handler that is away sends no hint of itself, so this also asks by the clock. */
export function useProgress(id: ReplayId) {
  return useQuery({
    queryKey: ["events", "replay", id],
    queryFn: () => call("replay_progress", { id }),
    refetchInterval: (query) => (query.state.data?.queued === 0 ? false : 500),
  });
}
