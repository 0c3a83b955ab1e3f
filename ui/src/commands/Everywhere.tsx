import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { Endpoint, Route } from "../backend/types";
import { pollNow } from "../endpoints/polling";
import { isPulled } from "../endpoints/providers";
import { shortTarget } from "../format/target";
import { routeControls } from "../routes/controls";
import { routeTitle } from "../routes/describe";
import type { CommandName } from "./table";
import { Bound, useCommand } from "./useCommand";

/** Routes and endpoints can be driven from any screen: one steps a route while watching its events. */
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

/** Its target, or as much more as it takes to tell it from the others. */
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
