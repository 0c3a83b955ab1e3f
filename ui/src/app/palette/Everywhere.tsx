import { pollNow } from "../../actions/polling";
import { routeControls } from "../../actions/routes";
import { call } from "../../backend/tauri";
import type { Endpoint, Route } from "../../backend/types";
import type { CommandName } from "../../commands/table";
import { Bound, useCommand } from "../../commands/useCommand";
import { shortTarget } from "../../format/target";
import { isPulled } from "../../looks/providers";
import { routeTitle } from "../../looks/routes";
import { useWorkspace } from "../../state/workspace";

/**
 * Routes and endpoints can be controlled from any screen, so that the user can step a route while
 * watching its events.
 */
export function Everywhere() {
  const { routes, endpoints } = useWorkspace().overview;
  return (
    <>
      {routes
        .filter((route) => !route.left_behind)
        .flatMap((route) =>
          Object.entries(routeControls(route)).map(([name, run]) => (
            <Bound
              key={`${route.id} ${name}`}
              name={name as CommandName}
              run={run}
              subject={nameAmong(routes, route)}
            />
          )),
        )}
      {endpoints.map((endpoint) => (
        <EndpointCommands key={endpoint.id} endpoint={endpoint} />
      ))}
    </>
  );
}

/** The route's target, with more detail if that is needed to tell it from the others. */
function nameAmong(routes: Route[], route: Route): string {
  const namers = [({ settings }: Route) => shortTarget(settings.target), routeTitle];
  const namer = namers.find((name) => routes.every((r) => r === route || name(r) !== name(route)));
  return namer?.(route) ?? `${routeTitle(route)} (route ${routes.indexOf(route) + 1})`;
}

function EndpointCommands({ endpoint }: { endpoint: Endpoint }) {
  const { id, name, state } = endpoint;
  const running = state !== "paused" && state !== "stopped";
  const polled = running && isPulled(endpoint);
  useCommand("pollNow", polled && (() => pollNow(endpoint)), name);
  useCommand("pauseEndpoint", running && (() => call("pause_endpoint", { id })), name);
  useCommand("resumeEndpoint", state === "paused" && (() => call("resume_endpoint", { id })), name);
  return null;
}
