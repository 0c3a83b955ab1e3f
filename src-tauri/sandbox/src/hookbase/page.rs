//! A page as it goes over the wire.

use std::collections::BTreeMap;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Flaw, credentials::Credentials, message::Queued, queue::Page};
use crate::seed::Seed;

/// Signs messages as they are served.
pub(super) struct Stamp<'a> {
    pub(super) seed: &'a Seed,
    pub(super) credentials: &'a Credentials,
    pub(super) timestamp: i64,
    /// Unlike `timestamp`, never shifted by a clock offset.
    pub(super) now: DateTime<Utc>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Served<'a> {
    id: &'a str,
    event_type: &'a str,
    timestamp: String,
    payload: Value,
    body: &'a str,
    content_type: &'a str,
    headers: BTreeMap<&'a str, String>,
}

/// Joined as text, because a [`Flaw::Raw`] element need not be JSON.
pub(super) fn render(page: &Page, stamp: &Stamp) -> String {
    let elements: Vec<_> = page.messages.iter().map(|message| element(message, stamp)).collect();
    let (data, cursor, done) = (elements.join(","), page.next_cursor.encode(), page.done);
    format!(r#"{{"data":[{data}],"nextCursor":"{cursor}","done":{done}}}"#)
}

fn element(message: &Queued, stamp: &Stamp) -> String {
    let Queued { id, event_type, content_type, body, .. } = message;
    let timestamp = message.occurred_at.to_rfc3339_opts(SecondsFormat::Millis, true);
    match &message.flaw {
        Some(Flaw::Raw(text)) => text.clone(),
        Some(Flaw::Error(error)) => {
            json!({ "id": id, "eventType": event_type, "timestamp": timestamp, "error": error })
                .to_string()
        }
        _ => {
            // Parsing loses spacing and digits, which exposes a consumer that trusts `payload`.
            let payload = serde_json::from_str(body).unwrap_or_else(|_| body.as_str().into());
            let headers = headers(message, stamp);
            let served = Served { id, event_type, timestamp, payload, body, content_type, headers };
            serde_json::to_string(&served).expect("maps with string keys serialise")
        }
    }
}

fn headers<'a>(message: &'a Queued, stamp: &Stamp) -> BTreeMap<&'a str, String> {
    let timestamp = match message.flaw {
        Some(Flaw::SignedAgo(seconds)) => stamp.timestamp.saturating_sub(seconds),
        _ => stamp.timestamp,
    };
    let sign = |body: &str| {
        let content = format!("{}.{timestamp}.{body}", message.id);
        stamp.credentials.sign(stamp.seed, &content, stamp.now)
    };
    let signature = match message.flaw {
        Some(Flaw::NoSignature) => None,
        Some(Flaw::WrongSignature) => Some(sign(&format!("not {}", message.body))),
        _ => Some(sign(&message.body)),
    };

    let mut headers = BTreeMap::from([
        ("content-type", message.content_type.clone()),
        ("x-hookbase-event-type", message.event_type.clone()),
        ("webhook-id", message.id.clone()),
        ("webhook-timestamp", timestamp.to_string()),
    ]);
    headers.extend(signature.map(|signature| ("webhook-signature", signature)));
    for (name, value) in &message.headers {
        headers.retain(|existing, _| !existing.eq_ignore_ascii_case(name));
        headers.insert(name, value.clone());
    }
    headers
}
