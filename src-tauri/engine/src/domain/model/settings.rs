use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::KeyStore;
use crate::domain::basics::{EndpointId, EventKey, Timestamp};

/// The settings of one data folder, for every process that uses it. Stored as JSON, so fields can
/// only be added.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    pub notifications: Notifications,
    pub retention: Retention,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct Notifications {
    pub new_events: bool,
    /// Queries, of which a new event must match one. With none, every event does.
    pub rules: Vec<String>,
    /// Notifies of a refused token, a failed signature, a new dead letter and lag, once for each
    /// incident.
    pub trouble: bool,
    /// `None` turns off notifications about lag.
    pub lag_seconds: Option<u32>,
    /// These endpoints cause no notifications.
    pub muted: Vec<EndpointId>,
    pub snoozed_until: Option<Timestamp>,
    /// Leaves out each event's type and summary.
    pub hide_content: bool,
}

impl Default for Notifications {
    fn default() -> Self {
        Self {
            new_events: true,
            rules: Vec::new(),
            trouble: true,
            lag_seconds: Some(300),
            muted: Vec::new(),
            snoozed_until: None,
            hide_content: false,
        }
    }
}

/// When either limit is exceeded, the oldest events are deleted. `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct Retention {
    pub days: Option<u32>,
    pub megabytes: Option<u32>,
}

impl Default for Retention {
    /// The default is much longer than the 30 days for which providers keep events.
    fn default() -> Self {
        Self { days: Some(90), megabytes: Some(5120) }
    }
}

/// Where the data is, and how much there is.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Storage {
    pub data_dir: String,
    pub log_dir: String,
    pub key_store: Option<KeyStore>,
    /// The size of the database's files.
    pub bytes: u64,
    pub events: u64,
    /// Events that are starred, queued, held, dead or still pending at their provider. Retention
    /// never deletes these.
    pub protected: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Deletion {
    pub events: u64,
    /// These also match, but are protected from deletion.
    pub protected: u64,
}

/// What a clicked notification is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Clicked {
    Event(EventKey),
    Events,
    Endpoints,
    DeadLetters,
}
