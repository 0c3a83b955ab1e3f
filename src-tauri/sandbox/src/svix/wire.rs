//! What both protocols read and write.

use axum::{extract::Query, http::StatusCode};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{json, value::RawValue};

use super::{APP, SINK};
use crate::{
    desk::Call,
    feed::{Event, Failure},
};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 250;

/// What a route's path names.
#[derive(Deserialize)]
pub(super) struct Address {
    app: String,
    sink: String,
    /// Empty on the one route that has none.
    #[serde(default)]
    consumer: String,
}

impl Address {
    pub(super) fn consumer(&self) -> Result<&str, Failure> {
        if self.app != APP || self.sink != SINK {
            return Err(not_found());
        }
        if !self.consumer.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c)) {
            return Err(invalid("path", "A consumer id has only letters, digits, ., _ and -"));
        }
        Ok(&self.consumer)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Message {
    id: String,
    event_id: (),
    event_type: String,
    payload: Box<RawValue>,
    channels: (),
    tags: (),
    headers: (),
    timestamp: DateTime<Utc>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<i64>,
}

impl Message {
    pub(super) fn new(event: Event) -> Self {
        let Event { id, event_type, payload, at: timestamp, .. } = event;
        let (event_id, channels, tags, headers) = Default::default();
        Self { id, event_id, event_type, payload, channels, tags, headers, timestamp, offset: None }
    }

    pub(super) fn with_offset(event: Event) -> Self {
        Self { offset: Some(event.number), ..Self::new(event) }
    }
}

pub(super) fn query<T: DeserializeOwned>(call: &Call) -> Result<T, Failure> {
    let query = Query::try_from_uri(&call.uri).map_err(|why| invalid("query", &why.body_text()))?;
    Ok(query.0)
}

pub(super) fn body<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(bytes).map_err(|error| invalid("body", &error.to_string()))
}

pub(super) fn limit(asked: Option<u32>) -> Result<u32, Failure> {
    match asked.unwrap_or(DEFAULT_LIMIT) {
        limit @ 1..=MAX_LIMIT => Ok(limit),
        _ => Err(invalid("query", &format!("limit must be from 1 to {MAX_LIMIT}"))),
    }
}

pub(super) fn failure(status: StatusCode, code: &str, detail: &str) -> Failure {
    Failure::new(status, &json!({ "code": code, "detail": detail }))
}

pub(super) fn not_found() -> Failure {
    failure(StatusCode::NOT_FOUND, "not_found", "No such polling endpoint")
}

pub(super) fn invalid(part: &str, message: &str) -> Failure {
    let detail = json!([{ "loc": [part], "msg": message, "type": "value_error" }]);
    Failure::new(StatusCode::UNPROCESSABLE_ENTITY, &json!({ "detail": detail }))
}
