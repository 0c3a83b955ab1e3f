import { createContext, use } from "react";
import type { DeliveryFilter, EventKey, Overview } from "../backend/types";

export const SCREENS = [
  "endpoints",
  "events",
  "types",
  "deadLetters",
  "deliveries",
  "routes",
  "tests",
  "settings",
] as const;

export type ScreenName = (typeof SCREENS)[number];

/** What every screen can see and do. */
export interface Workspace {
  overview: Overview;
  show: (screen: ScreenName) => void;
  /** Searches for `query`. The empty one shows all. */
  showEvents: (query: string) => void;
  showEvent: (key: EventKey) => void;
  showDeliveries: (filter: DeliveryFilter) => void;
}

export const WorkspaceContext = createContext<Workspace | null>(null);

export function useWorkspace(): Workspace {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("useWorkspace was called outside the App");
  return workspace;
}
