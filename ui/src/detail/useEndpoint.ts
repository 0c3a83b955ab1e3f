import { useWorkspace } from "../app/workspace";
import type { Event } from "../backend/types";

export function useEndpoint(event: Event) {
  return useWorkspace().overview.endpoints.find(({ id }) => id === event.endpoint_id);
}
