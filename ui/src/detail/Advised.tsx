import { call } from "../backend/tauri";
import type { Advice, CreelError, Event, Forward } from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { copy } from "../components/Toasts";
import { abridge } from "../format/abridge";
import { shortTarget } from "../format/target";
import { describeFailure, failureLine } from "../looks/forwards";
import { useWorkspace } from "../state/workspace";
import { Settle } from "./Settle";

interface Props {
  event: Event;
  forward: Forward;
  advice: Advice;
}

/** Advice for a handler that refused a correctly signed request. */
export function Advised({ event, forward, advice }: Props) {
  const route = useWorkspace().overview.routes.find(({ id }) => id === forward.route_id);
  const target = abridge(shortTarget(forward.target));
  const said = failureLine(forward);
  const endpoint = advice.signer === "endpoint" && event.endpoint_id;
  const ownRoute = advice.signer === "route" && route?.has_own_secret && route.id;

  async function copySecret() {
    const secret =
      (endpoint && (await call("event_secret", { key: event.key }))) ||
      (ownRoute && (await call("handler_secrets", { id: ownRoute }))[0]?.secret);
    if (secret)
      return copy(endpoint ? `the secret of ${event.endpoint}` : "the route's secret", secret);
    throw {
      code: "invalid",
      message: "The secret that signed this request is no longer saved.",
      next_step: "Replay the event to sign it with the current secret.",
    } satisfies CreelError;
  }

  const action = (
    <>
      {(endpoint || ownRoute) && (
        <Button command="copySecret" subject={target} onClick={copySecret}>
          Copy the right secret
        </Button>
      )}
      <Settle event={event} forward={forward} />
    </>
  );
  return (
    <Callout
      tone={forward.state === "dead" ? "bad" : "warning"}
      title={`${target} ${describeFailure(forward)}`}
      action={action}
    >
      {advice.message} {advice.next_step}
      {said && <code className="clip">{said}</code>}
    </Callout>
  );
}
