use serde::Serialize;
use ts_rs::TS;

use crate::domain::basics::{AccountId, EndpointId, Error, EventKey, Timestamp, string_enum};

/// A message that the provider gave up on.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ProviderDeadLetter {
    pub account: AccountId,
    /// The provider's id of the message.
    pub id: String,
    /// Creel's name for its endpoint, or else the provider's description or address.
    pub endpoint: String,
    /// If this is `None`, a requeued message goes to some other service, not to this computer.
    pub pulled_as: Option<EndpointId>,
    pub event_type: Option<String>,
    /// The provider's code, such as `poll_expired`. New codes can appear.
    pub code: Option<String>,
    /// The code in words, such as "Not pulled before expiry".
    pub reason: String,
    pub dead_since: Option<Timestamp>,
    pub last_answer: Option<String>,
    /// Set once Creel has asked for a requeue. The message then stays listed for a day.
    pub requeue: Option<Requeue>,
    pub state: MessageState,
    /// The event that Creel stored when it pulled this message, unless that has been deleted.
    pub received_as: Option<EventKey>,
}

string_enum! {
    /// The state of one of the provider's dead letters.
    pub enum MessageState {
        /// Creel has neither received it nor asked to requeue it.
        Dead = "dead",
        /// Creel pulled it, but it expired before the provider got the acknowledgement. A requeue
        /// would bring a second copy under a new id.
        AlreadyReceived = "already_received",
        /// Its requeue got no answer, and the provider still lists it.
        RequeueUnknown = "requeue_unknown",
        /// Its requeue got no answer, but it has left the DLQ since.
        ProbablyRequeued = "probably_requeued",
        Requeued = "requeued",
    }
}

impl MessageState {
    /// Whether it counts as a dead letter.
    pub fn is_dead(self) -> bool {
        !matches!(self, Self::Requeued | Self::ProbablyRequeued)
    }
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Requeue {
    pub at: Timestamp,
    /// The id that the message has now. `None` when no answer came, so the outcome is unknown.
    pub new_id: Option<String>,
    /// The event that Creel has pulled under that id.
    pub event: Option<EventKey>,
}

/// One attempt by the provider to deliver a message.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ProviderAttempt {
    pub at: Option<Timestamp>,
    /// The provider's own term for the result.
    pub outcome: Option<String>,
    pub status: Option<u16>,
    pub duration_ms: Option<u64>,
    pub error: Option<String>,
    pub response_body: Option<String>,
}

/// The result of work on many dead letters. The counts add up to those asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Tally {
    pub done: u64,
    /// Skipped, because Creel has asked to requeue them before.
    pub already_sent: u64,
    /// Left out of a requeue, because Creel has received them before.
    pub already_received: u64,
    /// Skipped, here or by the provider, because they are no longer dead letters.
    pub gone: u64,
    /// Sent, but no answer came.
    pub unknown: u64,
    /// Refused, or not sent because of `error`. They are unchanged.
    pub untouched: u64,
    /// Why it stopped early.
    pub error: Option<Error>,
}

impl Tally {
    /// How many dead letters it counts in all.
    pub fn total(&self) -> u64 {
        self.done
            + self.already_sent
            + self.already_received
            + self.gone
            + self.unknown
            + self.untouched
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.done += other.done;
        self.already_sent += other.already_sent;
        self.already_received += other.already_received;
        self.gone += other.gone;
        self.unknown += other.unknown;
        self.untouched += other.untouched;
        self.error = self.error.take().or(other.error);
    }
}
