use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// Something to publish to an endpoint.
#[derive(Debug, Default, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Message {
    pub event_type: String,
    /// Served exactly as it is given.
    pub body: String,
    /// A new one unless given. Give it to serve one id twice.
    pub id: Option<String>,
    /// `application/json` unless given.
    pub content_type: Option<String>,
    /// Added to the served headers after signing, replacing any of the same name.
    pub headers: Vec<(String, String)>,
    /// The time of publishing unless given.
    pub occurred_at: Option<DateTime<Utc>>,
    pub flaw: Option<Flaw>,
}

impl Message {
    pub fn new(event_type: &str, body: &str) -> Self {
        Self { event_type: event_type.to_owned(), body: body.to_owned(), ..Self::default() }
    }
}

/// Something wrong with one message, each time that it is served.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// A well-formed signature that does not match.
    WrongSignature,
    /// No `webhook-signature` header.
    NoSignature,
    /// Correctly signed, this many seconds before it is served.
    SignedAgo(i64),
    /// Served with this `error`, and with no body or headers.
    Error(String),
    /// This text stands, verbatim, as the message's element of the page.
    Raw(String),
}

/// An answer from an HTTP endpoint that did not accept a message.
#[derive(Serialize, Deserialize)]
pub(super) struct FailedAttempt {
    pub(super) at: i64,
    pub(super) response_status: u16,
    pub(super) response_body: String,
    pub(super) response_time_ms: i32,
}

/// A published message, with its defaults filled in.
pub(super) struct Queued {
    pub(super) id: String,
    pub(super) event_id: String,
    pub(super) event_type: String,
    pub(super) occurred_at: DateTime<Utc>,
    pub(super) content_type: String,
    pub(super) headers: Vec<(String, String)>,
    pub(super) flaw: Option<Flaw>,
    pub(super) body: String,
}

impl Queued {
    pub(super) fn new(message: Message, now: DateTime<Utc>, new_id: impl Fn() -> String) -> Self {
        Self {
            id: message.id.unwrap_or_else(&new_id),
            event_id: new_id(),
            event_type: message.event_type,
            occurred_at: message.occurred_at.unwrap_or(now),
            content_type: message.content_type.unwrap_or_else(|| "application/json".to_owned()),
            headers: message.headers,
            flaw: message.flaw,
            body: message.body,
        }
    }
}
