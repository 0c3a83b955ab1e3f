//! All kinds of dead letter as one list, and the job that retries or discards them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use ts_rs::TS;

use super::{DeadLetter, Delivery, MessageState, ProviderDeadLetter};
use crate::domain::basics::{
    AccountId, DeliveryKey, Error, ForwardId, Problem, Result, Timestamp, string_enum,
};

/// Names a dead letter of any kind. As text it is `forward_1`, `delivery_2` or `account_3/ID`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, TS)]
#[ts(type = "string")]
pub enum DeadLetterId {
    /// A forward whose attempts all failed.
    Forward(ForwardId),
    /// A row of a delivery log that failed and was never handled.
    Delivery(DeliveryKey),
    /// A message in an account's DLQ.
    Message(AccountId, String),
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct DeadLetterList {
    /// Newest first. Messages that were requeued in the last day are listed, but not counted.
    pub letters: Vec<ListedDeadLetter>,
    pub counts: DeadLetterCounts,
    /// One for each account.
    pub readings: Vec<DlqReading>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct ListedDeadLetter {
    pub id: DeadLetterId,
    pub dead_since: Option<Timestamp>,
    /// False for a message that has been requeued.
    pub is_dead: bool,
    pub source: DeadLetterSource,
}

#[derive(Debug, Clone, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DeadLetterSource {
    Forward(Box<DeadLetter>),
    Delivery(Box<Delivery>),
    Message(Box<ProviderDeadLetter>),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct DeadLetterCounts {
    /// Forwards whose attempts all failed.
    pub local: u64,
    /// Messages in a DLQ, and failed deliveries.
    pub at_provider: u64,
    /// A DLQ or a delivery log has not been read to its end, so the provider may have more.
    pub is_partial: bool,
}

/// How current Creel's copy of one account's DLQ is.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct DlqReading {
    pub account: AccountId,
    /// `None` until it has been read to its end.
    pub read_at: Option<Timestamp>,
    pub problem: Option<Problem>,
}

string_enum! {
    pub enum DeadLetterAction {
        /// Queues forwards and failed deliveries for the handler, and requeues messages.
        Retry = "retry",
        /// Marks forwards and failed deliveries as skipped, and deletes messages. Events stay
        /// stored.
        Discard = "discard",
    }
}

/// What to do with which dead letters. The order of the ids does not matter.
#[derive(Debug, Clone, Deserialize, TS)]
#[non_exhaustive]
pub struct DeadLetterJob {
    pub action: DeadLetterAction,
    pub ids: Vec<DeadLetterId>,
    /// Also requeues the messages whose earlier requeue got no answer.
    pub repeat_unknown: bool,
    /// Also requeues the messages that Creel has already received.
    pub include_received: bool,
}

impl DeadLetterJob {
    /// Creates a job that cannot cause a second copy of any message.
    pub fn new(action: DeadLetterAction, ids: impl IntoIterator<Item = DeadLetterId>) -> Self {
        let ids = ids.into_iter().collect();
        Self { action, ids, repeat_unknown: false, include_received: false }
    }

    /// Whether a retry asks the provider to requeue a message in this state.
    pub fn requeues(&self, state: MessageState) -> bool {
        match state {
            MessageState::Dead => true,
            MessageState::AlreadyReceived => self.include_received,
            MessageState::RequeueUnknown => self.repeat_unknown,
            MessageState::ProbablyRequeued | MessageState::Requeued => false,
        }
    }
}

impl fmt::Display for DeadLetterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forward(id) => id.fmt(f),
            Self::Delivery(key) => key.fmt(f),
            Self::Message(account, id) => write!(f, "{account}/{id}"),
        }
    }
}

impl FromStr for DeadLetterId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/') {
            Some((account, id)) => Ok(Self::Message(account.parse()?, id.to_owned())),
            None => text.parse().map(Self::Delivery).or_else(|_| text.parse().map(Self::Forward)),
        }
    }
}

impl Serialize for DeadLetterId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for DeadLetterId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
