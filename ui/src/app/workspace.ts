import { createContext, use } from "react";
import type { DeliveryFilter, EventFilter, EventKey, Overview } from "../backend/types";

export type ScreenName = "endpoints" | "events" | "deadLetters" | "deliveries" | "routes";

export const ALL_EVENTS: EventFilter = { endpoint: null, held_only: false };

/** What every screen can see and do. */
export interface Workspace {
  overview: Overview;
  show: (screen: ScreenName) => void;
  showEvents: (filter: EventFilter) => void;
  showEvent: (key: EventKey) => void;
  showDeliveries: (filter: DeliveryFilter) => void;
}

export const WorkspaceContext = createContext<Workspace | null>(null);

export function useWorkspace(): Workspace {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("useWorkspace was called outside the App");
  return workspace;
}
