import type { Event } from "../backend/types";
import { useWorkspace } from "../state/workspace";

export function useEndpoint(event: Event) {
  return useWorkspace().overview.endpoints.find(({ id }) => id === event.endpoint_id);
}
