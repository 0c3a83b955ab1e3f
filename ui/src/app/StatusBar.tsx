import { BellOff, Terminal } from "lucide-react";
import { snoozeEnd } from "../actions/notifications";
import type { Endpoint, Route } from "../backend/types";
import { Status } from "../components/Status";
import { useNow } from "../components/useNow";
import { abridge } from "../format/abridge";
import { count, plural, size } from "../format/amount";
import { shortTarget } from "../format/target";
import { localOffset } from "../format/time";
import { lastContact } from "../looks/endpoints";
import { zone } from "../state/preferences";
import { useWorkspace } from "../state/workspace";
import { EndpointStates, RouteTrouble } from "./StatusBarStates";

export function StatusBar({ outdated }: { outdated: boolean }) {
  const { overview, show } = useWorkspace();
  const now = useNow();
  if (outdated) {
    return (
      <footer className="status-bar">Status unknown. The figures shown are out of date.</footer>
    );
  }

  const queue = describeQueues(overview.routes);
  const snoozed = snoozeEnd(overview.settings.notifications, now);
  return (
    <footer className="status-bar">
      <EndpointStates endpoints={overview.endpoints} />
      <RouteTrouble routes={overview.routes} />
      <span className="status-polling">{describePolling(overview.endpoints, now)}</span>
      {overview.runs.length > 0 && (
        <button type="button" className="clip" onClick={() => show("routes")}>
          <Status tone="dim" icon={Terminal} label={plural(overview.runs.length, "terminal run")} />
        </button>
      )}
      {queue && (
        <button type="button" className="clip" onClick={() => show("routes")}>
          {queue}
        </button>
      )}
      {snoozed && (
        <button type="button" onClick={() => show("settings")}>
          <Status tone="warning" icon={BellOff} label={`Snoozed until ${snoozed}`} />
        </button>
      )}
      <button
        type="button"
        title={`Local time is ${localOffset(now)}`}
        onClick={() => show("settings")}
      >
        {zone.get() === "utc" ? "Times in UTC" : "Local time"}
      </button>
      <span>{size(overview.stored_bytes)} stored</span>
    </footer>
  );
}

function describePolling(endpoints: Endpoint[], now: number): string {
  return endpoints.length === 0 ? "No endpoints yet" : lastContact(endpoints, now);
}

function describeQueues(routes: Route[]): string | null {
  const busy = routes.filter((route) => route.queued > 0);
  const [first] = busy;
  if (!first) return null;
  const total = busy.reduce((sum, route) => sum + route.queued, 0);
  const whom = busy.length === 1 ? shortTarget(first.settings.target) : `${busy.length} routes`;
  const state = busy.every((route) => route.left_behind) ? "left behind" : "queued";
  return `${count(total)} ${state} for ${abridge(whom)}`;
}
