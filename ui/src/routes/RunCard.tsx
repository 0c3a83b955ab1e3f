import { Terminal } from "lucide-react";
import type { OtherRun } from "../backend/types";
import { Status } from "../components/Status";
import { useNow } from "../components/useNow";
import { count } from "../format/amount";
import { age, moment } from "../format/time";
import { endpointLook, lastContact } from "../looks/endpoints";
import { routeLook } from "../looks/routes";
import { useWorkspace } from "../state/workspace";
import { RouteTitle } from "./RouteTitle";
import "./routes.css";

/** What another process, such as `creel listen`, is doing with the same data. */
export function RunCard({ run }: { run: OtherRun }) {
  const { overview } = useWorkspace();
  const now = useNow();
  const endpoints = overview.endpoints.filter(({ id }) => run.endpoints.includes(id));
  const routes = overview.routes.filter(({ id }) => run.routes.includes(id));
  return (
    <section className="card" aria-label={`Process ${run.process_id}`}>
      <header>
        <Terminal className="dim" />
        <h2>Running in a terminal</h2>
        <span className="grow clip dim">
          Process {run.process_id} · since {moment(run.started_at, now)}, {age(run.started_at, now)}{" "}
          ago
        </span>
      </header>
      {endpoints.map((endpoint) => (
        <div key={endpoint.id} className="card-strip run-part">
          <span className="dim">Endpoint</span>
          <span className="clip" title={endpoint.name}>
            {endpoint.name}
          </span>
          <Status {...endpointLook(endpoint)} />
          <span className="dim">{lastContact([endpoint], now)}</span>
        </div>
      ))}
      {routes.map((route) => (
        <div key={route.id} className="card-strip run-part">
          <span className="dim">Route</span>
          <RouteTitle route={route} />
          <Status {...routeLook(route)} />
          <span className="dim">
            {count(route.queued)} queued · {count(route.forwarded)} forwarded
          </span>
        </div>
      ))}
    </section>
  );
}
