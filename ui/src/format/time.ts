import type { Timestamp } from "../backend/types";
import { zone } from "../state/preferences";

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

/** "4 s", "28 m", "2 h 14 m". A second unit is worth its room only from an hour up. */
export function span(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const index = UNITS.findIndex(([, length]) => seconds >= length);
  const [unit, length] = UNITS[index] ?? ["s", 1];
  const whole = `${Math.floor(seconds / length)} ${unit}`;
  const finer = UNITS[index + 1];
  if (!finer || seconds < 3600) return whole;
  const rest = Math.floor((seconds % length) / finer[1]);
  return rest > 0 ? `${whole} ${rest} ${finer[0]}` : whole;
}

/** For what was measured: "26 ms", "2.1 s". */
export function elapsed(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 10_000 ? `${(ms / 1000).toFixed(1)} s` : span(ms);
}

export function age(time: Timestamp, now: number): string {
  return span(now - Date.parse(time));
}

/** Rounded up, so that a countdown reads 0 only once it is over. */
export function until(time: Timestamp, now: number): string {
  return span(Date.parse(time) - now + 999);
}

function formatsIn(timeZone: string | undefined) {
  const format = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat("en-GB", { ...options, timeZone }).format;
  return {
    time: format({ timeStyle: "medium" }),
    day: format({ day: "numeric", month: "short" }),
    year: format({ year: "numeric" }),
  };
}

const FORMATS = { local: formatsIn(undefined), utc: formatsIn("UTC") };

/** In the chosen zone, with as much of the date as it takes to tell it from today. */
export function moment(at: Timestamp, now: number): string {
  const then = Date.parse(at);
  if (Number.isNaN(then)) return at;
  const { time, day, year } = FORMATS[zone.get()];
  if (isToday(then, now)) return time(then);
  const isThisYear = dateOf(then).getUTCFullYear() === dateOf(now).getUTCFullYear();
  return `${day(then)} ${isThisYear ? "" : `${year(then)} `}${time(then)}`;
}

export function isToday(ms: number, now: number): boolean {
  return dateOf(ms).getTime() === dateOf(now).getTime();
}

/** Its date in the chosen zone, as midnight in UTC. Every row asks, and `Intl` is far slower. */
function dateOf(ms: number): Date {
  const behind = zone.get() === "utc" ? 0 : new Date(ms).getTimezoneOffset() * 60_000;
  return new Date(new Date(ms - behind).setUTCHours(0, 0, 0, 0));
}

/** The engine's sentences give times in UTC, as RFC 3339. This makes each a `moment`. */
export function withMoments(sentence: string, now: number): string {
  return sentence.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (at) => moment(at, now));
}

/** How far local time is from UTC: "UTC+5:30". */
export function localOffset(now: number): string {
  const ahead = -new Date(now).getTimezoneOffset();
  const [hours, minutes] = [Math.floor(Math.abs(ahead) / 60), Math.abs(ahead) % 60];
  return `UTC${ahead < 0 ? "−" : "+"}${hours}${minutes > 0 ? `:${minutes}` : ""}`;
}

/**
 * "18 Oct 14:00 to today 09:30". Both ends name their day, so that the second does not seem to be
 * on the first one's day.
 */
export function period(since: Timestamp, until: Timestamp, now: number): string {
  const dated = (time: Timestamp) => minute(Date.parse(time), now).replace(/^(?=\d\d:)/, "today ");
  return `${dated(since)} to ${dated(until)}`;
}

/** A `moment` without its seconds. */
export function minute(ms: number, now: number): string {
  return moment(new Date(ms).toISOString(), now).replace(/:\d\d$/, "");
}
