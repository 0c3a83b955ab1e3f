import { useState } from "react";
import type { Endpoint, HandlerFigures, Route } from "../backend/types";
import { Button } from "../components/Button";
import { Pill } from "../components/Status";
import { useNow } from "../components/useNow";
import { count, plural } from "../format/amount";
import { elapsed } from "../format/time";
import { describeQueue, routeLook, routeTrouble, serves, successRate } from "../looks/routes";
import { AddRoute } from "../routes/RouteForm";
import { RouteTitle } from "../routes/RouteTitle";
import { useWorkspace } from "../state/workspace";

/** A shorter queue comes and goes too often to be given a line of its own. */
const LASTING_QUEUE_MS = 5000;

/** The foot of an endpoint's card: where its events go. */
export function EndpointRoutes({ endpoint }: { endpoint: Endpoint }) {
  const routes = useWorkspace().overview.routes.filter((route) => serves(route, endpoint));
  const [adding, setAdding] = useState(false);
  return (
    <>
      {routes.map((route) => (
        <RouteStrip key={route.id} route={route} />
      ))}
      {routes.length === 0 && (
        <div className="card-strip">
          <span className="dim">Its events are stored, but not forwarded.</span>
          <Button kind="link" onClick={() => setAdding(true)}>
            Add a route
          </Button>
        </div>
      )}
      {adding && <AddRoute endpoints={[endpoint.id]} onClose={() => setAdding(false)} />}
    </>
  );
}

function RouteStrip({ route }: { route: Route }) {
  const { overview, show } = useWorkspace();
  const served = overview.endpoints.filter((endpoint) => serves(route, endpoint)).length;
  const trouble = routeTrouble(route);
  const now = useNow();
  const queue = describeQueue(route, now);
  const waited = route.oldest_queued_at ? now - Date.parse(route.oldest_queued_at) : 0;
  const ownLine = trouble !== null || waited > LASTING_QUEUE_MS;
  return (
    <div className="card-strip route-strip">
      <RouteTitle route={route} />
      <Pill {...routeLook(route)} />
      <span className="route-queue clip dim" title={queue}>
        {!ownLine && queue}
      </span>
      <span className="status dim" title={route.recent ? explainHandler(route.recent) : undefined}>
        {served > 1 && `For ${served} endpoints: `}
        {describeHandler(route)}
      </span>
      {ownLine && (
        <p className="route-note dim">
          {trouble?.message} {queue && `${queue}. `}
          <Button kind="link" onClick={() => show("routes")}>
            Open route
          </Button>
        </p>
      )}
    </div>
  );
}

function describeHandler({ forwarded, recent }: Route): string {
  return [
    `${count(forwarded)} forwarded`,
    recent && `${successRate(recent)} success`,
    recent && recent.median_ms !== null && `median ${elapsed(recent.median_ms)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

function explainHandler({ attempts, p95_ms }: HandlerFigures): string {
  const slowest = p95_ms === null ? "" : ` 95% of the answers came within ${elapsed(p95_ms)}.`;
  return `Success and median are of the last ${plural(attempts, "attempt")}.${slowest}`;
}
