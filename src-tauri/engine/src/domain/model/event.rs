use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Forward, SenderAnswer, Stream};
use crate::domain::{
    basics::{
        EndpointId, EventKey, Headers, Problem, Timestamp, masked_query, masked_url, string_enum,
    },
    schemes::{Caveat, Scheme, SchemeDescriptor},
};

string_enum! {
    /// The verdict on an event's signature, as of its arrival.
    pub enum Signature {
        Valid = "valid",
        Invalid = "invalid",
        /// Authentic, but its timestamp was outside the tolerance.
        Stale = "stale",
        /// The provider does not sign.
        Unsigned = "unsigned",
        /// No secret is known, or the message could not be read.
        Unchecked = "unchecked",
    }
}

string_enum! {
    /// The forwarding state of an event: the first of these that is true of any route's latest
    /// forward.
    pub enum ForwardState {
        Dead = "dead",
        Held = "held",
        Queued = "queued",
        Skipped = "skipped",
        Ok = "ok",
        None = "none",
    }
}

string_enum! {
    /// Why an event is stored but not forwarded.
    pub enum Hold {
        MissingSignature = "missing_signature",
        WrongSignature = "wrong_signature",
        StaleSignature = "stale_signature",
        /// Its endpoint has secrets, but none for the scheme that it is signed in.
        NoSecret = "no_secret",
        /// The provider served an error in its place. The body is the message as it came.
        ProviderError = "provider_error",
        /// Creel could not read the message. The body is the whole message as it came.
        Unreadable = "unreadable",
        /// It passes now, but another copy with the same id has already been forwarded.
        Superseded = "superseded",
    }
}

impl Hold {
    /// Whether there is a body that could be forwarded.
    pub(crate) fn is_releasable(self) -> bool {
        !matches!(self, Self::ProviderError | Self::Unreadable)
    }
}

string_enum! {
    /// How an event got here.
    pub enum Origin {
        Pulled = "pulled",
        Imported = "imported",
        /// The user made it from another.
        Edited = "edited",
        Composed = "composed",
    }
}

/// One line of the event log.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Event {
    pub key: EventKey,
    /// The provider's id.
    pub id: Option<String>,
    /// The endpoint whose routes and secret it uses. An imported event uses the endpoint of the
    /// same name, or else the only endpoint.
    pub endpoint_id: Option<EndpointId>,
    pub endpoint: String,
    pub sandbox: bool,
    pub origin: Origin,
    /// It was sent to a local endpoint or a mailbox. Its `origin` is then `Pulled`, as for any event
    /// that arrived.
    pub posted: bool,
    /// It was sent to a mailbox, which received it at `occurred_at`.
    pub mailed: bool,
    pub stream: Stream,
    /// These three are as the request came, and `None` if the event's source does not say.
    pub method: Option<String>,
    pub path: Option<String>,
    /// Without the `?`. It may hold a credential.
    pub query: Option<String>,
    /// It may be from a stranger, so it is sent as it came until it is verified or released.
    pub unverified: bool,
    pub starred: bool,
    pub event_type: Option<String>,
    /// The main id in its body.
    pub summary: Option<String>,
    pub occurred_at: Option<Timestamp>,
    pub received_at: Timestamp,
    /// The size of the body, in bytes.
    pub size: u64,
    pub signature: Signature,
    /// How it is verified, and signed for a handler.
    pub scheme: Scheme,
    pub hold: Option<Hold>,
    /// It is older than its endpoint, or a rewind restored it, so it was not routed when it
    /// arrived.
    pub history: bool,
    pub forward: ForwardState,
    /// The latest attempt of the forward that decides `forward`.
    pub answer: Option<Answer>,
    /// The target at which it became a dead letter, if it went to several.
    pub dead_target: Option<String>,
    /// When that forward is tried again, after a failed attempt.
    pub retry_at: Option<Timestamp>,
}

impl Event {
    /// Whether it is a GET or a HEAD. Those are shown, but never queued and never signed.
    pub fn only_reads(&self) -> bool {
        self.method.as_deref().is_some_and(only_reads)
    }
}

pub(crate) fn only_reads(method: &str) -> bool {
    matches!(method, "GET" | "HEAD")
}

/// A summary of an attempt.
#[derive(Debug, Clone, Copy, Serialize, TS)]
#[non_exhaustive]
pub struct Answer {
    /// `None` when the handler gave no answer.
    pub status: Option<u16>,
    pub duration_ms: u64,
}

/// Everything about an event except its body.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct EventDetail {
    pub event: Event,
    pub content_type: Option<String>,
    /// As received.
    pub headers: Headers,
    /// The version of its vendor's API that gave the body its shape, if the event says.
    pub api_version: Option<String>,
    /// The time in its signature's headers.
    pub signed_at: Option<Timestamp>,
    /// The provider's clock when it served the event.
    pub provider_time: Option<Timestamp>,
    /// Why it is held, and what to do next.
    pub explanation: Option<Problem>,
    /// Whether it is held or unverified, and has a body that the user may release.
    pub releasable: bool,
    /// When the user released it although it had failed its check.
    pub released_at: Option<Timestamp>,
    /// The event that it is an edit of, and the edits of it.
    pub original: Option<EventKey>,
    pub edits: Vec<EventKey>,
    /// Oldest first.
    pub forwards: Vec<Forward>,
    pub scheme: SchemeDescriptor,
    /// Whether it came with the signature header of `scheme`, which is otherwise only a default.
    pub came_signed: bool,
    /// Why the handler's verifier may refuse it when it is sent again.
    pub caveat: Option<Caveat>,
    /// The URL that its sender used, if it came to a local endpoint or a mailbox.
    pub public_url: Option<String>,
    pub sender_answer: Option<SenderAnswer>,
    /// Whether [`Self::masked`] has hidden anything.
    pub is_masked: bool,
}

impl EventDetail {
    /// Hides the credentials in the request and in each attempt.
    pub fn masked(mut self) -> Self {
        let before = self.maskable_parts();
        self.headers.mask();
        self.event.query = self.event.query.as_deref().map(masked_query);
        self.public_url = self.public_url.as_deref().map(masked_url);
        for attempt in self.forwards.iter_mut().flat_map(|forward| &mut forward.attempts) {
            attempt.mask();
        }
        Self { is_masked: self.maskable_parts() != before, ..self }
    }

    fn maskable_parts(&self) -> String {
        format!("{:?}", (&self.headers, &self.event.query, &self.forwards))
    }
}

/// A body as people read it, which may differ from the stored bytes.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ReadableBody {
    /// The body after it was decompressed, converted to UTF-8 or split into its parts.
    pub text: String,
    pub content_type: Option<String>,
    /// Says what was done to it.
    pub note: String,
}

/// Which events to count or list. The default is all.
#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct EventFilter {
    /// In the language of `docs/search.md`.
    pub query: String,
    #[ts(optional = nullable)]
    pub endpoint: Option<EndpointId>,
    /// Only these events.
    #[ts(optional = nullable)]
    pub keys: Option<Vec<EventKey>>,
}

impl EventFilter {
    pub fn query(text: impl Into<String>) -> Self {
        Self { query: text.into(), ..Self::default() }
    }

    pub fn keys(keys: impl Into<Vec<EventKey>>) -> Self {
        Self { keys: Some(keys.into()), ..Self::default() }
    }
}

/// Where a page of events begins. The events of a page are always newest first.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Seek {
    Newest,
    /// Those that arrived just before this one.
    Before(EventKey),
    /// Those that arrived just after this one.
    After(EventKey),
}
