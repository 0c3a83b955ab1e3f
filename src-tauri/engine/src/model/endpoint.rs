use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AccountEndpoint, Backlog, EndpointId, LogFigures, Signature, Timestamp, words};
use crate::{Problem, Secret};

words! {
    /// A protocol that Creel can take events from.
    pub enum ProviderKind {
        Hookbase = "hookbase",
        DeliveryLog = "delivery-log",
        Svix = "svix",
        Stripe = "stripe",
        GitHub = "github",
        /// Nothing is pulled: it takes POSTs on this computer.
        Local = "local",
    }
}

/// The settings that only some providers have. Stored as JSON, so fields can only be added.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ProviderOptions {
    /// The header that carries the bare key, in place of `Authorization: Bearer`.
    pub auth_header: Option<String>,
    /// Pull this type alone.
    pub event_type: Option<String>,
    /// Pull this webhook's rows alone.
    pub webhook: Option<String>,
    /// Forward what precedes the endpoint too.
    pub backfill: bool,
    /// The most reads in any 30 days, where the provider rations them. `None` is 3,000.
    #[ts(optional = nullable)]
    pub monthly_budget: Option<u32>,
    /// The consumer id that Creel has made for itself. One that is given is ignored.
    #[ts(optional = nullable)]
    pub consumer: Option<String>,
}

words! {
    pub enum EndpointState {
        /// The latest poll gave a valid page that was the last one, and the next is not overdue.
        Live = "live",
        /// More pages wait, or this run's first poll is on its way.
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

/// One place that events come from, as it stands at the moment of asking. Unknown is `None`.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Endpoint {
    pub id: EndpointId,
    pub name: String,
    pub provider: ProviderKind,
    /// Whether polling takes messages off a queue that others may share.
    pub acknowledges: bool,
    pub url: String,
    pub options: ProviderOptions,
    /// What happened before this moment is kept, but neither forwarded nor notified.
    pub history_before: Option<Timestamp>,
    /// False when its credentials come from the environment: only such a run can poll it.
    pub saved: bool,
    pub sandbox: bool,
    pub has_signing_secret: bool,
    /// Secrets that a rotation has replaced. Forwards carry their signatures too.
    pub old_secrets: u32,
    pub max_message_mb: u32,
    /// The same endpoint, as a connected account last listed it.
    pub remote: Option<AccountEndpoint>,

    pub state: EndpointState,
    /// Why it is retrying or needs attention.
    pub problem: Option<Problem>,
    /// Something that happened, such as a gap or a refused request. It stays until it is dismissed.
    pub notice: Option<Problem>,
    /// Its latest request was refused, as `notice` explains. Only for a local endpoint.
    pub refusing: bool,
    /// Why its latest event is held, if it is.
    pub holding: Option<Problem>,
    /// Set while this computer's clock and the provider's disagree.
    pub clock_warning: Option<Problem>,

    /// The age of the oldest unacknowledged message.
    pub lag_seconds: Option<u64>,
    /// Messages not acknowledged yet.
    pub waiting: Option<u32>,
    pub waiting_is_lower_bound: bool,
    /// The latest check or estimate, for when the pages say nothing or give only a lower bound.
    pub backlog: Option<Backlog>,
    /// It is reading old messages again, which says nothing of lag or of what is waiting.
    pub rewinding: bool,
    /// Until when it is polled every second.
    pub fast_until: Option<Timestamp>,
    /// When a poll last ended, well or badly.
    pub last_poll_at: Option<Timestamp>,
    /// When a poll last gave a valid page.
    pub last_page_at: Option<Timestamp>,
    pub last_ack_at: Option<Timestamp>,
    pub next_poll_at: Option<Timestamp>,
    /// Set while the provider's `Retry-After` or the rate limit forbids a poll, even on request.
    pub no_poll_before: Option<Timestamp>,
    /// Requests in the last `poll_window_seconds`, of the `poll_budget` that is allowed.
    pub polls_used: u32,
    pub poll_budget: u32,
    pub poll_window_seconds: u32,

    pub held: u32,
    /// The local ones.
    pub dead_letters: u32,
    /// Set for a delivery log.
    pub log: Option<LogFigures>,
}

impl Endpoint {
    /// All that the user should know of beside [`Self::problem`], the most pressing first.
    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        [&self.holding, &self.notice, &self.clock_warning].into_iter().flatten()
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

/// What it takes to poll an endpoint.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct Credentials {
    pub provider: ProviderKind,
    /// Empty is the provider's usual one, where it has one.
    pub url: String,
    /// Empty for a local endpoint.
    pub token: Secret,
    /// A `whsec_` secret or a `whpk_` public key. Without one, events are `unchecked`. Where the
    /// provider does not sign, it is what Creel signs with, and Creel makes one if there is none.
    pub signing_secret: Option<Secret>,
    #[serde(default)]
    #[ts(as = "Option<ProviderOptions>", optional)]
    pub options: ProviderOptions,
}

/// Changes to an endpoint. `None` leaves a setting as it is.
/// [`Engine::move_endpoint`](crate::Engine::move_endpoint) changes its URL too.
#[derive(Debug, Clone, Default, Deserialize, TS)]
pub struct EndpointEdit {
    pub name: Option<String>,
    pub token: Option<Secret>,
    pub signing_secret: Option<Secret>,
    pub max_message_mb: Option<u32>,
    /// These three are those of [`ProviderOptions`]. Empty text clears one.
    #[ts(optional = nullable)]
    pub auth_header: Option<String>,
    #[ts(optional = nullable)]
    pub event_type: Option<String>,
    #[ts(optional = nullable)]
    pub webhook: Option<String>,
    #[ts(optional = nullable)]
    pub monthly_budget: Option<u32>,
}

/// What came of judging an endpoint's events again under a new secret.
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

/// The credentials found in text that the user pasted, for filling in a form.
#[derive(Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Pasted {
    pub provider: Option<ProviderKind>,
    pub url: Option<String>,
    pub token: Option<String>,
    pub signing_secret: Option<String>,
}

/// A webhook of a GitHub repository or organisation.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Hook {
    /// What an endpoint for it has as its URL.
    pub url: String,
    /// The host that GitHub delivers to.
    pub target: Option<String>,
    pub events: Vec<String>,
    /// An inactive one has no new deliveries.
    pub active: bool,
}
