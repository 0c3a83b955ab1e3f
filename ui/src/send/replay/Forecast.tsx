import { CAVEATS, type Caveat, type ReplayCount, type ReplayPlan } from "../../backend/types";
import { Callout } from "../../components/Callout";
import { CheckField } from "../../components/fields";
import { count as format, plural } from "../../format/amount";
import { takesVendors } from "../../schemes/reception";
import { useWorkspace } from "../../state/workspace";

const CAVEAT_TITLES: [Caveat, (events: string) => string][] = [
  ["unverified", (events) => `${events} will be sent unverified`],
  ["only_vendor_signs", (events) => `Creel cannot sign ${events}`],
  ["time_in_body", (events) => `Creel cannot renew the time in ${events}`],
];

interface Props {
  count: ReplayCount;
  plan: ReplayPlan;
  onWish: (wish: Partial<Pick<ReplayPlan, "include_made" | "release_held">>) => void;
}

/** What a replay would send, what it would leave out, and how to include that. */
export function Forecast({ count, plan, onWish }: Props) {
  const { events, forwards, left_out_made: made, left_out_held: held, without_route } = count;
  const takesRequests =
    useWorkspace().overview.endpoints.some(takesVendors) || count.unverified > 0;
  // A new route is not meant to take every event.
  const toOneRoute = typeof plan.to === "object" && "route" in plan.to;
  return (
    <>
      <p>
        <b>{events > 0 ? plural(events, "event") : "Nothing"} will be sent</b>
        {forwards > events && ` in ${plural(forwards, "request")}`}
        {events > 1 && ", oldest first"}.
        {without_route > 0 &&
          !toOneRoute &&
          ` No route takes ${plural(without_route, events > 0 ? "other event" : "event")}. To include any such, send to one target.`}
        {count.left_out_reads > 0 &&
          ` That leaves out ${plural(count.left_out_reads, "GET or HEAD request")}, which Creel never sends again.`}
      </p>
      {(made > 0 || plan.include_made) && (
        <CheckField
          label={`Include edited and composed events${leftOut(made)}`}
          value={plan.include_made}
          onChange={(include_made) => onWish({ include_made })}
        />
      )}
      {(held > 0 || count.unverified > 0 || plan.release_held) && (
        <div className="field">
          <CheckField
            label={`Release and include held${takesRequests ? " and unverified" : ""} events${leftOut(plan.release_held ? 0 : held)}`}
            value={plan.release_held}
            onChange={(release_held) => onWish({ release_held })}
          />
          <span className={`hint under-check ${plan.release_held ? "warning" : ""}`}>
            Creel signs them where it can, and your handler will then take them for authentic.
            {plan.release_held &&
              held > 0 &&
              ` Still left out: ${format(held)} with no body to send.`}
          </span>
        </div>
      )}
      {count.kept_ids > 0 && (
        <Callout tone="warning" title={`${plural(count.kept_ids, "event")} cannot get a new id`}>
          The id is in the body, which a replay never alters. Use Edit and send to change it.
        </Callout>
      )}
      {CAVEAT_TITLES.filter(([caveat]) => count[caveat] > 0).map(([caveat, title]) => (
        <Callout key={caveat} tone="warning" title={title(plural(count[caveat], "event"))}>
          {CAVEATS[caveat]}
        </Callout>
      ))}
      {count.unsigned > 0 && (
        <Callout
          tone="warning"
          title={`Creel has no secret to sign ${plural(count.unsigned, "request")}`}
        >
          A handler that verifies signatures will refuse what is not freshly signed. Give the
          endpoint, the route or the target a secret.
        </Callout>
      )}
    </>
  );
}

function leftOut(amount: number): string {
  return amount > 0 ? ` (${format(amount)} left out)` : "";
}
