// Generated from the Rust types. To rewrite it: UPDATE_TYPES=1 cargo test --workspace --bin creel-desktop

export type Commands = {
  overview: { args: [], reply: Overview },
  read_paste: { args: [{ text: string }], reply: Pasted },
  add_endpoint: { args: [{ name: string, credentials: Credentials }], reply: Endpoint },
  add_endpoint_with_route: { args: [{ name: string, credentials: Credentials, route: RouteDraft }], reply: Endpoint },
  edit_endpoint: { args: [{ id: EndpointId, edit: EndpointEdit }], reply: Rejudged },
  test_connection: { args: [{ credentials: Credentials }], reply: ConnectionReport },
  test_endpoint: { args: [{ id: EndpointId, edit: EndpointEdit }], reply: ConnectionReport },
  pause_endpoint: { args: [{ id: EndpointId }], reply: null },
  resume_endpoint: { args: [{ id: EndpointId }], reply: null },
  poll_now: { args: [{ id: EndpointId }], reply: null },
  dismiss_notice: { args: [{ id: EndpointId }], reply: null },
  remove_endpoint: { args: [{ id: EndpointId }], reply: null },
  add_route: { args: [{ draft: RouteDraft }], reply: Route },
  edit_route: { args: [{ id: RouteId, draft: RouteDraft }], reply: Route },
  route_headers: { args: [{ id: RouteId }], reply: Headers },
  pause_route: { args: [{ id: RouteId }], reply: null },
  resume_route: { args: [{ id: RouteId }], reply: null },
  clear_route: { args: [{ id: RouteId }], reply: number },
  remove_route: { args: [{ id: RouteId }], reply: null },
  handler_secrets: { args: [{ id: RouteId }], reply: Array<HandlerSecret> },
  events: { args: [{ filter: EventFilter, seek: Seek, limit: number }], reply: Array<Event> },
  count_events: { args: [{ filter: EventFilter }], reply: number },
  count_events_after: { args: [{ filter: EventFilter, key: EventKey }], reply: number },
  event: { args: [{ key: EventKey }], reply: EventDetail },
  event_body: { args: [{ key: EventKey }], reply: Body },
  replay: { args: [{ key: EventKey }], reply: number },
  release: { args: [{ key: EventKey }], reply: number },
  dead_letters: { args: [], reply: Array<DeadLetter> },
  retry_dead_letters: { args: [{ ids: Array<ForwardId> }], reply: number },
  sandbox_status: { args: [], reply: SandboxStatus },
  start_sandbox: { args: [], reply: null },
  set_sandbox_traffic: { args: [{ on: boolean }], reply: null },
  remove_sandbox: { args: [], reply: null },
};

/**
 * An attempt in brief.
 */
export type Answer = {
/**
 * `None` when the handler gave no answer.
 */
status: number | null, duration_ms: number, };

/**
 * One request to a handler, and what came of it.
 */
export type Attempt = { id: AttemptId, url: string, started_at: Timestamp, duration_ms: number, outcome: Outcome,
/**
 * As sent, but for the values of a route's own headers that look like credentials.
 */
request_headers: Headers,
/**
 * `None` when no answer came.
 */
status: number | null,
/**
 * Why no answer came, or no whole one.
 */
error: string | null, response_headers: Headers,
/**
 * The reply's first 64 KB, as text.
 */
response_body: string, response_truncated: boolean, };

export type AttemptId = string;

/**
 * An event's body, which crosses to the window as bytes and not as JSON.
 */
export type Body = ArrayBuffer;

/**
 * Which kinds of thing have changed, in this process or another. A hint to ask again.
 */
export type Change = {
/**
 * Endpoints or routes were added, edited, paused or removed.
 */
settings: boolean,
/**
 * The state or the figures of an endpoint or a route.
 */
status: boolean,
/**
 * Events arrived, were judged again or were deleted.
 */
events: boolean,
/**
 * Forwards were queued, tried or skipped.
 */
forwards: boolean, };

/**
 * What a poll that acknowledges nothing found.
 */
export type ConnectionReport = {
/**
 * The verdict on the oldest waiting message. With none waiting, the secret is untested.
 */
signature: Signature | null, clock_warning: Problem | null, };

/**
 * What it takes to poll an endpoint.
 */
export type Credentials = { provider: ProviderKind, url: string, token: Secret,
/**
 * A `whsec_` secret or a `whpk_` public key. Without one, events are `unchecked`.
 */
signing_secret: Secret | null, };

/**
 * What went wrong and what to do about it, in whole sentences that hold no secret.
 */
export type CreelError = { code: ErrorCode, message: string, next_step: string, };

/**
 * A forward that gave up.
 */
export type DeadLetter = { forward_id: ForwardId, route_id: RouteId, target: string, event: Event, dead_since: Timestamp,
/**
 * A few words that dead letters of one cause share, such as "Handler answered 500".
 */
reason: string,
/**
 * One line of the last answer: its `Location`, the start of its body, or the error.
 */
last_answer: string | null, };

/**
 * One place that events come from, as it stands at the moment of asking. Unknown is `None`.
 */
export type Endpoint = { id: EndpointId, name: string, provider: ProviderKind, url: string,
/**
 * False when its credentials come from the environment: only such a run can poll it.
 */
saved: boolean, sandbox: boolean, has_signing_secret: boolean, max_message_mb: number, state: EndpointState,
/**
 * Why it is retrying or needs attention.
 */
problem: Problem | null,
/**
 * Something that Creel recovered from by itself. It stays until it is dismissed.
 */
notice: Problem | null,
/**
 * Set while this computer's clock and the provider's disagree.
 */
clock_warning: Problem | null,
/**
 * The age of the oldest unacknowledged message.
 */
lag_seconds: number | null,
/**
 * Messages not acknowledged yet.
 */
waiting: number | null, waiting_is_lower_bound: boolean,
/**
 * When a poll last ended, well or badly.
 */
last_poll_at: Timestamp | null,
/**
 * When a poll last gave a valid page.
 */
last_page_at: Timestamp | null, last_ack_at: Timestamp | null, next_poll_at: Timestamp | null,
/**
 * Polls in the last minute, of the `poll_budget` that the provider allows.
 */
polls_used: number, poll_budget: number, held: number, dead_letters: number, };

/**
 * Changes to an endpoint. `None` leaves a setting as it is. The URL cannot change, because the
 * endpoint's position belongs to it.
 */
export type EndpointEdit = { name: string | null, token: Secret | null, signing_secret: Secret | null, max_message_mb: number | null, };

export type EndpointId = string;

export type EndpointState = "live" | "catching_up" | "retrying" | "needs_attention" | "paused" | "stopped";

/**
 * The kinds of error that a caller can react to.
 */
export type ErrorCode = "invalid" | "not_found" | "conflict" | "held" | "storage" | "key_store" | "provider_away" | "rate_limited" | "token_refused" | "endpoint_gone" | "message_too_large" | "cursor_refused" | "clock_off" | "handler_away" | "route_paused" | "no_signing_key" | "internal";

/**
 * One line of the event log.
 */
export type Event = { key: EventKey,
/**
 * The provider's id.
 */
id: string | null, endpoint_id: EndpointId, endpoint: string, sandbox: boolean, event_type: string | null, occurred_at: Timestamp | null, received_at: Timestamp,
/**
 * Of the body, in bytes.
 */
size: number, signature: Signature, hold: Hold | null, forward: ForwardState,
/**
 * The latest attempt of the forward that `forward` speaks of.
 */
answer: Answer | null,
/**
 * When that forward is tried again, after a failed attempt.
 */
retry_at: Timestamp | null, };

/**
 * Everything about an event but its body.
 */
export type EventDetail = { event: Event, content_type: string | null,
/**
 * As received.
 */
headers: Headers,
/**
 * The time in its signature's headers.
 */
signed_at: Timestamp | null,
/**
 * The provider's clock when it served the event.
 */
provider_time: Timestamp | null,
/**
 * Why it is held, and the way forward.
 */
explanation: Problem | null,
/**
 * Whether it is held and has a body that the user may release.
 */
releasable: boolean,
/**
 * When the user released it in spite of its verdict.
 */
released_at: Timestamp | null,
/**
 * Oldest first.
 */
forwards: Array<Forward>, };

/**
 * Which events to count or list. The default is all.
 */
export type EventFilter = { endpoint: EndpointId | null, held_only: boolean, };

/**
 * Creel's own name for an event. The provider's id may be missing or shared; this never is.
 */
export type EventKey = string;

/**
 * One event's trip along one route.
 */
export type Forward = { id: ForwardId, route_id: RouteId, target: string,
/**
 * `queued`, `ok`, `dead` or `skipped`.
 */
state: ForwardState, skip: Skip | null,
/**
 * False once a replay has made a newer forward on the same route.
 */
latest: boolean, queued_at: Timestamp, retry_at: Timestamp | null,
/**
 * Oldest first.
 */
attempts: Array<Attempt>, };

export type ForwardId = string;

/**
 * How an event has fared: the first of these that holds for any route's latest forward.
 */
export type ForwardState = "dead" | "held" | "queued" | "skipped" | "ok" | "none";

/**
 * A secret on its way to the clipboard.
 */
export type HandlerSecret = {
/**
 * Whose secret it is, unless it is the route's own.
 */
endpoint: string | null, secret: string, };

/**
 * Names and values, in order and with repeats.
 */
export type Headers = Array<[string, string]>;

/**
 * Why an event is stored but not forwarded.
 */
export type Hold = "missing_signature" | "wrong_signature" | "stale_signature" | "provider_error" | "unreadable" | "superseded";

/**
 * Where the key that seals the secrets lives.
 */
export type KeyStore = "keychain" | "file";

export type Outcome = "ok" | "failed" | "starting";

/**
 * The state of everything, from one snapshot of the database.
 */
export type Overview = { endpoints: Array<Endpoint>, routes: Array<Route>, events: number, stored_bytes: number,
/**
 * `None` until the first secret is saved.
 */
key_store: KeyStore | null, };

/**
 * The credentials found in text that the user pasted, for filling in a form.
 */
export type Pasted = { url: string | null, token: string | null, signing_secret: string | null, };

/**
 * An error that lasts, such as a refused token.
 */
export type Problem = { since: Timestamp, code: ErrorCode, message: string, next_step: string, };

/**
 * A protocol that Creel can take events from.
 */
export type ProviderKind = "hookbase";

/**
 * What came of judging an endpoint's events again under a new secret.
 */
export type Rejudged = { released: number, still_held: number, };

/**
 * A route as it stands at the moment of asking.
 */
export type Route = { id: RouteId, settings: RouteSettings,
/**
 * False for a route of `creel listen -f`, which is listed while that runs or has work left.
 */
saved: boolean, has_own_secret: boolean, state: RouteState,
/**
 * Why it waits, or paused itself.
 */
problem: Problem | null,
/**
 * Set while requests go out with a signature that has expired, for want of a key.
 */
warning: Problem | null, queued: number,
/**
 * When the event that has waited longest joined the queue.
 */
oldest_queued_at: Timestamp | null,
/**
 * Events that the handler accepted.
 */
forwarded: number, dead_letters: number, };

/**
 * A route as the user writes it. Its headers and secret are sealed when it is saved.
 */
export type RouteDraft = { settings: RouteSettings,
/**
 * Added to every request, in place of the event's own headers of the same names.
 */
headers: Headers, secret: RouteSecret, };

export type RouteId = string;

/**
 * The secret that signs a route's requests.
 */
export type RouteSecret = "endpoint" | { "own": Secret } | "unchanged";

/**
 * Which events go to which target, and how.
 */
export type RouteSettings = {
/**
 * `3000`, `localhost:3000/hook` or a URL. The engine gives it back as a full URL.
 */
target: string,
/**
 * `None` is every endpoint but the sandbox.
 */
endpoints: Array<EndpointId> | null,
/**
 * Types, where `*` stands for any text. Empty means all.
 */
event_types: Array<string>,
/**
 * Accepts any TLS certificate from the handler.
 */
skip_verify: boolean,
/**
 * Allows a target that is not on this computer.
 */
allow_remote: boolean,
/**
 * `None` waits for ever, for a handler that sits at a breakpoint.
 */
timeout_ms: number | null, max_attempts: number, concurrency: number,
/**
 * Events that happened longer ago than this when their turn comes are skipped.
 */
max_age_ms: number | null, };

export type RouteState = "up_to_date" | "sending" | "waiting" | "paused" | "stopped";

/**
 * Whether this window serves the sandbox.
 */
export type SandboxStatus = { "state": "off" } | { "state": "serving", traffic: boolean, publish_url: string, } | { "state": "failed", error: CreelError, };

/**
 * A token or a key. It cannot be printed or serialised by accident.
 */
export type Secret = string;

/**
 * Where a page of events begins. Pages come newest first, whichever way they were sought.
 */
export type Seek = "newest" | { "before": EventKey } | { "after": EventKey };

/**
 * The verdict on an event's signature, as of its arrival.
 */
export type Signature = "valid" | "invalid" | "stale" | "unsigned" | "unchecked";

/**
 * Why a forward was skipped.
 */
export type Skip = "cleared" | "too_old" | "route_removed" | "held";

/**
 * A moment on the wall clock, to the millisecond. RFC 3339 in UTC when written out.
 */
export type Timestamp = string;

export const CHANGE_EVENT: string = "change";

export const ACKNOWLEDGEMENT_WARNING: string = "Polling acknowledges messages. If another consumer, such as your production service, polls this endpoint, Creel takes messages away from it. Give Creel an endpoint of its own.";

export const DEFAULT_ROUTE: RouteSettings = {"target":"","endpoints":null,"event_types":[],"skip_verify":false,"allow_remote":false,"timeout_ms":30000,"max_attempts":3,"concurrency":1,"max_age_ms":null};
