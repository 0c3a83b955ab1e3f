import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import type { Endpoint, Route } from "../backend/types";
import { Button } from "../components/Button";
import { Pill } from "../components/Status";
import { count } from "../format/amount";
import { ROUTE_LOOKS, routeTitle, serves } from "../routes/describe";
import { AddRoute } from "../routes/RouteForm";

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
          <span className="dim">Its events are stored, and forwarded nowhere.</span>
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
  const { show } = useWorkspace();
  const trouble = route.problem ?? route.warning;
  return (
    <div className="card-strip">
      <code className="clip">{routeTitle(route)}</code>
      <Pill {...ROUTE_LOOKS[route.state]} />
      <span className="grow clip dim" title={trouble?.message}>
        {trouble?.message}
      </span>
      {trouble && (
        <Button kind="link" onClick={() => show("routes")}>
          Open route
        </Button>
      )}
      <span className="status dim">
        {route.queued > 0 && `${count(route.queued)} queued · `}
        {count(route.forwarded)} forwarded
      </span>
    </div>
  );
}
