//! One row of the log, and how an attempt changes it.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use rusqlite::{
    Row,
    types::{FromSql, FromSqlError, FromSqlResult, ValueRef},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

const FIRST_RETRY: TimeDelta = TimeDelta::seconds(30);
/// The wait stops growing at 32 minutes.
const MAX_DOUBLINGS: u32 = 6;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryStatus {
    #[default]
    Pending,
    Delivered,
    Failed,
}

impl DeliveryStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Delivered => "delivered",
            Self::Failed => "failed",
        }
    }
}

impl FromSql for DeliveryStatus {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        let word = value.as_str()?;
        let all = [Self::Pending, Self::Delivered, Self::Failed];
        all.into_iter().find(|status| status.as_str() == word).ok_or(FromSqlError::InvalidType)
    }
}

/// Something to append to the log.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewDelivery {
    pub event_type: String,
    /// It appears in the reply exactly as it is given, even if it is not JSON.
    pub payload: String,
    /// The log's first webhook unless given.
    pub webhook_id: Option<String>,
    /// A pending row has had no attempt, and a settled one has had one.
    #[serde(default)]
    pub status: DeliveryStatus,
    /// The id has this time too, so a row with a past time appears behind a cursor. The default is
    /// now.
    pub created_at: Option<DateTime<Utc>>,
}

impl NewDelivery {
    pub fn new(event_type: impl Into<String>, payload: impl Into<String>) -> Self {
        Self {
            event_type: event_type.into(),
            payload: payload.into(),
            webhook_id: None,
            status: DeliveryStatus::Pending,
            created_at: None,
        }
    }
}

/// A row as the API serves it, with the payload as its text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Delivery {
    pub object: String,
    pub id: String,
    pub merchant_id: String,
    pub webhook_id: String,
    pub event_type: String,
    pub payload: String,
    pub status: DeliveryStatus,
    pub attempts: u32,
    pub last_attempt_at: Option<String>,
    pub next_retry_at: Option<String>,
    pub created_at: String,
}

impl Delivery {
    pub(super) fn from_row(row: &Row, merchant_id: &str) -> rusqlite::Result<Self> {
        Ok(Self {
            object: "webhook_event".to_owned(),
            id: row.get("id")?,
            merchant_id: merchant_id.to_owned(),
            webhook_id: row.get("webhook_id")?,
            event_type: row.get("event_type")?,
            payload: row.get("payload")?,
            status: row.get("status")?,
            attempts: row.get("attempts")?,
            last_attempt_at: row.get::<_, Option<_>>("last_attempt_at")?.map(time_text),
            next_retry_at: row.get::<_, Option<_>>("next_retry_at")?.map(time_text),
            created_at: time_text(row.get("created_at")?),
        })
    }

    /// The JSON is built as text, because even a `RawValue` would trim the payload or refuse it.
    pub(super) fn render(&self) -> String {
        let fields = [
            ("object", json!(self.object).to_string()),
            ("id", json!(self.id).to_string()),
            ("merchant_id", json!(self.merchant_id).to_string()),
            ("webhook_id", json!(self.webhook_id).to_string()),
            ("event_type", json!(self.event_type).to_string()),
            ("payload", self.payload.clone()),
            ("status", json!(self.status).to_string()),
            ("attempts", self.attempts.to_string()),
            ("last_attempt_at", json!(self.last_attempt_at).to_string()),
            ("next_retry_at", json!(self.next_retry_at).to_string()),
            ("created_at", json!(self.created_at).to_string()),
        ];
        format!("{{{}}}", fields.map(|(name, value)| format!(r#""{name}":{value}"#)).join(","))
    }
}

fn time_text(millis: i64) -> String {
    let time = DateTime::from_timestamp_millis(millis).unwrap_or_default();
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// When a row that is still pending after so many attempts is tried again.
pub(super) fn retry_time(attempts: u32, last_attempt_at: DateTime<Utc>) -> DateTime<Utc> {
    last_attempt_at + FIRST_RETRY * (1 << attempts.saturating_sub(1).min(MAX_DOUBLINGS))
}
