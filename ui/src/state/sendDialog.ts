// These dialogs are not their opener's children, so they outlast a row that leaves the list.
import type { EventFilter, EventKey, Route, RouteId, SavedScenario } from "../backend/types";
import { createStore } from "./store";

export interface CheckSubject {
  event?: EventKey;
  route?: RouteId;
}

type Opened =
  | { kind: "replay"; filter: EventFilter }
  | { kind: "past"; route: Route; added: Date }
  | { kind: "edit"; original: EventKey }
  | { kind: "curl"; event: EventKey }
  | { kind: "check"; subject: CheckSubject }
  | { kind: "scenario"; filter: EventFilter }
  | { kind: "savedScenario"; saved: SavedScenario }
  | { kind: "compose" | "sample" | "route" };

export const opened = createStore<Opened | null>(null);

export const openReplay = (filter: EventFilter) => opened.set({ kind: "replay", filter });
/** For a route that has just been added. */
export const openPast = (route: Route) => opened.set({ kind: "past", route, added: new Date() });
export const openEdit = (original: EventKey) => opened.set({ kind: "edit", original });
export const openCurl = (event: EventKey) => opened.set({ kind: "curl", event });
export const openSaveScenario = (filter: EventFilter) => opened.set({ kind: "scenario", filter });
export const openSavedScenario = (saved: SavedScenario) =>
  opened.set({ kind: "savedScenario", saved });
export const openCompose = () => opened.set({ kind: "compose" });
export const openSample = () => opened.set({ kind: "sample" });
export const openCheck = (subject: CheckSubject = {}) => opened.set({ kind: "check", subject });
export const openAddRoute = () => opened.set({ kind: "route" });
