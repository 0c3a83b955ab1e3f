import { Check, X } from "lucide-react";
import { routeControls } from "../actions/routes";
import type { LastAttempt, Route } from "../backend/types";
import { Button } from "../components/Button";
import { Status } from "../components/Status";
import { useNow } from "../components/useNow";
import { age, moment } from "../format/time";
import { eventTitle } from "../looks/events";
import { useWorkspace } from "../state/workspace";

/** The next event, and the controls for going through the queue by hand. */
export function QueueHead({ route }: { route: Route }) {
  const { showEvent } = useWorkspace();
  const now = useNow();
  const { current, state, in_flight_since: since, stepping } = route;
  const { step, skip, cancelRequest } = routeControls(route);

  return (
    <div className="card-strip queue-head">
      {current ? (
        <>
          <span className="dim">{since ? "In flight" : stepping ? "Stepping" : "Next"}</span>
          <Button kind="link" onClick={() => showEvent(current.key)}>
            <code className="clip route-current">
              {eventTitle(current)} {current.summary ?? current.id}
            </code>
          </Button>
          <span className="grow clip dim">
            {since && `sent at ${moment(since, now)}, no answer for ${age(since, now)}`}
          </span>
        </>
      ) : (
        <span className="grow clip dim">
          {state === "paused"
            ? "New events will wait here."
            : "Nothing is queued. Pause, to send new events one step at a time."}
        </span>
      )}
      {cancelRequest && <Button onClick={cancelRequest}>Cancel request</Button>}
      {/* It keeps its place and the focus from one step to the next. */}
      <Button
        title="Sends this one event, and leaves the route paused"
        aria-disabled={!step}
        onClick={step || undefined}
      >
        Step
      </Button>
      <Button aria-disabled={!skip} onClick={skip || undefined}>
        Skip
      </Button>
    </div>
  );
}

/** The answer to the latest step. */
export function LastAnswer({ attempt }: { attempt: LastAttempt }) {
  const { showEvent } = useWorkspace();
  const { event, accepted, answer, at } = attempt;
  return (
    <div className="card-strip" role="status">
      <Status
        tone={accepted ? "good" : "bad"}
        icon={accepted ? Check : X}
        label={accepted ? "Last accepted" : "Last failed"}
      />
      <Button kind="link" onClick={() => showEvent(event)}>
        <code className="clip route-current">{eventTitle(attempt)}</code>
      </Button>
      <span className="grow clip dim" title={answer}>
        {moment(at, useNow())} · {answer}
      </span>
    </div>
  );
}
