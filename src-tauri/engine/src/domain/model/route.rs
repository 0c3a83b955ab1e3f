use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Event, HandlerFigures, Stream};
use crate::domain::{
    basics::{EndpointId, EventKey, Headers, Problem, RouteId, Secret, Timestamp, string_enum},
    schemes::SignedUrl,
};

string_enum! {
    pub enum RouteState {
        /// Nothing is queued.
        UpToDate = "up_to_date",
        Sending = "sending",
        /// The handler is not running. The queue waits and uses up no attempts.
        Waiting = "waiting",
        /// Paused by the user or, if there is a `problem`, by several dead letters in a row.
        Paused = "paused",
        /// No process is sending on it.
        Stopped = "stopped",
    }
}

/// Which events go to which target, and how.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct RouteSettings {
    /// `3000`, `localhost:3000/hook` or a URL. The engine gives it back as a full URL.
    pub target: String,
    /// `None` is every endpoint but the sandbox.
    pub endpoints: Option<Vec<EndpointId>>,
    /// Types, where `*` stands for any text. Empty means all.
    pub event_types: Vec<String>,
    /// A query that its events must match too. Empty means all.
    #[serde(default)]
    pub query: String,
    /// The streams that it takes. Only Stripe has any but its own.
    #[serde(default = "own_stream")]
    pub streams: Vec<Stream>,
    /// Accepts any TLS certificate from the handler.
    pub skip_verify: bool,
    /// Allows a target that is not on this computer.
    pub allow_remote: bool,
    /// `None` waits without a limit, for a handler that is stopped at a breakpoint.
    pub timeout_ms: Option<u64>,
    pub max_attempts: u32,
    pub concurrency: u32,
    /// An event is skipped if it is older than this when it is due to be sent.
    pub max_age_ms: Option<u64>,
    /// Adds each event's path and query to the target's.
    #[serde(default)]
    pub keep_path: bool,
    /// For the schemes that sign the URL. `None` is each scheme's own default.
    #[serde(default)]
    pub signed_url: Option<SignedUrl>,
}

fn own_stream() -> Vec<Stream> {
    vec![Stream::Own]
}

impl RouteSettings {
    /// Every event to `target`, one at a time, with three attempts of 30 seconds.
    pub fn new(target: impl Into<String>) -> Self {
        Self {
            target: target.into(),
            endpoints: None,
            event_types: Vec::new(),
            query: String::new(),
            streams: own_stream(),
            skip_verify: false,
            allow_remote: false,
            timeout_ms: Some(30_000),
            max_attempts: 3,
            concurrency: 1,
            max_age_ms: None,
            keep_path: false,
            signed_url: None,
        }
    }

    pub(crate) fn has_filters_of(&self, other: &Self) -> bool {
        (&self.endpoints, &self.event_types, &self.query, &self.streams)
            == (&other.endpoints, &other.event_types, &other.query, &other.streams)
    }
}

/// A route as the user writes it. Its headers and secret are encrypted when it is saved.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct RouteDraft {
    pub settings: RouteSettings,
    /// Added to every request, in place of the event's own headers of the same names.
    pub headers: Headers,
    pub secret: RouteSecret,
}

impl From<RouteSettings> for RouteDraft {
    fn from(settings: RouteSettings) -> Self {
        Self { settings, headers: Headers::default(), secret: RouteSecret::Endpoint }
    }
}

/// The secret that signs a route's requests.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum RouteSecret {
    /// The secret of each event's endpoint.
    Endpoint,
    Own(Secret),
    /// When editing: whatever the route has now.
    Unchanged,
}

/// A route and its current state.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Route {
    pub id: RouteId,
    pub settings: RouteSettings,
    /// False for a route of `creel listen -f`, which is listed while that runs or has work left.
    pub saved: bool,
    /// It stands for a target that events were replayed to, and is listed while it has work left.
    pub for_replays: bool,
    /// Its run or replay has ended, so its queued events are not being sent. Removing it discards
    /// them.
    pub left_behind: bool,
    pub has_own_secret: bool,

    pub state: RouteState,
    /// Why it waits, or paused itself.
    pub problem: Option<Problem>,
    /// Set while requests are sent with an expired signature, because Creel has no key.
    pub warning: Option<Problem>,
    /// Set while its latest event was not delivered: the handler failed, or it was too old.
    pub failure: Option<Problem>,
    /// Set while its filters take nothing, or name an endpoint that does not exist.
    pub mismatch: Option<Problem>,
    /// It belongs to a replay, and the process that had its secret or headers has ended.
    pub needs_secret: bool,
    /// The latest attempt that went to its current target.
    pub last_attempt: Option<LastAttempt>,
    pub queued: u32,
    /// When the event that has waited longest joined the queue.
    pub oldest_queued_at: Option<Timestamp>,
    /// The event that goes next: the head of the queue, or the first dead letter that paused it.
    pub current: Option<Event>,
    /// Set once a request has gone unanswered for a moment.
    pub in_flight_since: Option<Timestamp>,
    /// It is paused, but has been told to send `current`.
    pub stepping: bool,
    /// `None` before the first attempt.
    pub recent: Option<HandlerFigures>,
    /// Events that the handler accepted.
    pub forwarded: u64,
    pub dead_letters: u32,
}

impl Route {
    /// Returns the warnings other than [`Self::problem`], the most urgent first.
    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        [&self.failure, &self.mismatch, &self.warning].into_iter().flatten()
    }
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct LastAttempt {
    pub event: EventKey,
    pub event_type: Option<String>,
    pub at: Timestamp,
    pub accepted: bool,
    /// A sentence, such as "localhost:3000 answered 500: No such customer."
    pub answer: String,
}
