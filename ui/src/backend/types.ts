// Generated from the Rust types. To rewrite it: UPDATE_TYPES=1 cargo test --workspace --bin creel-desktop

export type Commands = {
  desktop: { args: [], reply: Desktop },
  set_start_at_login: { args: [{ on: boolean }], reply: null },
  take_clicked: { args: [], reply: Clicked | null },
  choose_path: { args: [{ kind: PathKind, title: string, near: TypedPath }], reply: string | null },
  quit: { args: [], reply: null },
  doctor: { args: [], reply: DoctorReport },
  overview: { args: [], reply: Overview },
  job_progress: { args: [{ name: string }], reply: number | null },
  stop_job: { args: [{ name: string }], reply: null },
  read_paste: { args: [{ text: string }], reply: Pasted },
  token_warning: { args: [{ provider: ProviderKind, token: Secret }], reply: string | null },
  list_hooks: { args: [{ provider: ProviderKind, place: string, token: Secret }], reply: Array<Hook> },
  list_choices: { args: [{ credentials: Credentials }], reply: Array<Choice> },
  list_endpoint_choices: { args: [{ id: EndpointId }], reply: Array<Choice> },
  add_endpoint: { args: [{ name: string, credentials: Credentials }], reply: Endpoint },
  add_endpoint_with_route: { args: [{ name: string, credentials: Credentials, route: RouteDraft }], reply: Endpoint },
  add_local_endpoint: { args: [{ name: string, credentials: Credentials, settings: LocalEdit, route: RouteDraft | null }], reply: Endpoint },
  add_new_mailbox: { args: [{ name: string, credentials: Credentials, settings: LocalEdit, route: RouteDraft | null }], reply: Endpoint },
  public_url: { args: [{ id: EndpointId }], reply: string },
  edit_local_endpoint: { args: [{ id: EndpointId, edit: LocalEdit }], reply: Rejudged },
  edit_endpoint: { args: [{ id: EndpointId, url: string | null, edit: EndpointEdit }], reply: Rejudged },
  test_connection: { args: [{ credentials: Credentials }], reply: ConnectionReport },
  test_endpoint: { args: [{ id: EndpointId, url: string | null, edit: EndpointEdit }], reply: ConnectionReport },
  pause_endpoint: { args: [{ id: EndpointId }], reply: null },
  resume_endpoint: { args: [{ id: EndpointId }], reply: null },
  poll_now: { args: [{ id: EndpointId }], reply: null },
  dismiss_notice: { args: [{ id: EndpointId }], reply: null },
  count_removal: { args: [{ endpoints: Array<EndpointId> }], reply: Removal },
  remove_endpoint: { args: [{ id: EndpointId }], reply: null },
  history: { args: [{ id: EndpointId, period: Period }], reply: History },
  check_backlog: { args: [{ id: EndpointId }], reply: Backlog },
  poll_faster: { args: [{ id: EndpointId, on: boolean }], reply: null },
  rewind_points: { args: [{ id: EndpointId }], reply: Array<RewindPoint> },
  rewind: { args: [{ id: EndpointId, point: RewindPointId }], reply: null },
  endpoint_secret: { args: [{ id: EndpointId }], reply: string | null },
  retire_old_secrets: { args: [{ id: EndpointId }], reply: null },
  schemes: { args: [], reply: Array<SchemeDescriptor> },
  add_scheme: { args: [{ draft: SchemeDraft }], reply: SchemeDescriptor },
  remove_scheme: { args: [{ name: string }], reply: null },
  try_scheme: { args: [{ draft: SchemeDraft, secret: Secret, event: EventKey }], reply: SchemeTrial },
  find_scheme_secrets: { args: [{ text: string }], reply: Array<FoundSecret> },
  plan_project: { args: [{ path: TypedPath, variables: { [key in string]: string } }], reply: ProjectPlan },
  apply_project: { args: [{ path: TypedPath, variables: { [key in string]: string }, shown: string }], reply: null },
  write_project: { args: [{ path: TypedPath, replace: boolean }], reply: WrittenProject },
  find_variables: { args: [{ text: string, names: Array<string> }], reply: { [key in string]: string } },
  add_route: { args: [{ draft: RouteDraft }], reply: Route },
  edit_route: { args: [{ id: RouteId, draft: RouteDraft }], reply: Route },
  route_headers: { args: [{ id: RouteId }], reply: Headers },
  pause_route: { args: [{ id: RouteId }], reply: null },
  resume_route: { args: [{ id: RouteId }], reply: null },
  resume_route_with: { args: [{ id: RouteId, secret: Secret | null, headers: Headers }], reply: null },
  step_route: { args: [{ id: RouteId }], reply: null },
  skip_event: { args: [{ route: RouteId, event: EventKey }], reply: null },
  cancel_request: { args: [{ route: RouteId }], reply: null },
  clear_route: { args: [{ id: RouteId }], reply: number },
  remove_route: { args: [{ id: RouteId }], reply: null },
  handler_secrets: { args: [{ id: RouteId }], reply: Array<HandlerSecret> },
  events: { args: [{ filter: EventFilter, seek: Seek, limit: number }], reply: Array<Event> },
  events_so_far: { args: [{ filter: EventFilter, seek: Seek, limit: number }], reply: Finds },
  count_events: { args: [{ filter: EventFilter }], reply: number },
  count_events_after: { args: [{ filter: EventFilter, key: EventKey }], reply: number },
  histogram: { args: [{ filter: EventFilter, most_bars: number }], reply: Histogram },
  types: { args: [{ query: string }], reply: TypeList },
  type_shape: { args: [{ event_type: string | null, query: string }], reply: TypeShape },
  compare_with_accepted: { args: [{ key: EventKey }], reply: ShapeComparison | null },
  likeness: { args: [{ before: EventKey, after: EventKey, of_headers: boolean }], reply: string | null },
  read_query: { args: [{ text: string }], reply: QueryReading },
  replace_endpoint_in_query: { args: [{ text: string, old: string, name: string | null }], reply: string },
  query_hints: { args: [{ text: string }], reply: Array<QueryHint> },
  complete_query: { args: [{ text: string, cursor: number }], reply: Array<Completion> },
  save_view: { args: [{ name: string, query: string }], reply: View },
  delete_view: { args: [{ id: ViewId }], reply: null },
  event: { args: [{ key: EventKey }], reply: EventDetail },
  event_secret: { args: [{ key: EventKey }], reply: string | null },
  revealed_event: { args: [{ key: EventKey }], reply: EventDetail },
  readable_body: { args: [{ key: EventKey }], reply: ReadableBody | null },
  event_body: { args: [{ key: EventKey }], reply: Body },
  previous_of_type: { args: [{ key: EventKey }], reply: EventKey | null },
  signature_report: { args: [{ key: EventKey }], reply: SignatureReport },
  star_events: { args: [{ keys: Array<EventKey>, starred: boolean }], reply: null },
  replay: { args: [{ key: EventKey }], reply: number },
  release: { args: [{ key: EventKey }], reply: number },
  delete_events: { args: [{ keys: Array<EventKey> }], reply: number },
  count_replay: { args: [{ plan: ReplayPlan }], reply: ReplayCount },
  start_replay: { args: [{ plan: ReplayPlan }], reply: ReplayId },
  replay_progress: { args: [{ id: ReplayId }], reply: ReplayProgress },
  cancel_replay: { args: [{ id: ReplayId }], reply: number },
  replay_forwards: { args: [{ id: ReplayId, after: ForwardId | null, limit: number }], reply: Array<[Event, Forward]> },
  count_changed_answers: { args: [{ id: ReplayId }], reply: AnswerTally },
  changed_answers: { args: [{ id: ReplayId, after: ForwardId | null, limit: number }], reply: Array<[Event, Forward]> },
  compose: { args: [{ composition: Composition, request: RequestEdit }], reply: Composed },
  samples: { args: [], reply: Array<BuiltInSample> },
  common_sample_paths: { args: [{ name: string }], reply: Array<string> },
  preview_sample: { args: [{ choice: SampleChoice }], reply: Array<SampleEvent> },
  send_sample: { args: [{ choice: SampleChoice, endpoint: EndpointId | null, to: Destination }], reply: SentSample },
  check_handler: { args: [{ target: RouteDraft, event: EventKey | null }], reply: CheckReport },
  check_handler_in: { args: [{ target: RouteDraft, scheme: string }], reply: CheckReport },
  curl_command: { args: [{ key: EventKey, target: RouteDraft | null }], reply: string },
  export_events: { args: [{ filter: EventFilter }], reply: Exported },
  save_scenario: { args: [{ filter: EventFilter, folder: TypedPath, redact: boolean }], reply: SavedScenario },
  preview_import: { args: [{ upload: Upload<ImportRequest> }], reply: ImportPreview },
  import_events: { args: [{ upload: Upload<ImportRequest> }], reply: Imported },
  deliveries: { args: [{ filter: DeliveryFilter, before: DeliveryKey | null, limit: number }], reply: Array<Delivery> },
  deliveries_after: { args: [{ filter: DeliveryFilter, after: DeliveryKey, limit: number }], reply: Array<Delivery> },
  delivery_summary: { args: [{ filter: DeliveryFilter }], reply: DeliverySummary },
  delivery: { args: [{ key: DeliveryKey }], reply: DeliveryDetail },
  look_up_delivery: { args: [{ endpoint: EndpointId, id: string }], reply: DeliveryDetail },
  begin_reread: { args: [{ endpoint: EndpointId, since: string, until: string }], reply: Reread },
  reread: { args: [{ step: Reread }], reply: Reread },
  forward_unhandled: { args: [{ filter: DeliveryFilter }], reply: Recovered },
  export_deliveries: { args: [{ filter: DeliveryFilter, format: ReportFormat }], reply: Exported },
  connect_account: { args: [{ url: string | null, key: Secret }], reply: Account },
  disconnect_account: { args: [{ account: AccountId }], reply: null },
  attend: { args: [{ attention: Attention }], reply: null },
  refresh_account: { args: [{ account: AccountId, attention: Attention }], reply: null },
  account_contents: { args: [{ account: AccountId }], reply: AccountContents },
  event_types: { args: [{ account: AccountId }], reply: Array<EventType> },
  subscriptions: { args: [{ account: AccountId, id: string }], reply: Array<Subscription> },
  create_endpoint: { args: [{ endpoint: NewEndpoint }], reply: Created },
  finish_setup: { args: [{ id: SetupId }], reply: Created },
  undo_setup: { args: [{ id: SetupId }], reply: null },
  set_subscriptions: { args: [{ id: EndpointId, event_type_ids: Array<string> }], reply: null },
  set_disabled: { args: [{ id: EndpointId, disabled: boolean }], reply: null },
  delete_at_provider: { args: [{ id: EndpointId }], reply: null },
  rotate_token: { args: [{ id: EndpointId }], reply: null },
  rotate_secret: { args: [{ id: EndpointId }], reply: null },
  send_test_event: { args: [{ id: EndpointId, event_type: string, payload: string | null }], reply: TestEvent },
  dead_letters: { args: [], reply: DeadLetterList },
  run_dead_letter_job: { args: [{ work: DeadLetterJob }], reply: DeadLetterReport },
  provider_payload: { args: [{ account: AccountId, id: string }], reply: string },
  provider_attempts: { args: [{ account: AccountId, id: string }], reply: Array<ProviderAttempt> },
  project_tests: { args: [{ choice: ProjectChoice }], reply: ProjectTests },
  start_tests: { args: [{ source: TestSource, record: boolean, seed: number | null }], reply: null },
  stop_tests: { args: [], reply: null },
  test_status: { args: [], reply: TestStatus },
  test_report: { args: [{ scenario: number }], reply: ScenarioReport | null },
  start_stepping: { args: [{ scenario: number }], reply: null },
  send_next_step: { args: [], reply: null },
  export_test_reports: { args: [], reply: Exported },
  set_notifications: { args: [{ notifications: Notifications }], reply: null },
  snooze: { args: [{ minutes: number | null }], reply: null },
  test_notification: { args: [], reply: boolean },
  mark_read: { args: [], reply: null },
  count_past_retention: { args: [{ retention: Retention }], reply: number },
  set_retention: { args: [{ retention: Retention }], reply: number },
  storage: { args: [], reply: Storage },
  count_deletion: { args: [{ filter: EventFilter }], reply: Deletion },
  delete_matching: { args: [{ filter: EventFilter }], reply: number },
  sandbox_status: { args: [], reply: SandboxStatus },
  start_sandbox: { args: [], reply: null },
  start_sandbox_log: { args: [], reply: null },
  start_sandbox_vendors: { args: [], reply: Endpoint },
  set_sandbox_traffic: { args: [{ on: boolean }], reply: null },
  remove_sandbox: { args: [], reply: null },
};

/**
 * A Hookbase account that Creel has an API key for.
 */
export type Account = { id: AccountId,
/**
 * The name of its organisation, or else of its host.
 */
name: string, url: string, sandbox: boolean,
/**
 * The key was refused. Nothing is read until the account is connected again, or refreshed.
 */
problem: Problem | null,
/**
 * The messages in the provider's DLQ, without those that it keeps there after a requeue.
 */
dead_letters: Dated<number>, };

/**
 * What an account holds, as last read.
 */
export type AccountContents = { applications: Dated<Array<Application>>, endpoints: Dated<Array<AccountEndpoint>>, };

/**
 * An endpoint at the provider, pulled or not.
 */
export type AccountEndpoint = { account: AccountId,
/**
 * The provider's id.
 */
id: string, application_id: string, application: string | null,
/**
 * `http`, `polling`, `sqs` and so on: an open set.
 */
kind: string,
/**
 * Its description, or else its address. The provider has no names for endpoints.
 */
label: string, disabled: boolean, disabled_reason: string | null,
/**
 * The provider has stopped delivering to it for now, after failures.
 */
circuit_open: boolean, subscriptions: number | null,
/**
 * An estimate, from its pending messages.
 */
backlog: Dated<Backlog>,
/**
 * `None` when it is not among the ten that the provider counts for.
 */
dead_letters: number | null,
/**
 * The endpoint that Creel pulls it as. Without one, it is read-only.
 */
pulled_as: EndpointId | null, };

export type AccountId = string;

/**
 * What to check in a handler that refused a valid signature.
 */
export type Advice = { signer: Signer, message: string, next_step: string, };

/**
 * A summary of an attempt.
 */
export type Answer = {
/**
 * `None` when the handler gave no answer.
 */
status: number | null, duration_ms: number, };

/**
 * How a handler's answer differs from its previous answer to the same event.
 */
export type AnswerChange = { before: AttemptId, after: AttemptId,
/**
 * `None` if there was no answer.
 */
status_before: number | null, status_after: number | null,
/**
 * Between the two bodies. `expected` is the earlier one.
 */
differences: Array<Difference>, };

/**
 * How many of a replay's answers had an earlier answer to compare with, and how many of those
 * changed.
 */
export type AnswerTally = { compared: number, changed: number, };

/**
 * Who answered the sender of a request, and why.
 */
export type AnsweredBy = "handler" | "settings" | "handshake" | "held" | "repeat" | "no_route" | "handler_away" | "route_paused" | "backlog" | "cancelled" | "handler_failed" | "nobody";

export type Application = { id: string, name: string, disabled: boolean, };

/**
 * One request to a handler, and its result.
 */
export type Attempt = { id: AttemptId,
/**
 * The route's target at the time.
 */
url: string, method: string,
/**
 * The URL of the request, which has the event's path and query if the route keeps them.
 */
request_url: string, started_at: Timestamp, duration_ms: number, outcome: Outcome,
/**
 * The headers as sent. The values of a route's own headers are hidden if they look like
 * credentials.
 */
request_headers: Headers,
/**
 * `None` when no answer came.
 */
status: number | null,
/**
 * Why the answer is missing or incomplete.
 */
error: string | null, response_headers: Headers,
/**
 * The reply's first 64 KB, as text. It is decompressed and converted to UTF-8 if need be.
 */
response_body: string, response_truncated: boolean, };

export type AttemptId = string;

/**
 * What the user has open, and so what may be read in the background.
 */
export type Attention = "elsewhere" | "endpoints" | "dead_letters";

/**
 * What was waiting at the provider at one moment, according to a backlog check or the account.
 */
export type Backlog = { at: Timestamp, source: BacklogSource, waiting: number, waiting_is_lower_bound: boolean,
/**
 * The age of the oldest message at that moment.
 */
lag_seconds: number | null, lag_is_lower_bound: boolean, };

export type BacklogSource = "check" | "account";

export type BadLine = { file: string,
/**
 * The first line is 1.
 */
line: number,
/**
 * A sentence or two, such as "It has no body."
 */
message: string, };

export type Bar = { events: number,
/**
 * How many of those are held or dead letters.
 */
troubled: number, };

export type Base = { "edit": { original: EventKey, same_id: boolean, } } | { "new": { endpoint: EndpointId | null, } };

/**
 * An event's body.
 */
export type Body = ArrayBuffer;

/**
 * A built-in event, or a story of several that share their ids. `VENDOR:NAME` names it.
 */
export type BuiltInSample = {
/**
 * In lower case, such as `github`.
 */
vendor: string,
/**
 * Such as `GitHub`.
 */
vendor_title: string, name: string,
/**
 * More than 1 for a story.
 */
events: number, description: string, scheme: Scheme, };

/**
 * Work on many events that is under way in this process.
 */
export type BulkWork = {
/**
 * Such as "Clearing the queue".
 */
doing: string,
/**
 * How much of it is done. `None` where the whole is not known.
 */
percent: number | null, };

/**
 * Why a signature failed, or could have.
 */
export type Cause = "missing_header" | "other_secret" | "rotated" | "wrong_kind_of_key" | "this_event_alone" | "url" | "clock" | "old_signature" | "unknown";

/**
 * Why a request may not pass the handler's verifier, whatever secret Creel has.
 */
export type Caveat = "unverified" | "only_vendor_signs" | "time_in_body";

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
forwards: boolean,
/**
 * Accounts, or what has been read from them.
 */
accounts: boolean,
/**
 * Rows of a delivery log were added or have changed.
 */
deliveries: boolean, };

export type ChangeKind = "appeared" | "vanished" | "changed_kind";

/**
 * The shortest run that was found to fail.
 */
export type ChaosFailure = {
/**
 * Such as "`invoice.paid` sent twice: credit is 10, expected 5."
 */
message: string, seed: number,
/**
 * A command for the user's shell that repeats the test.
 */
command: string,
/**
 * The requests of one step were sent at once.
 */
steps: Array<Array<SentRequest>>,
/**
 * The same events, once each and in order.
 */
orderly: Array<SentRequest>,
/**
 * Between the state after `orderly` and the state after `steps`.
 */
differences: Array<Difference>,
/**
 * How many requests the run had before it was shrunk.
 */
shrunk_from: number, };

export type CheckReport = { target: string,
/**
 * `None` if there was no event, and a small sample was sent instead.
 */
event: EventKey | null,
/**
 * What was sent, for a sentence: "cr_12 (order.paid)" or "a small sample".
 */
sent: string, passed: boolean,
/**
 * The result in a sentence.
 */
summary: string,
/**
 * In the order sent. If the handler refuses the correct request, that is the only one.
 */
probes: Array<ProbeResult>, };

export type CheckedRequest = {
/**
 * How the answer is not the expected one. `None` if it passed.
 */
mismatch: string | null,
/**
 * Between the expected body and the answer's.
 */
differences: Array<Difference>,
/**
 * Its answer was recorded in place of the expected one.
 */
is_updated: boolean,
/**
 * Its place in the scenario. The first is 0.
 */
index: number, id: string, event_type: string | null,
/**
 * It was sent again because it had got no 2xx.
 */
is_retry: boolean,
/**
 * `None` if there was no answer.
 */
status: number | null,
/**
 * Why there was no complete answer.
 */
fault: string | null,
/**
 * The start of the answer's body.
 */
reply: string, duration_ms: number, };

/**
 * What `creel doctor` found. It holds no secret, no event and no user's name, and of a URL only
 * the host.
 */
export type Checkup = { version: string, platform: string, results: Array<CheckupResult>, };

export type CheckupResult = { subject: string, grade: Grade, message: string, next_step: string | null, };

/**
 * A source or a connected account that the user can pick.
 */
export type Choice = { id: string, name: string | null, };

/**
 * What a clicked notification is about.
 */
export type Clicked = { "event": EventKey } | "events" | "endpoints" | "dead_letters";

/**
 * Text to put in place of a query's UTF-16 units from `start` to `end`.
 */
export type Completion = { start: number, end: number, text: string, hint: string | null,
/**
 * False for a key or a path, which still lacks its value.
 */
is_whole_term: boolean, };

export type Composed = { event: EventKey, replay: ReplayId,
/**
 * Whether Creel signs it. If not, `caveat` says why, or else Creel has no secret.
 */
signed: boolean,
/**
 * Why the handler's verifier may refuse it.
 */
caveat: Caveat | null,
/**
 * A new id was asked for, but the id is in the body, so it stayed the same.
 */
kept_id: boolean,
/**
 * An id, a timestamp or a signature was among the headers, and Creel has put in its own.
 */
replaced_headers: boolean, };

/**
 * An event to make and send.
 */
export type Composition = { base: Base, event_type: string | null,
/**
 * These include `content-type`. Signature headers are added when it is sent. A value that is
 * [`HIDDEN`](crate::HIDDEN) stands for the original's.
 */
headers: Headers,
/**
 * `None` keeps the original's bytes.
 */
body: string | null, to: Destination, };

/**
 * What a poll that acknowledges nothing found.
 */
export type ConnectionReport = {
/**
 * The verdict on the oldest waiting message. With none waiting, the secret is untested.
 */
signature: Signature | null, clock_warning: Problem | null, };

/**
 * What the user has not agreed to yet.
 */
export type Consent = {
/**
 * One for each command, host or address. Text from the file is quoted, with its control
 * characters written as escapes.
 */
sentences: Array<string>,
/**
 * It changes whenever the file's path or one of the sentences does.
 */
fingerprint: string, };

export type Created = { endpoint: Endpoint,
/**
 * A sentence for each thing that the new endpoint should have had, and does not.
 */
left_out: Array<string>, };

/**
 * What Creel needs to poll an endpoint.
 */
export type Credentials = { provider: ProviderKind,
/**
 * If this is empty, the provider's default URL is used.
 */
url: string,
/**
 * Empty for a local endpoint.
 */
token: Secret,
/**
 * A `whsec_` secret or a `whpk_` public key. Without one, events are `unchecked`. Where the
 * provider does not sign, it is what Creel signs with, and Creel makes one if there is none.
 */
signing_secret: Secret | null, options?: ProviderOptions, };

/**
 * What went wrong and what to do about it, in whole sentences that hold no secret.
 */
export type CreelError = { code: ErrorCode, message: string, next_step: string, };

/**
 * A value read from an account, with its age and the reason why there is no newer one.
 */
export type Dated<T> = {
/**
 * `None` until it has been read.
 */
value: T | null, read_at: Timestamp | null,
/**
 * With the code `forbidden`, the API key or the plan does not allow this one feature.
 */
problem: Problem | null, };

/**
 * A forward whose attempts all failed.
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

export type DeadLetterAction = "retry" | "discard";

export type DeadLetterCounts = {
/**
 * Forwards whose attempts all failed.
 */
local: number,
/**
 * Messages in a DLQ, and failed deliveries.
 */
at_provider: number,
/**
 * A DLQ or a delivery log has not been read to its end, so the provider may have more.
 */
is_partial: boolean, };

/**
 * Names a dead letter of any kind. As text it is `forward_1`, `delivery_2` or `account_3/ID`.
 */
export type DeadLetterId = string;

/**
 * What to do with which dead letters. The order of the ids does not matter.
 */
export type DeadLetterJob = { action: DeadLetterAction, ids: Array<DeadLetterId>,
/**
 * Also requeues the messages whose earlier requeue got no answer.
 */
repeat_unknown: boolean,
/**
 * Also requeues the messages that Creel has already received.
 */
include_received: boolean, };

export type DeadLetterList = {
/**
 * Newest first. Messages that were requeued in the last day are listed, but not counted.
 */
letters: Array<ListedDeadLetter>, counts: DeadLetterCounts,
/**
 * One for each account.
 */
readings: Array<DlqReading>, };

/**
 * What a [`DeadLetterJob`] did.
 */
export type DeadLetterReport = {
/**
 * Counts each id of the job once.
 */
tally: Tally,
/**
 * Of the untouched ones, the failed deliveries that no route takes.
 */
without_route: number,
/**
 * Of the untouched ones, the failed deliveries whose payload is unreadable or deleted.
 */
without_payload: number,
/**
 * One line without a full stop, such as "Requeued 100 of 230 dead letters".
 */
summary: string,
/**
 * Sentences that say what happened to the ones that are not done.
 */
details: Array<string>,
/**
 * The messages of a retry in their new state, oldest first.
 */
messages: Array<ProviderDeadLetter>,
/**
 * The routes on which it queued something.
 */
routes: Array<RouteId>,
/**
 * Those of `routes` that send nothing at the moment, for example because they are paused.
 */
waiting_routes: Array<Route>,
/**
 * The paused endpoints to which it requeued something.
 */
paused_endpoints: Array<Endpoint>, };

export type DeadLetterSource = { "forward": DeadLetter } | { "delivery": Delivery } | { "message": ProviderDeadLetter };

export type Deletion = { events: number,
/**
 * These also match, but are protected from deletion.
 */
protected: number, };

/**
 * Creel's copy of one row of a delivery log.
 */
export type Delivery = { key: DeliveryKey, endpoint_id: EndpointId, endpoint: string, id: string, object: string | null, merchant_id: string | null, webhook_id: string | null, event_type: string | null,
/**
 * As the provider wrote it.
 */
created_at: string | null,
/**
 * When Creel last read it. The state of a pending delivery is only as current as this.
 */
read_at: Timestamp,
/**
 * When Creel found that the provider no longer has it.
 */
gone_at: Timestamp | null, standing: Standing,
/**
 * It holds the payload. `None` once it has been deleted here.
 */
event: Event | null,
/**
 * `pending`, `delivered` or `failed`, by the provider's docs.
 */
status: string | null, attempts: number | null, last_attempt_at: string | null, next_retry_at: string | null, };

export type DeliveryChange = { seen_at: Timestamp,
/**
 * `pending`, `delivered` or `failed`, by the provider's docs.
 */
status: string | null, attempts: number | null, last_attempt_at: string | null, next_retry_at: string | null, };

export type DeliveryDetail = { delivery: Delivery,
/**
 * Each state that Creel has seen it in, oldest first.
 */
history: Array<DeliveryChange>, };

/**
 * Which deliveries to list, count, send or export. The default is all.
 */
export type DeliveryFilter = { endpoint?: EndpointId | null,
/**
 * A type, where `*` stands for any text.
 */
event_type?: string | null, webhook?: string | null, status?: DeliveryStatus | null, standing?: Standing | null,
/**
 * By `created_at`, from this moment on.
 */
since?: Timestamp | null,
/**
 * By `created_at`, up to but without this moment.
 */
until?: Timestamp | null,
/**
 * Selects the dead letters, or all others. A delivery is dead if it was never handled, is not
 * queued, is not a local dead letter and has not been discarded.
 */
dead?: boolean | null,
/**
 * The provider's id.
 */
id?: string | null, keys?: Array<DeliveryKey> | null, };

export type DeliveryKey = string;

export type DeliveryStatus = "pending" | "delivered" | "failed";

/**
 * Counts over the deliveries that a filter picks.
 */
export type DeliverySummary = { total: number, delivered: number, pending: number, handled_here: number, never_handled: number, unknown: number,
/**
 * Most failures first.
 */
by_webhook: Array<Share>, by_type: Array<Share>,
/**
 * Set if deliveries that would be counted have been deleted here.
 */
partial_note: string | null, };

export type Desktop = {
/**
 * With a tray, Creel keeps polling when its window is closed.
 */
tray: boolean,
/**
 * `None` when the platform will not say.
 */
starts_at_login: boolean | null, };

export type Destination = "routes" | { "route": RouteId } | { "target": RouteDraft };

/**
 * A value that is not what it should be.
 */
export type Difference = {
/**
 * Such as `customers.0.credit` or `line 3`. It is empty for the whole text.
 */
path: string,
/**
 * `None` on the side that has nothing there.
 */
expected: string | null, actual: string | null, };

/**
 * How current Creel's copy of one account's DLQ is.
 */
export type DlqReading = { account: AccountId,
/**
 * `None` until it has been read to its end.
 */
read_at: Timestamp | null, problem: Problem | null, };

export type DoctorReport = { checkup: Checkup,
/**
 * The same, to paste in a bug report.
 */
text: string, };

/**
 * How a signature is written in its header.
 */
export type Encoding = "hex" | "base64";

/**
 * One place that events come from, with its current state. `None` means unknown.
 */
export type Endpoint = { id: EndpointId, name: string, provider: ProviderKind,
/**
 * Whether polling takes messages off a queue that others may share.
 */
acknowledges: boolean, url: string, options: ProviderOptions,
/**
 * Events from before this moment are stored, but cause no forwards and no notifications.
 */
history_before: Timestamp | null,
/**
 * False when its credentials come from the environment: only such a run can poll it.
 */
saved: boolean, sandbox: boolean,
/**
 * Whether it has a general secret. See also `secret_schemes`.
 */
has_signing_secret: boolean,
/**
 * Secrets that a rotation has replaced. Forwards carry their signatures too.
 */
old_secrets: number,
/**
 * The schemes that have a secret of their own. Only for a local endpoint or a mailbox.
 */
secret_schemes: Array<Scheme>,
/**
 * Set for a local endpoint or a mailbox.
 */
reception: Reception | null, max_message_mb: number,
/**
 * The same endpoint, as a connected account last listed it.
 */
remote: AccountEndpoint | null, state: EndpointState,
/**
 * Why it is retrying or needs attention.
 */
problem: Problem | null,
/**
 * Something that happened, such as a gap or a refused request. It stays until it is dismissed.
 */
notice: Problem | null,
/**
 * Its latest request was refused, as `notice` explains. Only for a local endpoint.
 */
refusing: boolean,
/**
 * Set while the provider refuses a part of its events, such as one connected account's.
 */
left_out: Problem | null,
/**
 * Why its latest event is held, if it is.
 */
holding: Problem | null,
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
 * The latest check or estimate, for when the pages say nothing or give only a lower bound.
 */
backlog: Backlog | null,
/**
 * It is reading old messages again, which says nothing of lag or of what is waiting.
 */
rewinding: boolean,
/**
 * Until when it is polled every second.
 */
fast_until: Timestamp | null,
/**
 * When the latest poll ended, with or without success.
 */
last_poll_at: Timestamp | null,
/**
 * When a poll last gave a valid page.
 */
last_page_at: Timestamp | null, last_ack_at: Timestamp | null, next_poll_at: Timestamp | null,
/**
 * Set while the provider's `Retry-After` or the rate limit forbids a poll, even on request.
 */
no_poll_before: Timestamp | null,
/**
 * Requests in the last `poll_window_seconds`, of the `poll_budget` that is allowed.
 */
polls_used: number, poll_budget: number, poll_window_seconds: number, held: number,
/**
 * The number of local dead letters.
 */
dead_letters: number,
/**
 * Set for a delivery log.
 */
log: LogFigures | null, };

/**
 * Changes to an endpoint. `None` leaves a setting as it is.
 * [`Engine::move_endpoint`](crate::Engine::move_endpoint) changes its URL too.
 */
export type EndpointEdit = { name: string | null, token: Secret | null, signing_secret: Secret | null, max_message_mb: number | null,
/**
 * The rest are those of [`ProviderOptions`]. Empty text clears one.
 */
auth_header?: string | null, event_type?: string | null, webhook?: string | null, monthly_budget?: number | null, source?: string | null, app_id?: string | null, accounts?: Array<string> | null, thin_events?: boolean | null, };

export type EndpointId = string;

export type EndpointState = "live" | "catching_up" | "retrying" | "needs_attention" | "paused" | "stopped";

/**
 * The kinds of error that a caller can react to.
 */
export type ErrorCode = "invalid" | "not_found" | "conflict" | "held" | "wrong_secret" | "storage" | "damaged" | "key_store" | "provider_away" | "rate_limited" | "token_refused" | "locked_out" | "endpoint_gone" | "message_too_large" | "cursor_refused" | "gap" | "port_taken" | "clock_off" | "handler_away" | "route_paused" | "no_signing_key" | "handler_failed" | "takes_nothing" | "too_old" | "request_refused" | "forwarding_loop" | "no_account" | "key_refused" | "forbidden" | "refused" | "version_changed" | "rewound" | "outcome_unknown" | "command_failed" | "internal";

/**
 * One line of the event log.
 */
export type Event = { key: EventKey,
/**
 * The provider's id.
 */
id: string | null,
/**
 * The endpoint whose routes and secret it uses. An imported event uses the endpoint of the
 * same name, or else the only endpoint.
 */
endpoint_id: EndpointId | null, endpoint: string, sandbox: boolean, origin: Origin,
/**
 * It was sent to a local endpoint or a mailbox. Its `origin` is then `Pulled`, as for any event
 * that arrived.
 */
posted: boolean,
/**
 * It was sent to a mailbox, which received it at `occurred_at`.
 */
mailed: boolean, stream: Stream,
/**
 * These three are as the request came, and `None` if the event's source does not say.
 */
method: string | null, path: string | null,
/**
 * Without the `?`. It may hold a credential.
 */
query: string | null,
/**
 * It may be from a stranger, so it is sent as it came until it is verified or released.
 */
unverified: boolean, starred: boolean, event_type: string | null,
/**
 * The main id in its body.
 */
summary: string | null, occurred_at: Timestamp | null, received_at: Timestamp,
/**
 * The size of the body, in bytes.
 */
size: number, signature: Signature,
/**
 * How it is verified, and signed for a handler.
 */
scheme: Scheme, hold: Hold | null,
/**
 * It is older than its endpoint, or a rewind restored it, so it was not routed when it
 * arrived.
 */
history: boolean, forward: ForwardState,
/**
 * The latest attempt of the forward that decides `forward`.
 */
answer: Answer | null,
/**
 * The target at which it became a dead letter, if it went to several.
 */
dead_target: string | null,
/**
 * When that forward is tried again, after a failed attempt.
 */
retry_at: Timestamp | null, };

/**
 * Everything about an event except its body.
 */
export type EventDetail = { event: Event, content_type: string | null,
/**
 * As received.
 */
headers: Headers,
/**
 * The version of its vendor's API that gave the body its shape, if the event says.
 */
api_version: string | null,
/**
 * The time in its signature's headers.
 */
signed_at: Timestamp | null,
/**
 * The provider's clock when it served the event.
 */
provider_time: Timestamp | null,
/**
 * Why it is held, and what to do next.
 */
explanation: Problem | null,
/**
 * Whether it is held or unverified, and has a body that the user may release.
 */
releasable: boolean,
/**
 * When the user released it although it had failed its check.
 */
released_at: Timestamp | null,
/**
 * The event that it is an edit of, and the edits of it.
 */
original: EventKey | null, edits: Array<EventKey>,
/**
 * Oldest first.
 */
forwards: Array<Forward>, scheme: SchemeDescriptor,
/**
 * Whether it came with the signature header of `scheme`, which is otherwise only a default.
 */
came_signed: boolean,
/**
 * Why the handler's verifier may refuse it when it is sent again.
 */
caveat: Caveat | null,
/**
 * The URL that its sender used, if it came to a local endpoint or a mailbox.
 */
public_url: string | null, sender_answer: SenderAnswer | null,
/**
 * Whether [`Self::masked`] has hidden anything.
 */
is_masked: boolean, };

/**
 * Which events to count or list. The default is all.
 */
export type EventFilter = {
/**
 * In the language of `docs/search.md`.
 */
query: string, endpoint?: EndpointId | null,
/**
 * Only these events.
 */
keys?: Array<EventKey> | null, };

/**
 * Creel's own name for an event. Unlike the provider's id, it is always present and unique.
 */
export type EventKey = string;

export type EventSource = { "types": { application_id: string, event_type_ids: Array<string>, } } | { "copy_of": string };

export type EventType = { id: string, name: string, description: string | null, category: string | null,
/**
 * JSON text.
 */
example: string | null, };

export type Exported = { path: string, rows: number,
/**
 * Says what the file leaves out.
 */
note: string | null, };

/**
 * How a field differs between two groups of events.
 */
export type FieldDifference = { path: string, change: ChangeKind,
/**
 * Empty on the side that lacks the field.
 */
kinds_before: Array<ValueKind>, kinds_after: Array<ValueKind>,
/**
 * Goes on from the path, as in "changed from number to string".
 */
description: string, };

export type Finding = { cause: Cause, message: string, next_step: string, };

/**
 * What a search has found so far.
 */
export type Finds = {
/**
 * Newest first.
 */
events: Array<Event>,
/**
 * Where to continue, if the search stopped before it filled the page or reached the end.
 */
go_on: Seek | null, };

/**
 * The delivery of one event on one route.
 */
export type Forward = { id: ForwardId, route_id: RouteId,
/**
 * Where it goes while it is queued, and afterwards where its last attempt went.
 */
target: string,
/**
 * `queued`, `ok`, `dead` or `skipped`.
 */
state: ForwardState, skip: Skip | null,
/**
 * False once a replay has made a newer forward on the same route.
 */
latest: boolean, queued_at: Timestamp, retry_at: Timestamp | null,
/**
 * The new id that a replay sends it with.
 */
sent_as: string | null,
/**
 * Set when the handler's last answer to a correctly signed request was 400, 401 or 403.
 */
advice: Advice | null,
/**
 * Set in place of `advice` when Creel could not make the signature that the handler may check.
 */
not_signed: CreelError | null,
/**
 * Set when it is over, and its last answer differs from the handler's previous one.
 */
change: AnswerChange | null,
/**
 * Oldest first.
 */
attempts: Array<Attempt>, };

export type ForwardId = string;

/**
 * The forwarding state of an event: the first of these that is true of any route's latest
 * forward.
 */
export type ForwardState = "dead" | "held" | "queued" | "skipped" | "ok" | "none";

/**
 * A secret in pasted text, for a form to offer to the user.
 */
export type FoundSecret = { scheme: Scheme,
/**
 * The name that it has in the text.
 */
variable: string, secret: string, };

export type Grade = "pass" | "warn" | "fail";

/**
 * How a handler did in a route's latest attempts, 200 at most.
 */
export type HandlerFigures = { attempts: number, succeeded: number,
/**
 * The times count only the attempts that got an answer.
 */
median_ms: number | null, p95_ms: number | null, };

/**
 * A secret on its way to the clipboard.
 */
export type HandlerSecret = {
/**
 * Whose secret it is, unless it is the route's own.
 */
endpoint: string | null, secret: string, };

/**
 * The hash of an HMAC.
 */
export type Hash = "sha1" | "sha256" | "sha512";

/**
 * Names and values, in order and with repeats.
 */
export type Headers = Array<[string, string]>;

/**
 * When the events that a filter picks happened, in equal steps, oldest first.
 */
export type Histogram = { total: number, start: Timestamp, step_ms: number,
/**
 * Empty when nothing matches.
 */
bars: Array<Bar>, };

/**
 * An endpoint's history in equal steps, oldest first. The last step is not complete yet.
 */
export type History = { start: Timestamp, step_seconds: number,
/**
 * `None` where Creel was not running.
 */
steps: Array<Sample | null>, };

/**
 * Why an event is stored but not forwarded.
 */
export type Hold = "missing_signature" | "wrong_signature" | "stale_signature" | "no_secret" | "provider_error" | "unreadable" | "superseded";

/**
 * A webhook of a GitHub repository or organisation.
 */
export type Hook = {
/**
 * The URL to use for an endpoint that reads this hook.
 */
url: string,
/**
 * The host that GitHub delivers to.
 */
target: string | null, events: Array<string>,
/**
 * An inactive one has no new deliveries.
 */
active: boolean, };

/**
 * A kind of file that an import reads.
 */
export type ImportForm = "export" | "har" | "curl" | "ngrok" | "webhook-site" | "payload" | "array" | "lines";

/**
 * What the user says about the files of an import. Creel works out the rest.
 */
export type ImportOptions = { form: ImportForm | null,
/**
 * The name of the scheme for events that do not show theirs.
 */
scheme: string | null,
/**
 * The type for events that do not show theirs.
 */
event_type: string | null, };

/**
 * What an import would find. Fields that [`Imported`] also has mean the same.
 */
export type ImportPreview = {
/**
 * These include the events that are here already.
 */
events: number,
/**
 * Only the start was read, so the figures are too low.
 */
has_more: boolean,
/**
 * A note says what Creel has assumed, and an option would change that.
 */
has_guess: boolean, files: number, skipped: number, bad: number, bad_lines: Array<BadLine>, notes: Array<string>, warning: string | null, };

/**
 * A drop gives the window paths, and a paste or its file picker gives it bytes to upload.
 */
export type ImportRequest = { paths: Array<string>, options: ImportOptions, };

export type Imported = { added: number,
/**
 * How many of the added events are held.
 */
held: number, already_here: number, bad: number,
/**
 * The first 100 of them.
 */
bad_lines: Array<BadLine>,
/**
 * The origins of those added. An edited or composed event keeps its own.
 */
origins: Array<Origin>,
/**
 * The first 20 names of fields that an export does not have.
 */
ignored_fields: Array<string>,
/**
 * A warning, if fields were ignored.
 */
warning: string | null,
/**
 * How many files and scenarios were read.
 */
files: number,
/**
 * How many entries are not webhooks, such as a page's GETs.
 */
skipped: number,
/**
 * Sentences that say how the files were read, and what was assumed.
 */
notes: Array<string>, };

/**
 * Where the key that seals the secrets lives.
 */
export type KeyStore = "keychain" | "file";

export type LastAttempt = { event: EventKey, event_type: string | null, at: Timestamp, accepted: boolean,
/**
 * A sentence, such as "localhost:3000 answered 500: No such customer."
 */
answer: string, };

export type ListedDeadLetter = { id: DeadLetterId, dead_since: Timestamp | null,
/**
 * False for a message that has been requeued.
 */
is_dead: boolean, source: DeadLetterSource, };

/**
 * Changes to a local endpoint or a mailbox.
 */
export type LocalEdit = {
/**
 * `None` leaves the settings as they are.
 */
reception: Reception | null, secrets: Array<SchemeSecret>, };

/**
 * What an endpoint's card says of its delivery log, within the endpoint's filters.
 */
export type LogFigures = {
/**
 * `None` until the first sync is complete.
 */
pending: number | null, oldest_pending_at: Timestamp | null,
/**
 * When `pending` was counted.
 */
as_of: Timestamp | null,
/**
 * Failed deliveries that are among the dead letters.
 */
dead_letters: number,
/**
 * Set until the log has been read to its end once.
 */
first_sync: SyncProgress | null,
/**
 * Set while it covers several webhooks, so that a handler sees an event once for each.
 */
repeats_warning: string | null, };

export type MailboxFacts = {
/**
 * What the user must know before Creel makes a mailbox there. `None` if it cannot make one.
 */
warning_before_making: string | null,
/**
 * Whether its public URL contains the token.
 */
is_url_secret: boolean, };

/**
 * The state of one of the provider's dead letters.
 */
export type MessageState = "dead" | "already_received" | "requeue_unknown" | "probably_requeued" | "requeued";

/**
 * A variable that has no value, and no saved value that could be kept in its place.
 */
export type MissingVariable = { name: string,
/**
 * Such as: the API key of the endpoint "shop".
 */
purpose: string,
/**
 * Without it, Creel creates a secret.
 */
is_optional: boolean, };

/**
 * A polling endpoint to create at the provider, and to pull.
 */
export type NewEndpoint = { account: AccountId, name: string, events: EventSource,
/**
 * The target of a route that is there from its first event.
 */
forward_to: string | null, };

export type Notifications = { new_events: boolean,
/**
 * Queries, of which a new event must match one. With none, every event does.
 */
rules: Array<string>,
/**
 * Notifies of a refused token, a failed signature, a new dead letter and lag, once for each
 * incident.
 */
trouble: boolean,
/**
 * `None` turns off notifications about lag.
 */
lag_seconds: number | null,
/**
 * These endpoints cause no notifications.
 */
muted: Array<EndpointId>, snoozed_until: Timestamp | null,
/**
 * Leaves out each event's type and summary.
 */
hide_content: boolean, };

/**
 * A field of `ProviderOptions` that only some providers have.
 */
export type OptionName = "event_type" | "webhook" | "auth_header" | "monthly_budget" | "source" | "app_id" | "accounts" | "thin_events";

/**
 * How an event got here.
 */
export type Origin = "pulled" | "imported" | "edited" | "composed";

export type OtherRun = { process_id: number, started_at: Timestamp,
/**
 * It polls these endpoints and sends on these routes, whenever no other process does.
 */
endpoints: Array<EndpointId>, routes: Array<RouteId>, };

export type Outcome = "ok" | "failed" | "starting";

/**
 * The state of everything, from one snapshot of the database.
 */
export type Overview = { endpoints: Array<Endpoint>, routes: Array<Route>, accounts: Array<Account>, setups: Array<Setup>, views: Array<View>,
/**
 * The runs of other processes, such as `creel listen`.
 */
runs: Array<OtherRun>, settings: Settings,
/**
 * The notification rules that name an endpoint which does not exist.
 */
rule_problems: Array<[string, CreelError]>, bulk_work: Array<BulkWork>, events: number, dead_letters: DeadLetterCounts,
/**
 * New events since the user last looked, up to 1,000.
 */
unread: number, stored_bytes: number,
/**
 * `None` until the first secret is saved.
 */
key_store: KeyStore | null, };

/**
 * The credentials found in text that the user pasted, for filling in a form.
 */
export type Pasted = { provider: ProviderKind | null, url: string | null, token: string | null, signing_secret: string | null,
/**
 * As in [`ProviderOptions`](crate::ProviderOptions).
 */
app_id: string | null, };

export type PathKind = "file" | "folder";

export type Period = "hour" | "day" | "week";

/**
 * A place in the events that holds personal data. It never has the values themselves.
 */
export type PersonalField = { kind: PersonalKind,
/**
 * A path in the body such as `data.object.email`, or one such as `header.x-customer`.
 */
field: string,
/**
 * How many different values it has.
 */
values: number,
/**
 * The stand-in for the first of them.
 */
stand_in: string, };

export type PersonalKind = "email" | "name" | "phone" | "street" | "city" | "postcode" | "coordinate" | "ip" | "token";

export type Probe = "correct" | "repeat" | "wrong_signature" | "no_signature" | "stale_timestamp" | "altered_body";

export type ProbeResult = { probe: Probe,
/**
 * What was sent, such as "A wrong signature".
 */
title: string, grade: Grade, status: number | null,
/**
 * What the handler did and, unless that was right, what it should do.
 */
message: string,
/**
 * The start of its answer.
 */
answer: string | null, };

/**
 * An error that lasts, such as a refused token.
 */
export type Problem = { since: Timestamp, code: ErrorCode, message: string, next_step: string, };

export type ProjectAction = "add" | "update" | "keep";

export type ProjectChoice = { file: TypedPath,
/**
 * The name of one test. `None` is all of them.
 */
test: string | null,
/**
 * Adds chaos to the tests that do not ask for it.
 */
chaos: boolean,
/**
 * A typed one signs for the tests that name no variable for their secret. An endpoint's signs
 * for all.
 */
secret: TestSecret | null, variables: { [key in string]: string },
/**
 * The fingerprint of the consent that the user has given.
 */
agreed: string | null, };

export type ProjectPart = "scheme" | "endpoint" | "route" | "view";

/**
 * What applying a project file would do, and what that needs from the user.
 */
export type ProjectPlan = {
/**
 * The file's whole path.
 */
path: string,
/**
 * One for each endpoint, route, scheme and view of the file.
 */
steps: Array<ProjectStep>, missing: Array<MissingVariable>,
/**
 * `None` if the user has agreed before, or if there is nothing to agree to or to change.
 */
consent: Consent | null,
/**
 * What the user should know about these changes.
 */
warnings: Array<string>,
/**
 * The names of the variables that applying the file uses.
 */
variables: Array<string>,
/**
 * The number of tests in the file. Applying it does not run them.
 */
tests: number,
/**
 * It changes with the file, and with anything else that the user is asked about.
 */
fingerprint: string, };

export type ProjectStep = { part: ProjectPart, name: string,
/**
 * An endpoint's URL or a route's target, with an ellipsis for each variable.
 */
url: string | null, action: ProjectAction,
/**
 * For an update, what differs, by the keys of the file.
 */
differences: Array<string>,
/**
 * It updates something that this file did not create, so the user must be asked first.
 */
overwrites: boolean, };

/**
 * What the window shows before it runs a project's tests.
 */
export type ProjectTests = {
/**
 * The file's whole path.
 */
path: string,
/**
 * Of all its tests. The fields below are about the chosen ones.
 */
names: Array<string>, chosen: Array<TestOutline>, variables: Array<string>, consent: Consent, };

/**
 * One attempt by the provider to deliver a message.
 */
export type ProviderAttempt = { at: Timestamp | null,
/**
 * The provider's own term for the result.
 */
outcome: string | null, status: number | null, duration_ms: number | null, error: string | null, response_body: string | null, };

/**
 * A message that the provider gave up on.
 */
export type ProviderDeadLetter = { account: AccountId,
/**
 * The provider's id of the message.
 */
id: string,
/**
 * Creel's name for its endpoint, or else the provider's description or address.
 */
endpoint: string,
/**
 * If this is `None`, a requeued message goes to some other service, not to this computer.
 */
pulled_as: EndpointId | null, event_type: string | null,
/**
 * The provider's code, such as `poll_expired`. New codes can appear.
 */
code: string | null,
/**
 * The code in words, such as "Not pulled before expiry".
 */
reason: string, dead_since: Timestamp | null, last_answer: string | null,
/**
 * Set once Creel has asked for a requeue. The message then stays listed for a day.
 */
requeue: Requeue | null, state: MessageState,
/**
 * The event that Creel stored when it pulled this message, unless that has been deleted.
 */
received_as: EventKey | null, };

/**
 * A provider's names, its form and what it can do.
 */
export type ProviderDescriptor = { name: string,
/**
 * Its name in the middle of a sentence.
 */
name_in_text: string,
/**
 * Its name in the list from which the user picks a provider.
 */
choice: string, source: Source,
/**
 * Whether its events come with a signature. If not, Creel signs them for the handler.
 */
signs: boolean,
/**
 * The scheme of its events. `None` if each request shows its own.
 */
scheme: Scheme | null, url: UrlField,
/**
 * `None` if it needs no token.
 */
token: TokenField | null,
/**
 * Says where to find the URL and the token, and how little access is enough.
 */
guide: string | null, secret_placeholder: string, options: Array<OptionName>,
/**
 * What a backfill also forwards. `None` if it cannot backfill.
 */
history: string | null,
/**
 * Says which of its events Creel does not get.
 */
not_pulled: string | null,
/**
 * Whether the URL names a place that has several hooks, of which the user picks one.
 */
has_hooks: boolean,
/**
 * Whether a connected account can manage its endpoints.
 */
has_accounts: boolean,
/**
 * Set if its source is a mailbox.
 */
mailbox: MailboxFacts | null,
/**
 * With [`OptionName::MonthlyBudget`], its `requests` is the default budget.
 */
rate_limit: RateLimit, };

/**
 * A protocol that Creel can take events from.
 */
export type ProviderKind = "hookbase" | "svix" | "stripe" | "github" | "github-app" | "svix-play" | "hookdeck" | "delivery-log" | "local";

/**
 * The settings that only some providers have. Stored as JSON, so fields can only be added.
 */
export type ProviderOptions = {
/**
 * The header that carries the key alone, in place of `Authorization: Bearer`.
 */
auth_header: string | null,
/**
 * Pull only this type.
 */
event_type: string | null,
/**
 * Pull only this webhook's rows.
 */
webhook: string | null,
/**
 * Also forward the events from before the endpoint was added.
 */
backfill: boolean,
/**
 * The maximum number of reads in any 30 days, if the provider limits them. `None` is the
 * provider's default.
 */
monthly_budget?: number | null,
/**
 * The id of the source to read, at a mailbox that has several.
 */
source?: string | null,
/**
 * The id of the app that the private key belongs to.
 */
app_id?: string | null,
/**
 * Also pull the events of these connected accounts, as [`Stream::Connect`].
 */
accounts?: Array<string>,
/**
 * Also pull [`Stream::Thin`].
 */
thin_events?: boolean,
/**
 * The consumer id that Creel has made for itself. One that is given is ignored.
 */
consumer?: string | null, };

/**
 * A remark on a valid query that probably does not mean what its author thinks.
 */
export type QueryHint = { message: string,
/**
 * The whole query as it was probably meant.
 */
query: string | null, };

/**
 * A query as a search box shows it. Offsets count UTF-16 units, as JavaScript does.
 */
export type QueryReading = { terms: Array<QueryTerm>,
/**
 * The texts and values that a matching event holds.
 */
highlights: Array<string>, };

export type QueryTerm = { start: number, end: number,
/**
 * As it was typed.
 */
text: string,
/**
 * `type`, `since`, `body` and so on. `None` for plain text.
 */
field: string | null, negated: boolean, mistake: CreelError | null, };

export type RateLimit = { requests: number, };

/**
 * A body as people read it, which may differ from the stored bytes.
 */
export type ReadableBody = {
/**
 * The body after it was decompressed, converted to UTF-8 or split into its parts.
 */
text: string, content_type: string | null,
/**
 * Says what was done to it.
 */
note: string, };

/**
 * The settings of a local endpoint. A mailbox has only `unverified`. They are stored as JSON, so
 * fields can only be added.
 */
export type Reception = { reply: ReplyWith,
/**
 * An address to listen on besides loopback.
 */
bind: string | null,
/**
 * The URL that vendors send to, for when a request's own headers do not give it.
 */
public_url: string | null,
/**
 * The requests that pass although Creel cannot verify them. Each entry is a scheme's name, or
 * a path, in which `*` stands for any text.
 */
unverified: Array<string>, };

/**
 * The result of sending deliveries to their handlers. The counts add up to the number selected.
 */
export type Recovered = { queued: number,
/**
 * These were already queued, and were not queued again.
 */
already_queued: number, without_route: number,
/**
 * Their payload could not be read, or has been deleted here.
 */
without_payload: number, };

/**
 * The result of verifying an endpoint's events again with a new secret.
 */
export type Rejudged = { released: number, still_held: number, };

/**
 * What removing an endpoint deletes from this computer.
 */
export type Removal = { events: number,
/**
 * These three count the events among them that some handler has not accepted.
 */
queued: number, dead_letters: number, held: number, };

/**
 * What a replay would do. The first five add up to the events that its filter picks.
 */
export type ReplayCount = { events: number, left_out_made: number, left_out_held: number,
/**
 * GET and HEAD requests, which are never queued.
 */
left_out_reads: number, without_route: number,
/**
 * One for each event and route.
 */
forwards: number,
/**
 * How many of the forwards Creel has no secret to sign.
 */
unsigned: number,
/**
 * How many events keep their ids although new ones were asked for. Their id is in the body,
 * which is never altered.
 */
kept_ids: number,
/**
 * These three count the events that have each [`Caveat`].
 */
unverified: number, only_vendor_signs: number, time_in_body: number, };

export type ReplayId = string;

export type ReplayPlan = { filter: EventFilter, to: Destination,
/**
 * Gives each event a new id, for a handler that ignores ids that it has already seen.
 */
new_ids: boolean,
/**
 * Edited and composed events are left out, unless this is set or the filter names them: by
 * key, or with `is:`.
 */
include_made: boolean,
/**
 * Allows held and unverified events to be signed and sent. Otherwise held ones are left out,
 * and unverified ones are sent as they came.
 */
release_held: boolean, };

/**
 * How far a replay has got, in forwards.
 */
export type ReplayProgress = { id: ReplayId,
/**
 * The replay is over when this is 0.
 */
queued: number, ok: number, dead: number, skipped: number,
/**
 * Why it waits: the handler is not running, or the route is paused.
 */
problem: Problem | null, };

/**
 * What the sender of a request gets.
 */
export type ReplyWith = "receipt" | "handler" | { "status": number };

export type ReportFormat = "csv" | "jsonl";

/**
 * The parts of a [`Composition`] that only a whole request has. `None` keeps the original's.
 */
export type RequestEdit = { method: string | null,
/**
 * The path, and then perhaps `?` and the query.
 */
path: string | null,
/**
 * The name of the scheme that a new event is signed in. An edit keeps its original's.
 */
scheme: string | null,
/**
 * Sets the time in the body to now, in a scheme that has it there.
 */
fresh_time: boolean, };

export type Requeue = { at: Timestamp,
/**
 * The id that the message has now. `None` when no answer came, so the outcome is unknown.
 */
new_id: string | null,
/**
 * The event that Creel has pulled under that id.
 */
event: EventKey | null, };

/**
 * The progress of reading a time range again. Pass it back to continue, or drop it to cancel.
 */
export type Reread = { endpoint: EndpointId, since: Timestamp, until: Timestamp, began_at: Timestamp, progress: SyncProgress,
/**
 * Why the last step read nothing. The next step waits, and then tries again.
 */
problem: Problem | null, done: boolean, after: string | null, options: ProviderOptions,
/**
 * Whether the key is known to belong to the log that is stored.
 */
is_same_log: boolean, not_before: Timestamp | null, };

/**
 * When either limit is exceeded, the oldest events are deleted. `None` is no limit.
 */
export type Retention = { days: number | null, megabytes: number | null, };

/**
 * A position that Creel has a cursor for.
 */
export type RewindPoint = { id: RewindPointId,
/**
 * Rewinding here reads again what arrived from this moment on.
 */
at: Timestamp, };

export type RewindPointId = string;

/**
 * A route and its current state.
 */
export type Route = { id: RouteId, settings: RouteSettings,
/**
 * False for a route of `creel listen -f`, which is listed while that runs or has work left.
 */
saved: boolean,
/**
 * It stands for a target that events were replayed to, and is listed while it has work left.
 */
for_replays: boolean,
/**
 * Its run or replay has ended, so its queued events are not being sent. Removing it discards
 * them.
 */
left_behind: boolean, has_own_secret: boolean, state: RouteState,
/**
 * Why it waits, or paused itself.
 */
problem: Problem | null,
/**
 * Set while requests are sent with an expired signature, because Creel has no key.
 */
warning: Problem | null,
/**
 * Set while its latest event was not delivered: the handler failed, or it was too old.
 */
failure: Problem | null,
/**
 * Set while its filters take nothing, or name an endpoint that does not exist.
 */
mismatch: Problem | null,
/**
 * It belongs to a replay, and the process that had its secret or headers has ended.
 */
needs_secret: boolean,
/**
 * The latest attempt that went to its current target.
 */
last_attempt: LastAttempt | null, queued: number,
/**
 * When the event that has waited longest joined the queue.
 */
oldest_queued_at: Timestamp | null,
/**
 * The event that goes next: the head of the queue, or the first dead letter that paused it.
 */
current: Event | null,
/**
 * Set once a request has gone unanswered for a moment.
 */
in_flight_since: Timestamp | null,
/**
 * It is paused, but has been told to send `current`.
 */
stepping: boolean,
/**
 * `None` before the first attempt.
 */
recent: HandlerFigures | null,
/**
 * Events that the handler accepted.
 */
forwarded: number, dead_letters: number, };

/**
 * A route as the user writes it. Its headers and secret are encrypted when it is saved.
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
 * A query that its events must match too. Empty means all.
 */
query: string,
/**
 * The streams that it takes. Only Stripe has any but its own.
 */
streams: Array<Stream>,
/**
 * Accepts any TLS certificate from the handler.
 */
skip_verify: boolean,
/**
 * Allows a target that is not on this computer.
 */
allow_remote: boolean,
/**
 * `None` waits without a limit, for a handler that is stopped at a breakpoint.
 */
timeout_ms: number | null, max_attempts: number, concurrency: number,
/**
 * An event is skipped if it is older than this when it is due to be sent.
 */
max_age_ms: number | null,
/**
 * Adds each event's path and query to the target's.
 */
keep_path: boolean,
/**
 * For the schemes that sign the URL. `None` is each scheme's own default.
 */
signed_url: SignedUrl | null, };

export type RouteState = "up_to_date" | "sending" | "waiting" | "paused" | "stopped";

export type Sample = {
/**
 * The highest lag in the step. `None` if Creel was running but could not measure it.
 */
lag_seconds: number | null,
/**
 * The events that were stored, including held ones.
 */
events: number, held: number, failed_polls: number, failed_attempts: number, };

/**
 * A sample, and the user's changes to it.
 */
export type SampleChoice = {
/**
 * `VENDOR:NAME`, or a name that only one vendor has.
 */
name: string,
/**
 * Each is `PATH=VALUE`, or `PATH:=JSON`.
 */
sets: Array<string>,
/**
 * The same seed gives the same ids. `None` gives new ones.
 */
seed: number | null, };

/**
 * An event of a sample, as it is before it is signed.
 */
export type SampleEvent = { event_type: string | null, headers: Headers, body: string, };

/**
 * Whether this window serves the sandbox.
 */
export type SandboxStatus = { "state": "off" } | { "state": "serving", traffic: boolean,
/**
 * A curl command for the user's shell. `None` when Creel does not pull the endpoint that
 * it publishes to.
 */
publish_command: string | null, } | { "state": "failed", error: CreelError, };

/**
 * What saving a scenario did.
 */
export type SavedScenario = { folder: string, events: number,
/**
 * How many events matched but were not saved. `notes` says why.
 */
left_out: number, redacted: boolean,
/**
 * What was replaced or, without redaction, what looks personal and was saved as it is.
 */
personal: Array<PersonalField>,
/**
 * Sentences that say what the scenario does not have.
 */
notes: Array<string>,
/**
 * Sentences that the user should read before sharing the folder.
 */
warnings: Array<string>, };

export type ScenarioReport = { name: string, passed: boolean,
/**
 * A sentence, such as "9 requests passed in order, and in 30 runs of chaos."
 */
summary: string,
/**
 * The orderly run. It is empty if `problem` came before it.
 */
requests: Array<CheckedRequest>,
/**
 * How many runs of chaos were made, without those that shrank a failure.
 */
runs: number, failure: ChaosFailure | null,
/**
 * Why the test could not go on, such as a command that failed.
 */
problem: CreelError | null,
/**
 * What was not checked, and other things that the user should know.
 */
notes: Array<string>, duration_ms: number, };

export type ScenarioRow = { name: string, target: string, has_reset: boolean,
/**
 * `None` until its report is ready.
 */
passed: boolean | null, };

/**
 * A way of signing a webhook.
 */
export type Scheme = string;

export type SchemeDescriptor = { scheme: Scheme,
/**
 * The name that users know it by, such as "Slack".
 */
name: string,
/**
 * The user's definition. `None` for a built-in scheme.
 */
definition: SchemeDraft | null,
/**
 * The header that holds the signature.
 */
header: string,
/**
 * A sentence that says what a signature covers.
 */
signed_text: string,
/**
 * Whether Creel can sign in it. Otherwise only the vendor has the private key.
 */
signs: boolean,
/**
 * Set if a signature covers the URL: the one that Creel signs, unless the route chooses.
 */
signed_url: SignedUrl | null, has_timestamp: boolean,
/**
 * The key of the body that holds the time. Only an edit can renew such a time.
 */
time_in_body: string | null,
/**
 * Creel never alters a body, so it cannot send such an event under a new id.
 */
id_in_body: boolean,
/**
 * "secret" or "public key".
 */
secret_noun: string,
/**
 * A sentence that says where the user finds the secret.
 */
secret_source: string,
/**
 * Creel reads the secret from this environment variable.
 */
variable: string,
/**
 * The variables that applications usually keep the secret in.
 */
usual_variables: Array<string>, };

/**
 * A user's own HMAC scheme. It is stored as JSON, so fields can only be added.
 */
export type SchemeDraft = { name: string,
/**
 * The header that holds the signature.
 */
header: string,
/**
 * The text in front of the signature, such as `sha256=`.
 */
prefix: string, algorithm: Hash, encoding: Encoding,
/**
 * The text that is signed. It has `{body}`, and may have `{timestamp}`, `{id}`, `{method}`
 * and `{url}`.
 */
signed: string,
/**
 * It may hold seconds, milliseconds or RFC 3339.
 */
timestamp_header: string | null,
/**
 * Without it, the id is the key `id` at the top of the body.
 */
id_header: string | null, };

export type SchemeSecret = {
/**
 * The scheme's name.
 */
scheme: string,
/**
 * `None` removes the saved one.
 */
secret: Secret | null, };

/**
 * The result of verifying a stored event with a scheme and a secret, without saving either.
 */
export type SchemeTrial = { matches: boolean,
/**
 * The result, and what to check if it does not match.
 */
message: string,
/**
 * The signature covers this text, followed by the body.
 */
signed_prefix: string | null, };

/**
 * A token or a key. It cannot be printed or serialised by accident.
 */
export type Secret = string;

/**
 * Where a page of events begins. The events of a page are always newest first.
 */
export type Seek = "newest" | { "before": EventKey } | { "after": EventKey };

/**
 * What the sender of a request to a local endpoint was answered.
 */
export type SenderAnswer = {
/**
 * `None` if it got no answer.
 */
status: number | null, by: AnsweredBy,
/**
 * A sentence that says who answered, and why.
 */
explanation: string, };

/**
 * One request of a scenario, and the handler's answer.
 */
export type SentRequest = {
/**
 * Its place in the scenario. The first is 0.
 */
index: number, id: string, event_type: string | null,
/**
 * It was sent again because it had got no 2xx.
 */
is_retry: boolean,
/**
 * `None` if there was no answer.
 */
status: number | null,
/**
 * Why there was no complete answer.
 */
fault: string | null,
/**
 * The start of the answer's body.
 */
reply: string, duration_ms: number, };

export type SentSample = {
/**
 * The stored events, in their order.
 */
events: Array<EventKey>, replay: ReplayId,
/**
 * False if Creel has no secret to sign them with.
 */
signed: boolean, };

/**
 * The settings of one data folder, for every process that uses it. Stored as JSON, so fields can
 * only be added.
 */
export type Settings = { notifications: Notifications, retention: Retention, };

/**
 * An interrupted creation of an endpoint. The user finishes it or undoes it.
 */
export type Setup = { id: SetupId, account: AccountId, name: string,
/**
 * Set if the endpoint was already saved here.
 */
endpoint: EndpointId | null, problem: Problem, };

export type SetupId = string;

/**
 * A point in time at which a type's shape changed.
 */
export type ShapeChange = {
/**
 * The last event with the old shape.
 */
before: EventKey,
/**
 * The first event with the new shape, and when it happened.
 */
after: EventKey, at: Timestamp,
/**
 * False if some events between the two were not read, so the change may be earlier.
 */
is_exact: boolean, path: string, change: ChangeKind,
/**
 * Empty on the side that lacks the field.
 */
kinds_before: Array<ValueKind>, kinds_after: Array<ValueKind>,
/**
 * Goes on from the path, as in "changed from number to string".
 */
description: string, };

/**
 * How a failing event differs from the events of its type that the handler accepted.
 */
export type ShapeComparison = {
/**
 * How many accepted events it was compared with, and the newest of them.
 */
accepted: number, newest_accepted: EventKey,
/**
 * The accepted events are the side before.
 */
differences: Array<FieldDifference>,
/**
 * How many more differences there are.
 */
left_out: number, };

export type ShapeField = {
/**
 * Such as `items[].price`. A `*` stands for any key of a map.
 */
path: string,
/**
 * The last step of the path.
 */
name: string,
/**
 * 0 at the top of the body.
 */
depth: number,
/**
 * The path as a query spells it, such as `body.items.*.price`.
 */
query_path: string, kinds: Array<ValueKind>,
/**
 * How many events have it, and in how many of those it is null.
 */
events: number, nulls: number,
/**
 * Some object that could have this field lacks it.
 */
is_optional: boolean, first_at: Timestamp, last_at: Timestamp,
/**
 * All its values, the commonest first, if they are a few words. Otherwise it is empty.
 */
values: Array<string>,
/**
 * The start of its newest value, as JSON. Objects, arrays and null have none.
 */
example: string | null,
/**
 * It has had an integer beyond 2^53, which JavaScript's `JSON.parse` rounds.
 */
has_big_integers: boolean, };

/**
 * The deliveries of one webhook or one type.
 */
export type Share = { value: string, total: number, failed: number, };

/**
 * The verdict on an event's signature, as of its arrival.
 */
export type Signature = "valid" | "invalid" | "stale" | "unsigned" | "unchecked";

/**
 * What a verifier saw of an event, and Creel's explanation.
 */
export type SignatureReport = {
/**
 * The signature covers this text, followed by the body.
 */
signed_prefix: string | null,
/**
 * The entries of its signature header.
 */
received: Array<string>,
/**
 * How long before its arrival it was signed, by this computer's clock. Negative for after.
 */
age_seconds: number | null,
/**
 * How far this computer's clock was ahead of the provider's `Date`. Negative for behind.
 */
clock_ahead_seconds: number | null, finding: Finding | null, };

/**
 * Which URL is signed, in a scheme whose signature covers the URL.
 */
export type SignedUrl = "public" | "target";

/**
 * Whose secret signed a request.
 */
export type Signer = "endpoint" | "route" | "given";

/**
 * Why a forward was skipped.
 */
export type Skip = "cleared" | "passed" | "cancelled" | "too_old" | "route_removed" | "discarded" | "held" | "repeated" | "not_queued";

/**
 * How a provider hands its messages over.
 */
export type Source = "queue" | "feed" | "log" | "push" | "mailbox";

/**
 * The provider's status, combined with what the local handler did.
 */
export type Standing = "delivered" | "pending" | "handled_here" | "never_handled" | "unknown";

export type StepOutcome = { requests: Array<SentRequest>,
/**
 * What the state command printed afterwards.
 */
state: string | null, };

/**
 * A failure that is being sent again, one step at a time.
 */
export type Stepping = { scenario: number,
/**
 * The reset, which has no requests, and then each step that has been answered.
 */
done: Array<StepOutcome>, problem: CreelError | null, };

/**
 * Where the data is, and how much there is.
 */
export type Storage = { data_dir: string, log_dir: string, key_store: KeyStore | null,
/**
 * The size of the database's files.
 */
bytes: number, events: number,
/**
 * Events that are starred, queued, held, dead or still pending at their provider. Retention
 * never deletes these.
 */
protected: number, };

/**
 * One of the kinds of event that a provider sends to separate handlers.
 */
export type Stream = "own" | "connect" | "thin";

export type Subscription = { event_type_id: string, event_type: string,
/**
 * It has a filter or a transform, which unsubscribing loses.
 */
customised: boolean, enabled: boolean, };

/**
 * A log does not say how long it is, so progress is estimated from the times of its rows.
 */
export type SyncProgress = { rows: number,
/**
 * The time of the latest row read.
 */
reached: Timestamp | null,
/**
 * An estimate, from 0 to 1.
 */
share: number, };

/**
 * The result of work on many dead letters. The counts add up to those asked for.
 */
export type Tally = { done: number,
/**
 * Skipped, because Creel has asked to requeue them before.
 */
already_sent: number,
/**
 * Left out of a requeue, because Creel has received them before.
 */
already_received: number,
/**
 * Skipped, here or by the provider, because they are no longer dead letters.
 */
gone: number,
/**
 * Sent, but no answer came.
 */
unknown: number,
/**
 * Refused, or not sent because of `error`. They are unchanged.
 */
untouched: number,
/**
 * Why it stopped early.
 */
error: CreelError | null, };

/**
 * What a test is doing at this moment.
 */
export type TestActivity = {
/**
 * A sentence, such as "Run 3 of 30: the reverse order."
 */
message: string,
/**
 * How much of that is done, and of how much. `None` where the whole is not known.
 */
progress: [number, number] | null, };

/**
 * The fields without a comment are those of `TestPlan`.
 */
export type TestChoices = { scenarios: Array<TypedPath>, folder: TypedPath, target: TestTarget,
/**
 * `None` leaves a route its own secret.
 */
secret: TestSecret | null, import: ImportOptions, set: Array<string>, ignore: Array<string>, fresh_time: boolean, reset: string | null, state: string | null, settle_ms: number, mode: TestMode, seed: number | null, };

/**
 * The provider's response to a test event.
 */
export type TestEvent = { event_id: string | null,
/**
 * False when the provider says that it queued nothing for this endpoint.
 */
queued: boolean,
/**
 * Other endpoints that the provider says it queued the event for. There should be none.
 */
others: Array<string>, };

export type TestMode = "compare" | "update" | { "chaos": { runs: number | null, } };

export type TestOutline = { name: string, scenarios: Array<string>, target: string, chaos: boolean, secret_env: string | null, };

export type TestSecret = { "typed": Secret } | { "endpoint": EndpointId };

export type TestSource = { "chosen": TestChoices } | { "project": ProjectChoice };

export type TestStatus = {
/**
 * It is different for each run.
 */
number: number, scenarios: Array<ScenarioRow>,
/**
 * Set while the run goes on. It is about the first scenario that has no verdict.
 */
activity: TestActivity | null, stepping: Stepping | null,
/**
 * Whether the run, a reset or a step is going on.
 */
is_busy: boolean, };

export type TestTarget = { "route": RouteId } | { "other": RouteSettings };

/**
 * A moment on the wall clock, to the millisecond. RFC 3339 in UTC when written out.
 */
export type Timestamp = string;

export type TokenField = {
/**
 * Its name in the middle of a sentence.
 */
noun: string, placeholder: string,
/**
 * Whether it is the text of a file, which is too long to type.
 */
is_a_file: boolean, };

export type TypeList = {
/**
 * In the order of their names.
 */
types: Array<TypeSummary>,
/**
 * How many types are over the limit of the list. Those have the fewest events.
 */
left_out: number, };

/**
 * The fields that the events of one type have.
 */
export type TypeShape = {
/**
 * Finds the events that this describes.
 */
query: string,
/**
 * How many bodies it rests on. Every count in `fields` is out of these.
 */
events: number,
/**
 * Sentences that say which events those are, and what was left out.
 */
basis: string,
/**
 * Each is followed by the fields inside it.
 */
fields: Array<ShapeField>,
/**
 * Newest first.
 */
changes: Array<ShapeChange>, typescript: string, json_schema: string, };

export type TypeSummary = {
/**
 * `None` stands for the events that have no type.
 */
event_type: string | null,
/**
 * The search term for its events.
 */
term: string, events: number, first_at: Timestamp, last_at: Timestamp,
/**
 * The event that arrived last.
 */
latest: EventKey,
/**
 * These four count its events by their forwarding state.
 */
ok: number, dead: number, queued: number, held: number, };

/**
 * A path as the user typed or pasted it. It may be in quotes, and may start with `~`.
 */
export type TypedPath = string;

/**
 * Files, and what their command needs besides. They are the whole of their request, so the command
 * has no other argument.
 */
export type Upload<T> = { details: T,
/**
 * Each file's name and bytes.
 */
files: File[], };

export type UrlField = {
/**
 * Its name in the middle of a sentence.
 */
noun: string, placeholder: string,
/**
 * Says what `--url` takes.
 */
help: string, when_empty: WhenEmpty,
/**
 * The label of the saved URL, if that is not what the user typed.
 */
saved_label: string | null, };

/**
 * The kinds of value that JSON has.
 */
export type ValueKind = "object" | "array" | "string" | "number" | "boolean" | "null";

/**
 * A query with a name.
 */
export type View = { id: ViewId, name: string, query: string,
/**
 * Set in an overview, when the query names an endpoint that does not exist.
 */
problem: CreelError | null, };

export type ViewId = string;

/**
 * What an empty URL means.
 */
export type WhenEmpty = "refused" | "default" | "in_token";

/**
 * A project file that has been written.
 */
export type WrittenProject = { path: string, endpoints: number, routes: number, schemes: number, views: number,
/**
 * Those of the file that it replaced.
 */
tests: number,
/**
 * The names of the variables that it uses.
 */
variables: Array<string>, };

export const CHANGE_EVENT: string = "change";

export const CLICKED_EVENT: string = "clicked";

export const JOB_HEADER: string = "creel-job";

export const ACKNOWLEDGEMENT_WARNING: string = "Polling acknowledges messages. If another consumer, such as your production service, polls this endpoint, Creel takes messages away from it. Give Creel an endpoint of its own.";

export const PROVIDERS: Record<ProviderKind, ProviderDescriptor> = {
  "hookbase": {"name":"Hookbase","name_in_text":"Hookbase","choice":"Hookbase polling endpoint","source":"queue","signs":true,"scheme":"standard","url":{"noun":"poll URL","placeholder":"https://…","help":"--url is the poll URL","when_empty":"refused","saved_label":null},"token":{"noun":"poll token","placeholder":"whpoll_…","is_a_file":false},"guide":null,"secret_placeholder":"whsec_… or whpk_…","options":[],"history":null,"not_pulled":null,"has_hooks":false,"has_accounts":true,"mailbox":null,"rate_limit":{"requests":120}},
  "svix": {"name":"Svix","name_in_text":"Svix","choice":"Svix polling endpoint","source":"feed","signs":false,"scheme":"svix","url":{"noun":"poll URL","placeholder":"https://api.svix.com/…","help":"--url is the poll URL, unless the token starts with auto_v1_ or auto_v2_","when_empty":"in_token","saved_label":null},"token":{"noun":"polling token","placeholder":"sk_poll_…, auto_v1_… or auto_v2_…","is_a_file":false},"guide":"Open the polling endpoint's page in the sender's webhook portal. Copy its URL, and create a polling key there. Creel polls as a separate consumer, so it takes no messages from others.","secret_placeholder":"whsec_…","options":[],"history":"the events that Svix still keeps","not_pulled":null,"has_hooks":false,"has_accounts":false,"mailbox":null,"rate_limit":{"requests":600}},
  "stripe": {"name":"Stripe","name_in_text":"Stripe","choice":"Stripe","source":"feed","signs":false,"scheme":"stripe","url":{"noun":"base URL","placeholder":"https://api.stripe.com","help":"--url is not needed","when_empty":"default","saved_label":null},"token":{"noun":"API key","placeholder":"rk_test_… or sk_test_…","is_a_file":false},"guide":"Create a key under Developers › API keys in Stripe's dashboard. A restricted key with read access to Events is enough.","secret_placeholder":"whsec_…","options":["monthly_budget","accounts","thin_events"],"history":"the events of the last 30 days","not_pulled":"Creel gets the events of connected accounts (Stripe Connect) and thin events only if you ask for them. It does not get the thin events of connected accounts.","has_hooks":false,"has_accounts":false,"mailbox":null,"rate_limit":{"requests":3000}},
  "github": {"name":"GitHub","name_in_text":"GitHub","choice":"GitHub","source":"feed","signs":false,"scheme":"github","url":{"noun":"repository or organisation","placeholder":"owner/repo, a name or a URL","help":"--url is a hook's URL, or OWNER/REPO or an organisation to list its hooks","when_empty":"refused","saved_label":"Hook"},"token":{"noun":"access token","placeholder":"github_pat_… or ghp_…","is_a_file":false},"guide":"Create a token under Settings › Developer settings at GitHub. For a repository, read access to Webhooks is enough. For an organisation you must be an owner, and a classic token needs admin:org_hook.","secret_placeholder":"Any text","options":[],"history":"the deliveries that GitHub still keeps","not_pulled":null,"has_hooks":true,"has_accounts":false,"mailbox":null,"rate_limit":{"requests":4000}},
  "github-app": {"name":"GitHub App","name_in_text":"GitHub","choice":"GitHub App","source":"feed","signs":false,"scheme":"github","url":{"noun":"base URL","placeholder":"https://api.github.com","help":"Reads the deliveries of the app in --app-id, with its private key. --url is not needed","when_empty":"default","saved_label":"Hook"},"token":{"noun":"private key","placeholder":"The whole text of the .pem file","is_a_file":true},"guide":"The app's id and its private keys are on its settings page at GitHub. For a Probot app, paste its .env file above.","secret_placeholder":"The app's webhook secret","options":["app_id"],"history":"the deliveries that GitHub still keeps","not_pulled":null,"has_hooks":false,"has_accounts":false,"mailbox":null,"rate_limit":{"requests":4000}},
  "svix-play": {"name":"Svix Play","name_in_text":"Svix Play","choice":"Svix Play (a public URL)","source":"mailbox","signs":true,"scheme":null,"url":{"noun":"base URL","placeholder":"https://api.play.svix.com/api/v1","help":"A public URL for any vendor, with no account. --url is not needed","when_empty":"default","saved_label":null},"token":{"noun":"mailbox URL","placeholder":"https://api.play.svix.com/api/v1/in/…","is_a_file":false},"guide":"Leave it empty for a new mailbox, or give the URL of one that you already have.","secret_placeholder":"The sender's secret","options":[],"history":"the requests that are already in the mailbox","not_pulled":null,"has_hooks":false,"has_accounts":false,"mailbox":{"warning_before_making":"Svix Play is a third party's test service. Whoever has the URL can read and delete the requests that it receives. Do not use it for production data.","is_url_secret":true},"rate_limit":{"requests":120}},
  "hookdeck": {"name":"Hookdeck","name_in_text":"Hookdeck","choice":"Hookdeck","source":"mailbox","signs":true,"scheme":null,"url":{"noun":"base URL","placeholder":"https://api.hookdeck.com/2025-07-01","help":"Reads the requests of the source in --source. --url is not needed","when_empty":"default","saved_label":null},"token":{"noun":"API key","placeholder":"The project's API key","is_a_file":false},"guide":"Copy the API key from the project's settings at Hookdeck. Creel only reads, so the source's connections still get every request.","secret_placeholder":"The sender's secret","options":["source"],"history":"the requests that Hookdeck still keeps","not_pulled":null,"has_hooks":false,"has_accounts":false,"mailbox":{"warning_before_making":null,"is_url_secret":false},"rate_limit":{"requests":10000}},
  "delivery-log": {"name":"Delivery log","name_in_text":"the provider","choice":"Delivery log (/v1/events)","source":"log","signs":false,"scheme":"standard","url":{"noun":"base URL","placeholder":"https://api.example.com","help":"--url is the API's base URL","when_empty":"refused","saved_label":null},"token":{"noun":"API key","placeholder":"","is_a_file":false},"guide":null,"secret_placeholder":"whsec_…","options":["event_type","webhook","auth_header"],"history":"what is already in the log","not_pulled":null,"has_hooks":false,"has_accounts":false,"mailbox":null,"rate_limit":{"requests":600}},
  "local": {"name":"Local","name_in_text":"this computer","choice":"Local (anything that can POST)","source":"push","signs":true,"scheme":null,"url":{"noun":"port","placeholder":"8787","help":"Receives requests on this computer, with no token. --url is a port [default: 8787]","when_empty":"default","saved_label":"URL"},"token":null,"guide":"Creel listens on this computer only, for POST requests from curl, a tunnel or a tool such as stripe listen. It receives them only while it is running.","secret_placeholder":"The sender's secret","options":[],"history":null,"not_pulled":null,"has_hooks":false,"has_accounts":false,"mailbox":null,"rate_limit":{"requests":1}},
};

export const CAVEATS: Record<Caveat, string> = {
  "unverified": "Creel has not verified this request, so it sends it as it came, with no new signature and none of the route's headers. To have it signed, add the sender's secret, or release the event if you trust it.",
  "only_vendor_signs": "Only the vendor has the private key, so Creel cannot sign this request. A replay goes out with the vendor's own signature, which stays valid. A changed body does not pass the verifier.",
  "time_in_body": "The time is inside the signed body, which Creel never alters, so the handler's verifier refuses an old event. Send an edited copy with a fresh time instead.",
};

export const IMPORT_FORMS: Record<ImportForm, string> = {
  "export": "Creel's own export",
  "har": "A HAR file from a browser or a proxy",
  "curl": "curl commands",
  "ngrok": "The requests that ngrok's agent API lists",
  "webhook-site": "The requests that webhook.site's API lists",
  "payload": "One body, exactly as it is",
  "array": "A JSON array, with one body in each element",
  "lines": "JSON Lines, with one body on each line",
};

export const BIND_WARNING: string = "Anyone who can reach this address can send requests to Creel, and through it to your handler. Use an address that only your containers can reach, and give the endpoint each vendor's secret.";

export const MAILBOX_LIMITS: string = "A mailbox answers each sender itself. So the sender never gets your handler's answer, and a vendor that first tests the URL with a handshake, as Slack, Discord and Zoom do, refuses it. For those, use a tunnel.";

export const HIDDEN: string = "[hidden]";

export const HOOKBASE_API: string = "https://api.hookbase.app";

export const DEFAULT_ROUTE: RouteSettings = {"target":"","endpoints":null,"event_types":[],"query":"","streams":["own"],"skip_verify":false,"allow_remote":false,"timeout_ms":30000,"max_attempts":3,"concurrency":1,"max_age_ms":null,"keep_path":false,"signed_url":null};

export const DEFAULT_SETTINGS: Settings = {"notifications":{"new_events":true,"rules":[],"trouble":true,"lag_seconds":300,"muted":[],"snoozed_until":null,"hide_content":false},"retention":{"days":90,"megabytes":5120}};
