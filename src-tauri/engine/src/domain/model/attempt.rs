use serde::Serialize;
use ts_rs::TS;

use super::{AnswerChange, Event, ForwardState};
use crate::domain::basics::{
    AttemptId, Error, ForwardId, Headers, RouteId, Timestamp, masked_url, string_enum,
};

string_enum! {
    /// Why a forward was skipped.
    pub enum Skip {
        /// The user cleared the queue.
        Cleared = "cleared",
        /// The user skipped this one.
        Passed = "passed",
        /// The user cancelled its replay.
        Cancelled = "cancelled",
        /// The event was past the route's age limit.
        TooOld = "too_old",
        RouteRemoved = "route_removed",
        /// It was a dead letter that the user did not want.
        Discarded = "discarded",
        /// The event failed verification with a secret that was added while it was queued.
        Held = "held",
        /// It was a dead letter, and the handler has accepted its sender's repeat.
        Repeated = "repeated",
        /// A GET or a HEAD that the handler did not accept. Those are never queued.
        NotQueued = "not_queued",
    }
}

/// The delivery of one event on one route.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Forward {
    pub id: ForwardId,
    pub route_id: RouteId,
    /// Where it goes while it is queued, and afterwards where its last attempt went.
    pub target: String,
    /// `queued`, `ok`, `dead` or `skipped`.
    pub state: ForwardState,
    pub skip: Option<Skip>,
    /// False once a replay has made a newer forward on the same route.
    pub latest: bool,
    pub queued_at: Timestamp,
    pub retry_at: Option<Timestamp>,
    /// The new id that a replay sends it with.
    pub sent_as: Option<String>,
    /// Set when the handler's last answer to a correctly signed request was 400, 401 or 403.
    pub advice: Option<Advice>,
    /// Set in place of `advice` when Creel could not make the signature that the handler may check.
    pub not_signed: Option<Error>,
    /// Set when it is over, and its last answer differs from the handler's previous one.
    pub change: Option<AnswerChange>,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
}

impl Forward {
    /// Whether `attempt` is its latest.
    pub fn ends_with(&self, attempt: &Attempt) -> bool {
        self.attempts.last().is_some_and(|last| last.id == attempt.id)
    }
}

/// What to check in a handler that refused a valid signature.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Advice {
    pub signer: Signer,
    pub message: String,
    pub next_step: String,
}

string_enum! {
    /// Whose secret signed a request.
    pub enum Signer {
        Endpoint = "endpoint",
        Route = "route",
        /// One that was given for a run or a replay, and is not saved.
        Given = "given",
    }
}

string_enum! {
    pub enum Outcome {
        /// A 2xx answer.
        Ok = "ok",
        Failed = "failed",
        /// A reset, 502 or 503 while the handler may still be starting. It uses up no attempt.
        Starting = "starting",
    }
}

/// One request to a handler, and its result.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Attempt {
    pub id: AttemptId,
    /// The route's target at the time.
    pub url: String,
    pub method: String,
    /// The URL of the request, which has the event's path and query if the route keeps them.
    pub request_url: String,
    pub started_at: Timestamp,
    pub duration_ms: u64,
    pub outcome: Outcome,
    /// The headers as sent. The values of a route's own headers are hidden if they look like
    /// credentials.
    pub request_headers: Headers,
    /// `None` when no answer came.
    pub status: Option<u16>,
    /// Why the answer is missing or incomplete.
    pub error: Option<String>,
    pub response_headers: Headers,
    /// The reply's first 64 KB, as text. It is decompressed and converted to UTF-8 if need be.
    pub response_body: String,
    pub response_truncated: bool,
}

impl Attempt {
    /// Hides the credentials in the request and in the reply.
    pub fn mask(&mut self) {
        self.request_url = masked_url(&self.request_url);
        self.request_headers.mask();
        self.response_headers.mask();
    }
}

/// A forward whose attempts all failed.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct DeadLetter {
    pub forward_id: ForwardId,
    pub route_id: RouteId,
    pub target: String,
    pub event: Event,
    pub dead_since: Timestamp,
    /// A few words that dead letters of one cause share, such as "Handler answered 500".
    pub reason: String,
    /// One line of the last answer: its `Location`, the start of its body, or the error.
    pub last_answer: Option<String>,
}
