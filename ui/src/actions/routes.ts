import { call } from "../backend/tauri";
import type { Route } from "../backend/types";
import type { CommandName } from "../commands/table";
import { announce } from "../components/Toasts";
import { eventTitle } from "../looks/events";

/** The actions that a route has in its current state, for both its card and the palette. */
export function routeControls({ id, state, current, stepping, in_flight_since }: Route) {
  const paused = state === "paused";
  const busy = stepping || in_flight_since !== null;
  return {
    pauseRoute: !paused && (() => call("pause_route", { id })),
    resumeRoute: paused && (() => call("resume_route", { id })),
    step: current !== null && !busy && (() => call("step_route", { id })),
    skip:
      current !== null &&
      (async () => {
        await call("skip_event", { route: id, event: current.key });
        announce(`Skipped ${eventTitle(current)}`, "It stays stored, and can be replayed.");
      }),
    cancelRequest:
      in_flight_since !== null &&
      (async () => {
        await call("cancel_request", { route: id });
        announce("Cancelled the request", "The route is paused. No attempt was used.");
      }),
  } satisfies Partial<Record<CommandName, unknown>>;
}
