// Converts between a route and the text in its form. The engine validates the values.
import type {
  EndpointId,
  Headers,
  RouteDraft,
  RouteSecret,
  RouteSettings,
  SignedUrl,
  Stream,
} from "../backend/types";
import { readHeaders, writeHeaders } from "../format/headers";
import { typedCount, typedMilliseconds } from "../format/typed";

export interface RouteFields {
  target: string;
  eventTypes: string;
  query: string;
  streams: Stream[];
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
  keepPath: boolean;
  signedUrl: SignedUrl | null;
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
    query: settings.query,
    streams: settings.streams,
    endpoints: settings.endpoints,
    timeoutSeconds: inUnits(settings.timeout_ms, SECOND),
    maxAttempts: String(settings.max_attempts),
    concurrency: String(settings.concurrency),
    maxAgeMinutes: inUnits(settings.max_age_ms, MINUTE),
    headers: writeHeaders(headers),
    ownSecret,
    secret: "",
    allowRemote: settings.allow_remote,
    skipVerify: settings.skip_verify,
    keepPath: settings.keep_path,
    signedUrl: settings.signed_url,
  };
}

/** Throws a `CreelError` for a line that is no header. */
export function toDraft(fields: RouteFields): RouteDraft {
  return {
    settings: {
      target: fields.target.trim(),
      // The engine splits the list.
      event_types: [fields.eventTypes],
      query: fields.query.trim(),
      streams: fields.streams,
      endpoints: fields.endpoints,
      timeout_ms: typedMilliseconds(fields.timeoutSeconds, SECOND),
      max_attempts: typedCount(fields.maxAttempts),
      concurrency: typedCount(fields.concurrency),
      max_age_ms: typedMilliseconds(fields.maxAgeMinutes, MINUTE),
      allow_remote: fields.allowRemote,
      skip_verify: fields.skipVerify,
      keep_path: fields.keepPath,
      signed_url: fields.signedUrl,
    },
    headers: readHeaders(fields.headers),
    secret: readSecret(fields),
  };
}

function readSecret({ ownSecret, secret }: RouteFields): RouteSecret {
  if (!ownSecret) return "endpoint";
  return secret ? { own: secret } : "unchanged";
}
