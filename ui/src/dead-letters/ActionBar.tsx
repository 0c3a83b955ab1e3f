import { Button } from "../components/Button";
import { count } from "../format/amount";
import type { Question } from "./Confirm";
import { isFailed, isLocal, isRemote, type Letter, messagesIn } from "./letters";

interface Props {
  chosen: Letter[];
  onRetry: (letters: Letter[]) => Promise<void>;
  onAsk: (question: Question) => void;
}

/** The foot of the list: what can be done with the ticked letters. */
export function ActionBar({ chosen, onRetry, onAsk }: Props) {
  if (chosen.length === 0) return null;
  const [local, failed] = [chosen.filter(isLocal), chosen.filter(isFailed)];
  const [own, remote] = [[...local, ...failed], chosen.filter(isRemote)];
  const [fresh, received] = [messagesIn("dead", chosen), messagesIn("already_received", chosen)];
  return (
    <div className="foot-bar letter-bar">
      {local.length > 0 && (
        <Button kind="primary" command="retryTicked" onClick={() => onRetry(local)}>
          Retry {count(local.length)} selected
        </Button>
      )}
      {failed.length > 0 && (
        <Button kind="primary" command="sendTicked" onClick={() => onRetry(failed)}>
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
      {received.length > 0 && (
        <Button onClick={() => onAsk({ action: "requeue_received", letters: received })}>
          Requeue {count(received.length)} already received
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
      {remote.length > fresh.length + received.length && (
        <span className="hint">Requeue the messages with an unknown outcome one at a time.</span>
      )}
    </div>
  );
}
