import { Repeat, X } from "lucide-react";
import { useState } from "react";
import { call } from "../../backend/tauri";
import type { ReplayId } from "../../backend/types";
import { Button } from "../../components/Button";
import { perform, pin } from "../../components/Toasts";
import { count, plural } from "../../format/amount";
import { moment } from "../../format/time";
import { useWorkspace } from "../../state/workspace";
import { Ended, FinishedReplay } from "./FinishedReplay";
import { useProgress } from "./useProgress";

/** Keeps a replay in view on every screen until it is over, and says how it ended. */
export function followReplay(id: ReplayId, what: Props["what"] = "Replay"): void {
  pin(id, <RunningReplay id={id} what={what} began={new Date().toISOString()} />);
}

/** For an edited or composed event, whose answer may have been seen already. */
export function followUnfinished(id: ReplayId): Promise<void> {
  return perform(
    async () => (await call("replay_progress", { id })).queued > 0 && followReplay(id, "Sending"),
  );
}

interface Props {
  id: ReplayId;
  what: "Replay" | "Sending";
  began: string;
}

function RunningReplay({ id, what, began }: Props) {
  const { show } = useWorkspace();
  const { data, error } = useProgress(id);
  // A wait for a handler has no end, and the toast covers part of every screen meanwhile.
  const [hidden, setHidden] = useState(false);

  if (error) {
    return (
      <Ended id={id} title={`${what}: progress unknown`} isBad>
        <p className="dim">{error.message}</p>
      </Ended>
    );
  }
  if (!data) return null;
  if (data.queued === 0) return <FinishedReplay what={what} progress={data} />;

  // Skipped requests were never sent, so they are not progress.
  const done = data.ok + data.dead;
  const total = done + data.queued;
  return (
    <div className="toast replay slow" role="status" hidden={hidden}>
      <Repeat className={data.problem ? "warning" : "dim"} />
      <div className="grow">
        <h2 className="toast-title">
          {what} {data.problem ? "waits at" : "is at"} {count(done)} of {count(total)}
        </h2>
        <div className="cluster">
          <progress aria-label="Sent" value={done} max={total} />
          <Button
            kind="link"
            command="cancelReplay"
            subject={`${plural(total, "request")}, begun at ${moment(began, Date.now())}`}
            onClick={() => call("cancel_replay", { id })}
          >
            Cancel {what.toLowerCase()}
          </Button>
        </div>
        {data.dead > 0 && <p className="bad">{count(data.dead)} failed</p>}
        {data.skipped > 0 && <p className="dim">{count(data.skipped)} skipped</p>}
        {data.problem && (
          <p className="dim">
            {data.problem.message} {data.problem.next_step}{" "}
            <Button kind="link" onClick={() => show("routes")}>
              Show routes
            </Button>
          </p>
        )}
      </div>
      <button
        type="button"
        className="icon-button"
        aria-label="Hide the progress"
        title="Hide this. Sending continues."
        onClick={() => setHidden(true)}
      >
        <X />
      </button>
    </div>
  );
}
