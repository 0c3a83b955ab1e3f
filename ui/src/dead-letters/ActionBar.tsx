import { Button } from "../components/Button";
import { count } from "../format/amount";
import type { Question } from "./Confirm";
import { isLocal, isRemote, type Letter, type LocalLetter, requeueable } from "./letters";
import { cancel, useJobs } from "./work";

interface Props {
  chosen: Letter[];
  onRetry: (letters: LocalLetter[]) => Promise<void>;
  onAsk: (question: Question) => void;
}

/** The foot of the list: work that is going on, and what can be done with the ticked letters. */
export function ActionBar({ chosen, onRetry, onAsk }: Props) {
  const [local, remote, fresh] = [
    chosen.filter(isLocal),
    chosen.filter(isRemote),
    requeueable(chosen),
  ];
  return (
    <>
      {useJobs().map((job, index) => (
        <div key={index} className="letter-bar slow" role="status">
          {job.doing} {count(job.finished)} of {count(job.total)}
          <progress value={job.finished} max={job.total} />
          <Button busy={job.cancelled} onClick={() => cancel(job)}>
            {job.cancelled ? "Stopping…" : "Cancel"}
          </Button>
        </div>
      ))}
      {chosen.length > 0 && (
        <div className="letter-bar">
          {local.length > 0 && (
            <>
              <Button kind="primary" onClick={() => onRetry(local)}>
                Retry {count(local.length)} selected
              </Button>
              <Button kind="risky" onClick={() => onAsk({ action: "discard", letters: local })}>
                Discard {count(local.length)}
              </Button>
            </>
          )}
          {fresh.length > 0 && (
            <Button kind="primary" onClick={() => onAsk({ action: "requeue", letters: fresh })}>
              Requeue {count(fresh.length)} selected
            </Button>
          )}
          {remote.length > 0 && (
            <Button kind="risky" onClick={() => onAsk({ action: "delete", letters: remote })}>
              Delete {count(remote.length)}
            </Button>
          )}
          {remote.length > fresh.length && (
            <span className="hint">With an unknown outcome, requeue them one by one.</span>
          )}
        </div>
      )}
    </>
  );
}
