import { useState } from "react";
import {
  CAVEATS,
  type Caveat,
  type Event,
  type EventDetail,
  type Forward,
  type Problem,
  type Route,
} from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { abridge } from "../format/abridge";
import { shortTarget } from "../format/target";
import { onlyReads } from "../looks/events";
import { describeFailure, failureLine, SKIP_REASONS } from "../looks/forwards";
import { serves } from "../looks/routes";
import { STREAM_NAMES } from "../looks/streams";
import { AddRoute } from "../routes/RouteForm";
import { canConfigure } from "../schemes/reception";
import { useWorkspace } from "../state/workspace";
import { Advised } from "./Advised";
import { hasRemedies, Remedies } from "./Remedies";
import { Settle } from "./Settle";
import { ShapeCallout } from "./ShapeCallout";
import { CorrectSecret, useCanCorrectSecret, useSignatureReport } from "./signature";
import { useEndpoint } from "./useEndpoint";

interface Props {
  detail: EventDetail;
  /** False where the pane has said already that the event is history. */
  explainsHistory?: boolean;
}

/** Why the event has not reached a handler, and the next step. */
export function EventCallouts({ detail, explainsHistory = true }: Props) {
  const { event, explanation, caveat } = detail;
  if (explanation) return <Held key={event.key} detail={detail} explanation={explanation} />;
  const isFailing = event.forward === "dead" || event.retry_at !== null;
  return (
    <>
      <Progress detail={detail} explainsHistory={explainsHistory} />
      {isFailing && <ShapeCallout key={`shape of ${event.key}`} eventKey={event.key} />}
      {caveat && <CaveatCallout key={event.key} detail={detail} caveat={caveat} />}
    </>
  );
}

function Progress({ detail: { event, forwards }, explainsHistory }: Props) {
  if (onlyReads(event)) {
    return (
      <Callout tone="dim">
        A {event.method} request passes only while your handler is running. Creel never queues,
        signs or replays it.
      </Callout>
    );
  }
  if (event.forward === "none") {
    return (
      <>
        {event.history && explainsHistory && <History event={event} />}
        <Unrouted event={event} />
      </>
    );
  }
  return forwards
    .filter((forward) => forward.latest)
    .map((forward) => <ForwardCallout key={forward.id} event={event} forward={forward} />);
}

const CAVEAT_TITLES: Record<Caveat, string> = {
  unverified: "This request may be from anyone",
  only_vendor_signs: "Creel cannot sign this event",
  time_in_body: "A replay of this event may be too old",
};

function CaveatCallout({ detail, caveat }: { detail: EventDetail; caveat: Caveat }) {
  const endpoint = useEndpoint(detail.event);
  const action = caveat === "unverified" && canConfigure(endpoint) && hasRemedies(detail) && (
    <Remedies detail={detail} endpoint={endpoint} />
  );
  const isSaidAbove = detail.forwards.some(
    ({ latest, state, not_signed }) =>
      latest && state === "dead" && not_signed?.next_step === CAVEATS[caveat],
  );
  if (isSaidAbove && !action) return null;
  return (
    <Callout tone="dim" title={CAVEAT_TITLES[caveat]} action={action}>
      {!isSaidAbove && CAVEATS[caveat]}
    </Callout>
  );
}

function Held({ detail, explanation }: { detail: EventDetail; explanation: Problem }) {
  const { event } = detail;
  const endpoint = useEndpoint(event);
  const { data: report, isPending } = useSignatureReport(event);
  const finding = report?.finding;
  const canCorrect = useCanCorrectSecret(event, finding) && !isPending;
  const action =
    canConfigure(endpoint) && hasRemedies(detail) ? (
      <Remedies detail={detail} endpoint={endpoint} />
    ) : (
      canCorrect && <CorrectSecret event={event} />
    );
  // The usual next step is the wrong one for some causes, so a cause that is known replaces it.
  return (
    <Callout tone="warning" title={explanation.message} action={action}>
      {!isPending && (finding?.message ?? explanation.next_step)}
    </Callout>
  );
}

function History({ event }: { event: Event }) {
  const isFromLog = useEndpoint(event)?.log;
  const earlier = `It is from before ${event.endpoint} was added`;
  const posted = event.mailed
    ? `${earlier}, or it only tested the URL, or it came back through a loop of routes`
    : "It came back through a loop of routes";
  const stored = event.posted ? posted : "A rewind restored it";
  const pulled = isFromLog ? earlier : stored;
  const origin = event.origin === "imported" ? "It was imported" : pulled;
  return (
    <Callout tone="dim" title="This event is history">
      {origin}, so Creel keeps it and forwards it only when you ask.
    </Callout>
  );
}

function Unrouted({ event }: { event: Event }) {
  const { routes } = useWorkspace().overview;
  const endpoint = useEndpoint(event);
  const [adding, setAdding] = useState(false);
  // With routes in place, an event that none takes was left out on purpose.
  const takesIt = (route: Route) =>
    endpoint && serves(route, endpoint) && route.settings.streams.includes(event.stream);
  if (!endpoint || routes.some(takesIt)) return null;
  const forStream = event.stream === "own" ? "" : ` for its ${STREAM_NAMES[event.stream]}`;
  return (
    <>
      <Callout
        tone="dim"
        title={`${abridge(endpoint.name)} has no route${forStream}`}
        action={<Button onClick={() => setAdding(true)}>Add a route</Button>}
      >
        Add one to your handler, then send this event to it.
      </Callout>
      {adding && (
        <AddRoute
          endpoints={[endpoint.id]}
          stream={event.stream}
          onClose={() => setAdding(false)}
        />
      )}
    </>
  );
}

function ForwardCallout({ event, forward }: { event: Event; forward: Forward }) {
  const { overview, show } = useWorkspace();
  const route = overview.routes.find(({ id }) => id === forward.route_id);
  const target = abridge(shortTarget(forward.target));

  if (forward.advice && !forward.skip) {
    return <Advised event={event} forward={forward} advice={forward.advice} />;
  }
  const { not_signed: unsigned } = forward;
  if (forward.state === "dead") {
    const said = failureLine(forward);
    return (
      <Callout
        tone="bad"
        title={`${target} ${describeFailure(forward)}`}
        action={<Settle event={event} forward={forward} />}
      >
        {unsigned
          ? `${unsigned.message} ${unsigned.next_step}`
          : "Creel moved this event to dead letters. Fix the handler, then send it again."}
        {said && <code className="clip">{said}</code>}
      </Callout>
    );
  }
  if (forward.skip) {
    return (
      <Callout tone="dim" title={`Not sent to ${target}`}>
        {SKIP_REASONS[forward.skip]}
      </Callout>
    );
  }
  if (forward.state !== "queued" || !route) return null;

  const openRoute = <Button onClick={() => show("routes")}>Open route</Button>;
  if (route.problem)
    return <ErrorCallout tone="warning" error={route.problem} action={openRoute} />;
  if (unsigned) return <ErrorCallout tone="warning" error={unsigned} action={openRoute} />;
  if (route.state !== "paused" && route.state !== "stopped") return null;
  return (
    <Callout tone="warning" title={`The route to ${target} is ${route.state}`} action={openRoute}>
      This event is kept, and is sent in order when the route runs again.
    </Callout>
  );
}
