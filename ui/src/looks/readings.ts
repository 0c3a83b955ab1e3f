// The lag and the number of waiting messages, each from the best source, with words that say how
// exact it is.
import type { Backlog, Endpoint } from "../backend/types";
import type { Tone } from "../components/Status";
import { count } from "../format/amount";
import { age, span } from "../format/time";

/** A lag below this is the ordinary wait between two polls. */
const NOTABLE_LAG_SECONDS = 60;

export interface Reading {
  value: string | null;
  qualifier?: string | undefined;
  note: string;
  tone?: Tone | undefined;
}

type Facts = Pick<
  Endpoint,
  "state" | "lag_seconds" | "waiting" | "waiting_is_lower_bound" | "backlog" | "rewinding"
>;

export function lagReading(endpoint: Facts, now: number): Reading {
  const { state, lag_seconds: lag, waiting, backlog } = endpoint;
  if (lag === null) {
    if (!backlog || backlog.lag_seconds === null) return unknown(endpoint);
    return {
      value: span(backlog.lag_seconds * 1000),
      qualifier: qualify(backlog, backlog.lag_is_lower_bound),
      note: dateOf(backlog, now),
      tone: lagTone(backlog.lag_seconds),
    };
  }
  const value = span(lag * 1000);
  if (state !== "live") return { value, note: "oldest waiting", tone: lagTone(lag) };
  return { value, note: waiting === 0 ? "caught up" : "all pulled" };
}

export function waitingReading(endpoint: Facts, now: number): Reading {
  const { state, waiting, waiting_is_lower_bound: more, backlog } = endpoint;
  if (backlog && (waiting === null || (more && backlog.waiting > waiting))) {
    return {
      value: count(backlog.waiting),
      qualifier: qualify(backlog, backlog.waiting_is_lower_bound),
      note: dateOf(backlog, now),
    };
  }
  if (waiting === null) return unknown(endpoint);
  const value = count(waiting);
  if (more) return { value, qualifier: "at least", note: "more not pulled yet" };
  const stored = state === "live" && waiting > 0;
  return { value, note: stored ? "stored; the next poll acknowledges" : "at the last poll" };
}

export function lagTone(seconds: number): Tone | undefined {
  return seconds >= NOTABLE_LAG_SECONDS ? "warning" : undefined;
}

function qualify({ source, waiting }: Backlog, isLowerBound: boolean): string | undefined {
  if (isLowerBound) return "at least";
  return source === "account" && waiting > 0 ? "about" : undefined;
}

function dateOf({ source, at }: Backlog, now: number): string {
  return `${source === "check" ? "checked" : "estimated"} ${age(at, now)} ago`;
}

function unknown({ state, rewinding }: Facts): Reading {
  if (state === "paused") return { value: null, note: "while paused" };
  return { value: null, note: rewinding ? "while rewinding" : "until a good poll" };
}
