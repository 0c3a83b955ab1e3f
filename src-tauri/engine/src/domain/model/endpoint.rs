use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Signature;
use crate::domain::basics::{Problem, Secret, string_enum};

string_enum! {
    /// How a provider hands its messages over.
    pub enum Source {
        /// Polling removes messages from it, for all of its consumers.
        Queue = "queue",
        /// It keeps its history. A new endpoint starts from now, unless it backfills.
        Feed = "feed",
        /// A delivery log at `/v1/events`: a feed whose rows change. Creel keeps a full copy of it.
        Log = "log",
        /// Creel pulls nothing. Senders POST their messages to it.
        Push = "push",
        /// A public URL at a service that keeps any vendor's requests, which Creel then pulls.
        Mailbox = "mailbox",
    }
}

impl Source {
    /// Whether its events are the requests of any vendor, as their senders made them.
    pub fn has_whole_requests(self) -> bool {
        matches!(self, Self::Push | Self::Mailbox)
    }
}

string_enum! {
    /// One of the kinds of event that a provider sends to separate handlers.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Stream {
        /// The endpoint's usual events, which is all that most providers have.
        #[default]
        Own = "own",
        /// The events of a Stripe platform's connected accounts.
        Connect = "connect",
        /// Stripe's thin events.
        Thin = "thin",
    }
}

impl Stream {
    /// Their names, with `separator` between them.
    pub fn list(streams: &[Self], separator: &str) -> String {
        Vec::from_iter(streams.iter().map(|stream| stream.as_str())).join(separator)
    }
}

/// The settings that only some providers have. Stored as JSON, so fields can only be added.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ProviderOptions {
    /// The header that carries the key alone, in place of `Authorization: Bearer`.
    pub auth_header: Option<String>,
    /// Pull only this type.
    pub event_type: Option<String>,
    /// Pull only this webhook's rows.
    pub webhook: Option<String>,
    /// Also forward the events from before the endpoint was added.
    pub backfill: bool,
    /// The maximum number of reads in any 30 days, if the provider limits them. `None` is the
    /// provider's default.
    #[ts(optional = nullable)]
    pub monthly_budget: Option<u32>,
    /// The id of the source to read, at a mailbox that has several.
    #[ts(optional = nullable)]
    pub source: Option<String>,
    /// The id of the app that the private key belongs to.
    #[ts(optional = nullable)]
    pub app_id: Option<String>,
    /// Also pull the events of these connected accounts, as [`Stream::Connect`].
    #[ts(as = "Option<Vec<String>>", optional)]
    pub accounts: Vec<String>,
    /// Also pull [`Stream::Thin`].
    #[ts(as = "Option<bool>", optional)]
    pub thin_events: bool,
    /// The consumer id that Creel has made for itself. One that is given is ignored.
    #[ts(optional = nullable)]
    pub consumer: Option<String>,
}

impl ProviderOptions {
    /// The streams that an endpoint with these options has.
    pub fn streams(&self) -> impl Iterator<Item = Stream> {
        let connect = (!self.accounts.is_empty()).then_some(Stream::Connect);
        [Some(Stream::Own), connect, self.thin_events.then_some(Stream::Thin)].into_iter().flatten()
    }
}

string_enum! {
    pub enum EndpointState {
        /// The latest poll gave a valid page that was the last one, and the next is not overdue.
        Live = "live",
        /// More pages are waiting, or this run's first poll has not been answered yet.
        CatchingUp = "catching_up",
        /// Polls fail or go unanswered, and Creel keeps trying.
        Retrying = "retrying",
        /// Polling has stopped until the user acts.
        NeedsAttention = "needs_attention",
        Paused = "paused",
        /// No process is polling it.
        Stopped = "stopped",
    }
}

/// What removing an endpoint deletes from this computer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Removal {
    pub events: u64,
    /// These three count the events among them that some handler has not accepted.
    pub queued: u64,
    pub dead_letters: u64,
    pub held: u64,
}

/// Changes to an endpoint. `None` leaves a setting as it is.
/// [`Engine::move_endpoint`](crate::Engine::move_endpoint) changes its URL too.
#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct EndpointEdit {
    pub name: Option<String>,
    pub token: Option<Secret>,
    pub signing_secret: Option<Secret>,
    pub max_message_mb: Option<u32>,
    /// The rest are those of [`ProviderOptions`]. Empty text clears one.
    #[ts(optional = nullable)]
    pub auth_header: Option<String>,
    #[ts(optional = nullable)]
    pub event_type: Option<String>,
    #[ts(optional = nullable)]
    pub webhook: Option<String>,
    #[ts(optional = nullable)]
    pub monthly_budget: Option<u32>,
    #[ts(optional = nullable)]
    pub source: Option<String>,
    #[ts(optional = nullable)]
    pub app_id: Option<String>,
    #[ts(optional = nullable)]
    pub accounts: Option<Vec<String>>,
    #[ts(optional = nullable)]
    pub thin_events: Option<bool>,
}

/// The result of verifying an endpoint's events again with a new secret.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Rejudged {
    pub released: u32,
    pub still_held: u32,
}

/// What a poll that acknowledges nothing found.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ConnectionReport {
    /// The verdict on the oldest waiting message. With none waiting, the secret is untested.
    pub signature: Option<Signature>,
    pub clock_warning: Option<Problem>,
}

/// A source or a connected account that the user can pick.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Choice {
    pub id: String,
    pub name: Option<String>,
}

/// A webhook of a GitHub repository or organisation.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Hook {
    /// The URL to use for an endpoint that reads this hook.
    pub url: String,
    /// The host that GitHub delivers to.
    pub target: Option<String>,
    pub events: Vec<String>,
    /// An inactive one has no new deliveries.
    pub active: bool,
}
