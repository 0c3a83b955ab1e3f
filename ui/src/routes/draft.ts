// Between a route and the text in its form. The engine judges whether the values make sense.
import type {
  CreelError,
  EndpointId,
  Headers,
  RouteDraft,
  RouteSecret,
  RouteSettings,
} from "../backend/types";

export interface RouteFields {
  target: string;
  eventTypes: string;
  endpoints: EndpointId[] | null;
  timeoutSeconds: string;
  maxAttempts: string;
  concurrency: string;
  maxAgeMinutes: string;
  headers: string;
  ownSecret: boolean;
  /** Empty keeps the secret that the route has. */
  secret: string;
  allowRemote: boolean;
  skipVerify: boolean;
}

const [SECOND, MINUTE] = [1000, 60_000];

export function toFields(
  settings: RouteSettings,
  headers: Headers,
  ownSecret: boolean,
): RouteFields {
  const inUnits = (ms: number | null, unit: number) => (ms === null ? "" : String(ms / unit));
  return {
    target: settings.target,
    eventTypes: settings.event_types.join(", "),
    endpoints: settings.endpoints,
    timeoutSeconds: inUnits(settings.timeout_ms, SECOND),
    maxAttempts: String(settings.max_attempts),
    concurrency: String(settings.concurrency),
    maxAgeMinutes: inUnits(settings.max_age_ms, MINUTE),
    headers: headers.map(([name, value]) => `${name}: ${value}`).join("\n"),
    ownSecret,
    secret: "",
    allowRemote: settings.allow_remote,
    skipVerify: settings.skip_verify,
  };
}

/** Throws a `CreelError` for a line that is no header. */
export function toDraft(fields: RouteFields): RouteDraft {
  const inMs = (text: string, unit: number) => (text ? Math.round(Number(text) * unit) : null);
  return {
    settings: {
      target: fields.target.trim(),
      event_types: pieces(fields.eventTypes, ","),
      endpoints: fields.endpoints,
      timeout_ms: inMs(fields.timeoutSeconds, SECOND),
      max_attempts: Number(fields.maxAttempts),
      concurrency: Number(fields.concurrency),
      max_age_ms: inMs(fields.maxAgeMinutes, MINUTE),
      allow_remote: fields.allowRemote,
      skip_verify: fields.skipVerify,
    },
    headers: pieces(fields.headers, "\n").map(readHeader),
    secret: readSecret(fields),
  };
}

function pieces(text: string, separator: string): string[] {
  return text.split(separator).flatMap((piece) => piece.trim() || []);
}

function readHeader(line: string, index: number): [string, string] {
  const colon = line.indexOf(":");
  if (colon > 0) return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  // The line is not quoted back, since it may be a credential.
  throw {
    code: "invalid",
    message: `Header ${index + 1} has no name and colon.`,
    next_step: "Write one header a line, as Name: value.",
  } satisfies CreelError;
}

function readSecret({ ownSecret, secret }: RouteFields): RouteSecret {
  if (!ownSecret) return "endpoint";
  return secret ? { own: secret } : "unchanged";
}
