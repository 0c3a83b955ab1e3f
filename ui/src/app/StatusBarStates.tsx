import type { Endpoint, Problem, Route } from "../backend/types";
import { type Look, Status } from "../components/Status";
import { plural } from "../format/amount";
import { blockedLook, ENDPOINT_LOOKS } from "../looks/endpoints";
import { routeLook } from "../looks/routes";
import { useWorkspace } from "../state/workspace";

/** How many endpoints are in each state. */
export function EndpointStates({ endpoints }: { endpoints: Endpoint[] }) {
  const { show } = useWorkspace();
  const lookOf = (endpoint: Endpoint) => blockedLook(endpoint) ?? ENDPOINT_LOOKS[endpoint.state];
  const looks = [...Object.values(ENDPOINT_LOOKS), ...endpoints.map(lookOf)];
  return [...new Map(looks.map((look) => [look.label, look])).values()].map((look) => {
    const members = endpoints.filter((endpoint) => lookOf(endpoint).label === look.label);
    const [first] = members;
    const cause =
      first &&
      (first.problem ?? (first.refusing ? first.notice : (first.holding ?? first.left_out)));
    return (
      first && (
        <button
          key={look.label}
          type="button"
          title={explain(cause)}
          onClick={() => show("endpoints")}
        >
          <Status {...look} label={counted(members.length, look)} />
        </button>
      )
    );
  });
}

/** The routes that are not delivering, with the cause for the first of them. */
export function RouteTrouble({ routes }: { routes: Route[] }) {
  const { show } = useWorkspace();
  const causeOf = ({ problem, failure, mismatch }: Route) => problem ?? failure ?? mismatch;
  const troubled = routes.filter((route) => !route.left_behind && causeOf(route));
  const first = troubled.find((route) => routeLook(route).tone === "bad") ?? troubled[0];
  if (!first) return null;
  const [look, cause] = [routeLook(first), causeOf(first)];
  const others = troubled.length > 1 ? `, and ${plural(troubled.length - 1, "other")}` : "";
  return (
    <button
      type="button"
      className="status-trouble"
      title={explain(cause)}
      onClick={() => show("routes")}
    >
      <Status {...look} label={`Route: ${look.label.toLowerCase()}${others}`} />
      <span className="clip">{cause?.message}</span>
    </button>
  );
}

function explain(cause: Problem | null | undefined): string | undefined {
  return cause ? `${cause.message} ${cause.next_step}` : undefined;
}

/** "1 needs attention", "2 need attention". */
function counted(amount: number, { label }: Look): string {
  const state = label.toLowerCase();
  return `${amount} ${amount === 1 ? state : state.replace(/^needs/, "need")}`;
}
