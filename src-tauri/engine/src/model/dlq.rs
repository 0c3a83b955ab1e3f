use serde::Serialize;
use ts_rs::TS;

use super::{AccountId, EndpointId, EventKey, Timestamp};
use crate::Error;

/// A message that the provider gave up on.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ProviderDeadLetter {
    pub account: AccountId,
    /// The provider's id of the message.
    pub id: String,
    /// Creel's name for its endpoint, or else the provider's description or address.
    pub endpoint: String,
    /// Without one, requeuing it sends to a service that is not this computer.
    pub pulled_as: Option<EndpointId>,
    pub event_type: Option<String>,
    /// The provider's word, such as `poll_expired`: an open set.
    pub code: Option<String>,
    /// That in words, such as "Not pulled before expiry".
    pub reason: String,
    pub dead_since: Option<Timestamp>,
    pub last_answer: Option<String>,
    /// Set once Creel has asked for a requeue. It then counts as dead no longer, unless the
    /// outcome is unknown, and stays listed for a day.
    pub requeue: Option<Requeue>,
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

/// One try of the provider's at delivering a message.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ProviderAttempt {
    pub at: Option<Timestamp>,
    /// The provider's word.
    pub outcome: Option<String>,
    pub status: Option<u16>,
    pub duration_ms: Option<u64>,
    pub error: Option<String>,
    pub response_body: Option<String>,
}

/// What came of requeuing or deleting many dead letters. The counts add up to those asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Tally {
    pub done: u64,
    /// Left alone, because Creel has asked to requeue them before.
    pub already_sent: u64,
    /// The provider skipped them, as it does those that have left its DLQ.
    pub gone: u64,
    /// Sent, but no answer came.
    pub unknown: u64,
    /// Refused, or not sent after `error`. They are as they were.
    pub untouched: u64,
    /// Why it stopped early.
    pub error: Option<Error>,
}
