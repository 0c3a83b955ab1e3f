import { Button } from "../components/Button";
import { count } from "../format/amount";
import type { Question } from "./Confirm";
import {
  type FailedLetter,
  isFailed,
  isLocal,
  isRemote,
  type Letter,
  type LocalLetter,
  requeueable,
} from "./letters";
import { cancel, useJobs } from "./work";

interface Props {
  chosen: Letter[];
  onRetry: (letters: LocalLetter[]) => Promise<void>;
  onSend: (letters: FailedLetter[]) => Promise<void>;
  onAsk: (question: Question) => void;
}

/** The foot of the list: work that is going on, and what can be done with the ticked letters. */
export function ActionBar({ chosen, onRetry, onSend, onAsk }: Props) {
  const [local, remote, fresh] = [
    chosen.filter(isLocal),
    chosen.filter(isRemote),
    requeueable(chosen),
  ];
  const failed = chosen.filter(isFailed);
  const own = [...local, ...failed];
  return (
    <>
      {useJobs().map((job, index) => (
        <div key={index} className="foot-bar letter-bar slow" role="status">
          {job.doing} {count(job.finished)} of {count(job.total)}
          <progress value={job.finished} max={job.total} />
          <Button busy={job.cancelled} onClick={() => cancel(job)}>
            {job.cancelled ? "Stopping…" : "Cancel"}
          </Button>
        </div>
      ))}
      {chosen.length > 0 && (
        <div className="foot-bar letter-bar">
          {local.length > 0 && (
            <Button kind="primary" command="retryTicked" onClick={() => onRetry(local)}>
              Retry {count(local.length)} selected
            </Button>
          )}
          {failed.length > 0 && (
            <Button kind="primary" command="sendTicked" onClick={() => onSend(failed)}>
              Send {count(failed.length)} to my handler
            </Button>
          )}
          {own.length > 0 && (
            <Button
              kind="risky"
              command="discardTicked"
              onClick={() => onAsk({ action: "discard", letters: own })}
            >
              Discard {count(own.length)}
            </Button>
          )}
          {fresh.length > 0 && (
            <Button
              kind="primary"
              command="requeueTicked"
              onClick={() => onAsk({ action: "requeue", letters: fresh })}
            >
              Requeue {count(fresh.length)} selected
            </Button>
          )}
          {remote.length > 0 && (
            <Button
              kind="risky"
              command="deleteTicked"
              onClick={() => onAsk({ action: "delete", letters: remote })}
            >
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
