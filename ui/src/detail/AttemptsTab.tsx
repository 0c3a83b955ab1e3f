import { Check, ChevronRight, Clock, X } from "lucide-react";
import { useState } from "react";
import type { Attempt, EventDetail, Forward, Outcome } from "../backend/types";
import { ChangedAnswer } from "../components/ChangedAnswer";
import { type Look, Status } from "../components/Status";
import { useNow } from "../components/useNow";
import { size } from "../format/amount";
import { shortTarget } from "../format/target";
import { elapsed, moment } from "../format/time";
import { SKIP_REASONS } from "../looks/forwards";
import { HeaderTable } from "./HeaderTable";

const OUTCOMES: Record<Outcome, Omit<Look, "label">> = {
  ok: { tone: "good", icon: Check },
  failed: { tone: "bad", icon: X },
  starting: { tone: "warning", icon: Clock },
};

/** Newest first, with the very last attempt open: that is the one being asked about. */
export function AttemptsTab({ detail }: { detail: EventDetail }) {
  const now = useNow();
  const forwards = detail.forwards.toReversed();
  const newest = forwards.find(({ attempts }) => attempts.length > 0)?.attempts.at(-1);
  if (forwards.length === 0)
    return <p className="dim">This event has not been sent to a handler.</p>;

  return forwards.map((forward) => (
    <section key={forward.id} className="forward">
      <header className="cluster">
        <h3 className="grow clip" title={forward.target}>
          {shortTarget(forward.target)}
        </h3>
        <span className="dim">queued {moment(forward.queued_at, now)}</span>
      </header>
      {forward.sent_as && (
        <p className="dim">
          Replayed under the new id <code>{forward.sent_as}</code>
        </p>
      )}
      <Standing forward={forward} />
      {forward.change && <ChangedAnswer change={forward.change} />}
      {forward.attempts.toReversed().map((attempt) => (
        <AttemptEntry
          key={attempt.id}
          attempt={attempt}
          target={forward.target}
          bodySize={detail.event.size}
          startsOpen={attempt === newest}
          now={now}
        />
      ))}
    </section>
  ));
}

function Standing({ forward }: { forward: Forward }) {
  if (forward.skip) return <p className="dim">{SKIP_REASONS[forward.skip]}</p>;
  return forward.state === "queued" && <p className="dim">In the queue.</p>;
}

interface EntryProps {
  attempt: Attempt;
  /** The one in the forward's heading. The route's target may have been edited since. */
  target: string;
  bodySize: number;
  startsOpen: boolean;
  now: number;
}

function AttemptEntry({ attempt, target, bodySize, startsOpen, now }: EntryProps) {
  const [open, setOpen] = useState(startsOpen);
  const { status, outcome, error, response_body } = attempt;
  return (
    <details
      className="attempt"
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <ChevronRight className="dim" />
        <Status {...OUTCOMES[outcome]} label={String(status ?? "No answer")} />
        <span className="grow dim">
          {elapsed(attempt.duration_ms)}
          {attempt.url !== target && ` · at ${shortTarget(attempt.url)}`}
          {outcome === "starting" && " · may be starting, not counted"}
        </span>
        <span className="dim">{moment(attempt.started_at, now)}</span>
      </summary>
      {open && (
        <div className="stack">
          {error && <p className="bad">{error}</p>}
          {status !== null && (
            <>
              <h4>Reply{attempt.response_truncated && ", cut to its first 64 KB"}</h4>
              {response_body ? <pre>{response_body}</pre> : <p className="dim">No body.</p>}
              <HeaderTable headers={attempt.response_headers} />
            </>
          )}
          <h4>Sent, with the event's body of {size(bodySize)}</h4>
          <code>
            {attempt.method} {attempt.request_url}
          </code>
          <HeaderTable headers={attempt.request_headers} />
        </div>
      )}
    </details>
  );
}
