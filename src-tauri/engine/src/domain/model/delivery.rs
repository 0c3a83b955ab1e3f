use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Event, ProviderOptions};
use crate::domain::basics::{DeliveryKey, EndpointId, Problem, Timestamp, string_enum};

/// Creel's copy of one row of a delivery log.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Delivery {
    pub key: DeliveryKey,
    pub endpoint_id: EndpointId,
    pub endpoint: String,
    pub id: String,
    pub object: Option<String>,
    pub merchant_id: Option<String>,
    pub webhook_id: Option<String>,
    pub event_type: Option<String>,
    /// As the provider wrote it.
    pub created_at: Option<String>,
    #[serde(flatten)]
    pub state: DeliveryState,
    /// When Creel last read it. The state of a pending delivery is only as current as this.
    pub read_at: Timestamp,
    /// When Creel found that the provider no longer has it.
    pub gone_at: Option<Timestamp>,
    pub standing: Standing,
    /// It holds the payload. `None` once it has been deleted here.
    pub event: Option<Event>,
}

/// The fields of a row that change, as the provider wrote them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct DeliveryState {
    /// `pending`, `delivered` or `failed`, by the provider's docs.
    pub status: Option<String>,
    pub attempts: Option<u32>,
    pub last_attempt_at: Option<String>,
    pub next_retry_at: Option<String>,
}

string_enum! {
    pub enum DeliveryStatus {
        Pending = "pending",
        Delivered = "delivered",
        Failed = "failed",
    }
}

string_enum! {
    /// The provider's status, combined with what the local handler did.
    pub enum Standing {
        Delivered = "delivered",
        Pending = "pending",
        /// It failed there, but a handler here has accepted it.
        HandledHere = "handled_here",
        /// It failed there, and no handler here has accepted it.
        NeverHandled = "never_handled",
        /// The provider deleted it while it was pending, or Creel does not know its status.
        Unknown = "unknown",
    }
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct DeliveryDetail {
    pub delivery: Delivery,
    /// Each state that Creel has seen it in, oldest first.
    pub history: Vec<DeliveryChange>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct DeliveryChange {
    pub seen_at: Timestamp,
    #[serde(flatten)]
    pub state: DeliveryState,
}

/// Which deliveries to list, count, send or export. The default is all.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields = nullable)]
pub struct DeliveryFilter {
    pub endpoint: Option<EndpointId>,
    /// A type, where `*` stands for any text.
    pub event_type: Option<String>,
    pub webhook: Option<String>,
    pub status: Option<DeliveryStatus>,
    pub standing: Option<Standing>,
    /// By `created_at`, from this moment on.
    pub since: Option<Timestamp>,
    /// By `created_at`, up to but without this moment.
    pub until: Option<Timestamp>,
    /// Selects the dead letters, or all others. A delivery is dead if it was never handled, is not
    /// queued, is not a local dead letter and has not been discarded.
    pub dead: Option<bool>,
    /// The provider's id.
    pub id: Option<String>,
    pub keys: Option<Vec<DeliveryKey>>,
}

/// Counts over the deliveries that a filter picks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct DeliverySummary {
    pub total: u64,
    pub delivered: u64,
    pub pending: u64,
    pub handled_here: u64,
    pub never_handled: u64,
    pub unknown: u64,
    /// Most failures first.
    pub by_webhook: Vec<Share>,
    pub by_type: Vec<Share>,
    /// Set if deliveries that would be counted have been deleted here.
    pub partial_note: Option<String>,
}

/// The deliveries of one webhook or one type.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Share {
    pub value: String,
    pub total: u64,
    pub failed: u64,
}

/// What an endpoint's card says of its delivery log, within the endpoint's filters.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct LogFigures {
    /// `None` until the first sync is complete.
    pub pending: Option<u64>,
    pub oldest_pending_at: Option<Timestamp>,
    /// When `pending` was counted.
    pub as_of: Option<Timestamp>,
    /// Failed deliveries that are among the dead letters.
    pub dead_letters: u64,
    /// Set until the log has been read to its end once.
    pub first_sync: Option<SyncProgress>,
    /// Set while it covers several webhooks, so that a handler sees an event once for each.
    pub repeats_warning: Option<String>,
}

/// A log does not say how long it is, so progress is estimated from the times of its rows.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct SyncProgress {
    pub rows: u64,
    /// The time of the latest row read.
    pub reached: Option<Timestamp>,
    /// An estimate, from 0 to 1.
    pub share: f32,
}

/// The progress of reading a time range again. Pass it back to continue, or drop it to cancel.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Reread {
    pub endpoint: EndpointId,
    pub since: Timestamp,
    pub until: Timestamp,
    pub began_at: Timestamp,
    pub progress: SyncProgress,
    /// Why the last step read nothing. The next step waits, and then tries again.
    pub problem: Option<Problem>,
    pub done: bool,
    pub(crate) after: Option<String>,
    pub(crate) options: ProviderOptions,
    /// Whether the key is known to belong to the log that is stored.
    pub(crate) is_same_log: bool,
    pub(crate) not_before: Option<Timestamp>,
}

/// The result of sending deliveries to their handlers. The counts add up to the number selected.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Recovered {
    pub queued: u64,
    /// These were already queued, and were not queued again.
    pub already_queued: u64,
    pub without_route: u64,
    /// Their payload could not be read, or has been deleted here.
    pub without_payload: u64,
}

string_enum! {
    pub enum ReportFormat {
        Csv = "csv",
        JsonLines = "jsonl",
    }
}
