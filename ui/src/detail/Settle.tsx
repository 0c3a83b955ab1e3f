import { discardForward } from "../actions/deadLetters";
import type { Event, Forward } from "../backend/types";
import { Button } from "../components/Button";

/** For a dead letter of an event that went to several targets. Replay may never reach this one. */
export function Settle({ event, forward }: { event: Event; forward: Forward }) {
  if (forward.state !== "dead" || !event.dead_target) return null;
  return (
    <Button
      title="The event stays stored, and no longer counts as failed at this target"
      onClick={() => discardForward(forward.id)}
    >
      Discard this failure
    </Button>
  );
}
