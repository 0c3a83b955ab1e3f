use serde::Serialize;
use ts_rs::TS;

use crate::{
    domain::{
        AccountEndpoint, Backlog, EndpointId, EndpointState, LogFigures, Problem, ProviderOptions,
        Reception, Scheme, Timestamp,
    },
    provider::ProviderKind,
};

/// One place that events come from, with its current state. `None` means unknown.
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
    /// Events from before this moment are stored, but cause no forwards and no notifications.
    pub history_before: Option<Timestamp>,
    /// False when its credentials come from the environment: only such a run can poll it.
    pub saved: bool,
    pub sandbox: bool,
    /// Whether it has a general secret. See also `secret_schemes`.
    pub has_signing_secret: bool,
    /// Secrets that a rotation has replaced. Forwards carry their signatures too.
    pub old_secrets: u32,
    /// The schemes that have a secret of their own. Only for a local endpoint or a mailbox.
    pub secret_schemes: Vec<Scheme>,
    /// Set for a local endpoint or a mailbox.
    pub reception: Option<Reception>,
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
    /// Set while the provider refuses a part of its events, such as one connected account's.
    pub left_out: Option<Problem>,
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
    /// When the latest poll ended, with or without success.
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
    /// The number of local dead letters.
    pub dead_letters: u32,
    /// Set for a delivery log.
    pub log: Option<LogFigures>,
}

impl Endpoint {
    /// Returns the warnings other than [`Self::problem`], the most urgent first.
    pub fn warnings(&self) -> impl Iterator<Item = &Problem> {
        [&self.left_out, &self.holding, &self.notice, &self.clock_warning].into_iter().flatten()
    }
}
