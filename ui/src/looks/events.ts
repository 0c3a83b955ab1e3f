import {
  Check,
  Clock,
  FileDown,
  History,
  Minus,
  Pause,
  Pencil,
  RotateCw,
  SkipForward,
  SquarePen,
  X,
} from "lucide-react";
import type { Event, Origin, Signature } from "../backend/types";
import type { Look } from "../components/Status";
import { abridge } from "../format/abridge";
import { shortTarget } from "../format/target";
import { until } from "../format/time";

export const SIGNATURE_LOOKS: Record<Signature, Look> = {
  valid: { tone: "good", icon: Check, label: "Valid" },
  invalid: { tone: "bad", icon: X, label: "Invalid" },
  stale: { tone: "warning", icon: Clock, label: "Stale" },
  unsigned: { tone: "dim", icon: Minus, label: "Unsigned" },
  unchecked: { tone: "dim", icon: Minus, label: "Unchecked" },
};

export const ORIGIN_LOOKS: Record<Exclude<Origin, "pulled">, Look> = {
  imported: { tone: "dim", icon: FileDown, label: "Imported" },
  edited: { tone: "dim", icon: Pencil, label: "Edited" },
  composed: { tone: "dim", icon: SquarePen, label: "Composed" },
};

export function forwardLook(event: Event, now: number): Look {
  const { forward, answer, retry_at, history, origin } = event;
  switch (forward) {
    case "ok":
      return { tone: "good", icon: Check, label: String(answer?.status ?? "Accepted") };
    case "dead":
      return { tone: "bad", icon: X, label: describeDeadLetter(event) };
    case "held":
      return { tone: "warning", icon: Pause, label: "Held" };
    case "queued":
      return retry_at && Date.parse(retry_at) > now
        ? { tone: "warning", icon: RotateCw, label: `Retry in ${until(retry_at, now)}` }
        : { tone: "dim", icon: Clock, label: "Queued" };
    case "skipped":
      return { tone: "dim", icon: SkipForward, label: "Skipped" };
    case "none":
      return history
        ? { tone: "dim", icon: History, label: "History" }
        : { tone: "dim", icon: Minus, label: origin === "imported" ? "Not sent" : "No route" };
  }
}

/** Names the target, if the event went to several and the others may have accepted it. */
function describeDeadLetter({ answer, dead_target }: Event): string {
  if (!dead_target) return answer?.status ? `${answer.status} · gave up` : "Gave up";
  const target = shortTarget(dead_target).replace(/^(localhost|127\.0\.0\.1):/, ":");
  return `${answer?.status ?? "Failed"} at ${abridge(target, 21)}`;
}

export function eventTitle(event: Pick<Event, "event_type">): string {
  return event.event_type ?? "(no type)";
}
