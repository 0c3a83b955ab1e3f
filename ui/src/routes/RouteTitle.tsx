import type { CSSProperties } from "react";
import type { Route } from "../backend/types";
import { shortTarget } from "../format/target";
import { routeTakes } from "../looks/routes";
import "./routes.css";

/** This many characters of what a route takes are always shown. */
const MIN_SHOWN = 8;

/** What a route takes, and its target. When space is short, the target is the part that stays whole. */
export function RouteTitle({ route }: { route: Route }) {
  const takes = routeTakes(route);
  const least = { "--least-shown": `${Math.min(takes.length, MIN_SHOWN)}ch` } as CSSProperties;
  return (
    <code className="route-title" style={least}>
      <span className="clip" title={takes}>
        {takes}
      </span>{" "}
      <span>→ {shortTarget(route.settings.target)}</span>
    </code>
  );
}
