use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Sealed;
use crate::domain::basics::{AccountId, Problem, Timestamp, excerpt};

#[derive(Debug, Clone)]
pub(crate) struct AccountRow {
    pub(crate) id: AccountId,
    pub(crate) url: String,
    pub(crate) is_demo: bool,
    pub(crate) name: String,
    pub(crate) organization_id: Option<String>,
    pub(crate) key: Sealed,
    pub(crate) problem: Option<Problem>,
    pub(crate) not_before: Option<Timestamp>,
}

/// An application, as its account lists it.
pub(crate) struct ListedApplication {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) organization_id: Option<String>,
    pub(crate) disabled: bool,
}

/// An endpoint, as its account lists it.
pub(crate) struct ListedEndpoint {
    pub(crate) id: String,
    pub(crate) application_id: String,
    pub(crate) kind: String,
    pub(crate) label: String,
    /// The identity that it has when Creel pulls it. `None` if it cannot be pulled.
    pub(crate) identity: Option<String>,
    pub(crate) disabled: bool,
    pub(crate) disabled_reason: Option<String>,
    pub(crate) circuit_open: bool,
    pub(crate) subscriptions: Option<u32>,
}

/// A message, as its account's DLQ lists it.
pub(crate) struct ListedMessage {
    pub(crate) id: String,
    pub(crate) endpoint_id: Option<String>,
    pub(crate) endpoint_url: Option<String>,
    pub(crate) event_type: Option<String>,
    pub(crate) reason: Option<String>,
    pub(crate) dead_since: Option<Timestamp>,
    pub(crate) created_at: Option<Timestamp>,
    pub(crate) last_answer: Option<String>,
}

/// Explains the code that a provider gives for a dead letter.
pub(crate) fn dlq_reason(code: Option<&str>) -> String {
    match code {
        Some("poll_expired") => "Not pulled before expiry".into(),
        Some("max_retries_exceeded" | "exhausted") => "Every delivery attempt failed".into(),
        Some("circuit_open") => "The endpoint's circuit was open".into(),
        Some("endpoint_disabled") => "The endpoint was disabled".into(),
        Some(other) => excerpt(other),
        None => "No reason given".into(),
    }
}

/// Stored as JSON with its setup, so fields can only be added.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SetupPlan {
    pub(crate) application_id: String,
    /// Unique, because it is how the endpoint is found again if the reply that creates it is lost.
    pub(crate) description: String,
    pub(crate) subscriptions: Vec<Wanted>,
    pub(crate) forward_to: Option<String>,
    pub(crate) left_out: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Wanted {
    pub(crate) event_type_id: String,
    pub(crate) name: String,
    /// Its filters, its transform and whether it is disabled, in the form that the API takes.
    pub(crate) extras: serde_json::Map<String, Value>,
}

impl Wanted {
    pub(crate) fn plain(event_type_id: String) -> Self {
        Self { name: event_type_id.clone(), event_type_id, extras: Default::default() }
    }
}
