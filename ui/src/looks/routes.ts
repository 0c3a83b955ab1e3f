import {
  ArrowRight,
  Check,
  CircleSlash,
  Clock,
  FunnelX,
  Pause,
  SkipForward,
  X,
} from "lucide-react";
import type {
  Endpoint,
  ErrorCode,
  HandlerFigures,
  Problem,
  Route,
  RouteState,
} from "../backend/types";
import type { Look } from "../components/Status";
import { abridge } from "../format/abridge";
import { count, percent, plural } from "../format/amount";
import { listed } from "../format/list";
import { shortTarget } from "../format/target";
import { age, elapsed, span } from "../format/time";
import { eventTitle } from "./events";
import { STREAM_NAMES } from "./streams";

const ROUTE_LOOKS: Record<RouteState, Look> = {
  up_to_date: { tone: "good", icon: Check, label: "Up to date" },
  sending: { tone: "good", icon: ArrowRight, label: "Sending" },
  waiting: { tone: "warning", icon: Clock, label: "Waiting for the handler" },
  paused: { tone: "warning", icon: Pause, label: "Paused" },
  stopped: { tone: "dim", icon: CircleSlash, label: "Stopped" },
};

const TROUBLE_LOOKS: Partial<Record<ErrorCode, Look>> = {
  handler_failed: { tone: "bad", icon: X, label: "Failing" },
  too_old: { tone: "warning", icon: SkipForward, label: "Skipping old events" },
  takes_nothing: { tone: "warning", icon: FunnelX, label: "Takes nothing" },
  not_found: { tone: "warning", icon: FunnelX, label: "Check its query" },
};

/** A route that runs looks healthy only if its latest event was delivered, and its filters work. */
export function routeLook({ state, problem, failure, mismatch }: Route): Look {
  if (problem?.code === "route_paused") return { tone: "bad", icon: Pause, label: "Paused itself" };
  if (problem && state === "stopped") return { ...ROUTE_LOOKS.stopped, tone: "bad" };
  const trouble = (state === "up_to_date" || state === "sending") && (failure ?? mismatch);
  return (trouble && TROUBLE_LOOKS[trouble.code]) || ROUTE_LOOKS[state];
}

/** The route's most urgent problem. */
export function routeTrouble({ problem, failure, mismatch, warning }: Route): Problem | null {
  return problem ?? failure ?? mismatch ?? warning;
}

export function routeTakes({ settings, for_replays }: Route): string {
  if (for_replays) return "Replays";
  return `${settings.event_types.join(", ")} ${settings.query}`.trim() || "*";
}

/** One line for a label or a command. A long list of types is shortened, so that the target shows. */
export function routeTitle(route: Route): string {
  return `${abridge(routeTakes(route))} → ${shortTarget(route.settings.target)}`;
}

export function serves({ settings, for_replays }: Route, endpoint: Endpoint): boolean {
  return !for_replays && (settings.endpoints?.includes(endpoint.id) ?? !endpoint.sandbox);
}

/** What Creel has pulled and the handler has yet to accept. */
export function describeQueue({ queued, oldest_queued_at, current }: Route, now: number): string {
  if (queued === 0) return "";
  return [
    `${count(queued)} not handled yet`,
    oldest_queued_at && `oldest ${age(oldest_queued_at, now)}`,
    current && `on ${eventTitle(current)} ${current.id ?? current.key}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function successRate({ succeeded, attempts }: HandlerFigures): string {
  return percent(succeeded, attempts);
}

/** Where a route's events come from and how it sends them, in one line. */
export function routeTerms(route: Route, endpoints: Endpoint[]): string {
  const { settings } = route;
  const names = endpoints.filter((endpoint) => serves(route, endpoint)).map(({ name }) => name);
  const from = settings.endpoints ? names.join(", ") : "every endpoint but the sandbox";
  return [
    route.for_replays
      ? "Takes no new events, and is listed while it has work left"
      : `From ${from}`,
    settings.streams.some((stream) => stream !== "own") &&
      listed(settings.streams.map((stream) => STREAM_NAMES[stream])),
    settings.concurrency === 1 ? "in order" : `${settings.concurrency} at a time`,
    plural(settings.max_attempts, "attempt"),
    settings.timeout_ms === null ? "no timeout" : `${elapsed(settings.timeout_ms)} timeout`,
    settings.max_age_ms !== null && `skips events older than ${span(settings.max_age_ms)}`,
    settings.keep_path && "keeps the path",
    settings.signed_url && `signs the ${settings.signed_url} URL`,
    route.has_own_secret && "own secret",
    settings.allow_remote && "other hosts allowed",
    settings.skip_verify && "certificate not checked",
  ]
    .filter(Boolean)
    .join(" · ");
}
