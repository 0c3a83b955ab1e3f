import {
  Check,
  Clock,
  FileDown,
  History,
  Minus,
  Pause,
  Pencil,
  RotateCw,
  ShieldQuestionMark,
  SkipForward,
  SquarePen,
  X,
} from "lucide-react";
import type { Event, EventDetail, Origin, Signature } from "../backend/types";
import type { Look } from "../components/Status";
import { abridge } from "../format/abridge";
import { shortTarget } from "../format/target";
import { until } from "../format/time";

const SIGNATURE_LOOKS: Record<Signature, Look> = {
  valid: { tone: "good", icon: Check, label: "Valid" },
  invalid: { tone: "bad", icon: X, label: "Invalid" },
  stale: { tone: "warning", icon: Clock, label: "Stale" },
  unsigned: { tone: "dim", icon: Minus, label: "Unsigned" },
  unchecked: { tone: "dim", icon: Minus, label: "Unchecked" },
};

const UNVERIFIED_LOOK: Look = { tone: "warning", icon: ShieldQuestionMark, label: "Unverified" };

/** Whether it is forwarded as it came, although it may be from a stranger. */
export function passesUnverified(event: Event): boolean {
  return event.unverified && event.hold === null && !onlyReads(event);
}

export function signatureLook(event: Event): Look {
  return passesUnverified(event) ? UNVERIFIED_LOOK : SIGNATURE_LOOKS[event.signature];
}

/** Creel shows such a request, but never queues or signs it. */
export function onlyReads({ method }: Event): boolean {
  return method === "GET" || method === "HEAD";
}

/** It takes a detail, because the query of an event in a list is not masked. */
export function pathAndQuery({ event: { path, query } }: EventDetail): string {
  return (path ?? "") + (query === null ? "" : `?${query}`);
}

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
      if (onlyReads(event)) return { tone: "dim", icon: Minus, label: "Not sent" };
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
