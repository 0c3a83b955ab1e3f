import { useQuery } from "@tanstack/react-query";
import { Check, CircleSlash, Clock, X } from "lucide-react";
import { routeControls } from "../../actions/routes";
import { call } from "../../backend/tauri";
import { CAVEATS, type Composed, type Forward } from "../../backend/types";
import { Button } from "../../components/Button";
import { ErrorCallout } from "../../components/Callout";
import { type Look, Status } from "../../components/Status";
import { useNow } from "../../components/useNow";
import { plural } from "../../format/amount";
import { shortTarget } from "../../format/target";
import { elapsed, moment, until } from "../../format/time";
import { SKIP_REASONS } from "../../looks/forwards";
import { useWorkspace } from "../../state/workspace";
import { useProgress } from "../replay/useProgress";

/** An event has a forward for each route that takes it. */
const MAX_FORWARDS = 100;

interface Props {
  sent: Pick<Composed, "replay" | "signed"> & Partial<Composed>;
  /** Begins each answer with its event's type. */
  namesEvents?: boolean;
}

/** Each handler's answer to what was just sent. */
export function Answers({ sent, namesEvents }: Props) {
  const { replay: id, signed, caveat, replaced_headers } = sent;
  const progress = useProgress(id).data;
  const { data, error } = useQuery({
    queryKey: ["events", "replay forwards", id],
    queryFn: () => call("replay_forwards", { id, after: null, limit: MAX_FORWARDS }),
  });
  if (error) return <ErrorCallout error={error} />;
  return (
    <section className="answers" aria-label="Answers" aria-live="polite">
      {data?.map(([event, forward]) => (
        <Answer key={forward.id} forward={forward} name={namesEvents ? event.event_type : null} />
      ))}
      {progress && progress.queued > 0 && (
        <p className="dim slow">
          {progress.problem && `${progress.problem.message} ${progress.problem.next_step} `}
          <Button kind="link" onClick={() => call("cancel_replay", { id })}>
            Cancel sending
          </Button>
        </p>
      )}
      {replaced_headers && (
        <p className="warning">
          Creel sets the id, the timestamp and the signature itself, so it has replaced those that
          you typed.
        </p>
      )}
      {caveat && <p className="warning">{CAVEATS[caveat]}</p>}
      {!signed && !caveat && (
        <p className="warning">It is unsigned: Creel has no secret to sign it with.</p>
      )}
    </section>
  );
}

function Answer({ forward, name }: { forward: Forward; name: string | null }) {
  const { target, state, skip, retry_at, attempts } = forward;
  const advice = forward.advice ?? forward.not_signed;
  const route = useWorkspace().overview.routes.find(({ id }) => id === forward.route_id);
  const resume = state === "queued" && route && routeControls(route).resumeRoute;
  const now = useNow();
  const last = attempts.at(-1);
  const facts = [
    last && `${elapsed(last.duration_ms)} at ${moment(last.started_at, now)}`,
    state === "queued" && retry_at && `again in ${until(retry_at, now)}`,
    state === "queued" && route && route.queued > 1 && `${plural(route.queued, "event")} queued`,
    state === "dead" && `gave up after ${plural(attempts.length, "attempt")}`,
  ];
  return (
    <div>
      <div className="cluster">
        <Status {...look(forward)} />
        {name && <code className="clip">{name}</code>}
        <code className="clip">{shortTarget(target)}</code>
        <span className="grow clip dim">{facts.filter(Boolean).join(" · ")}</span>
        {resume && (
          <Button kind="link" onClick={resume}>
            Resume route
          </Button>
        )}
      </div>
      {skip && <p className="dim">{SKIP_REASONS[skip]}</p>}
      {last?.error && <p className="bad">{last.error}</p>}
      {last?.response_body && <pre>{last.response_body}</pre>}
      {advice && (
        <p className="dim">
          {advice.message} {advice.next_step}
        </p>
      )}
    </div>
  );
}

function look({ state, attempts }: Forward): Look {
  const last = attempts.at(-1);
  if (last) {
    const label = String(last.status ?? "No answer");
    return state === "ok" ? { tone: "good", icon: Check, label } : { tone: "bad", icon: X, label };
  }
  return state === "queued"
    ? { tone: "dim", icon: Clock, label: "No answer yet" }
    : { tone: "dim", icon: CircleSlash, label: "Skipped" };
}
