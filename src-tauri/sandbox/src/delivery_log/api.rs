//! `GET /v1/events` and `GET /v1/events/{id}`

use axum::{
    Router,
    extract::{Query, State},
    http::Uri,
    response::Response,
    routing::get,
};
use serde::Deserialize;
use ulid::{ULID_LEN, Ulid};

use super::{Code, Delivery, DeliveryLog, DeliveryStatus, failure::Failure, table::Selection};
use crate::{
    desk::Call,
    refusal::{Refusal, off_runtime},
};

const DEFAULT_LIMIT: u32 = 20;
const MAX_LIMIT: u32 = 100;

pub(crate) fn router(log: DeliveryLog) -> Router {
    Router::new()
        .route("/v1/events", get(route))
        .route("/v1/events/{id}", get(route))
        .with_state(log)
}

async fn route(State(log): State<DeliveryLog>, call: Call) -> Result<Response, Refusal> {
    off_runtime(move || {
        // The lock is held throughout, so that requests are timed in the order in which they are
        // answered.
        let mut gate = log.gate();
        let read = || match call.uri.path().strip_prefix("/v1/events/") {
            Some(id) => retrieve(&log, id),
            None => list(&log, &call.uri),
        };
        Ok(gate.answer(&call, log.context().clock.now(), &log.key(), read))
    })
    .await
}

fn retrieve(log: &DeliveryLog, id: &str) -> Result<String, Failure> {
    let row = log.transact(|table| table.find(id))?;
    Ok(row.ok_or_else(|| Code::ResourceMissing.because("No such delivery"))?.render())
}

fn list(log: &DeliveryLog, uri: &Uri) -> Result<String, Failure> {
    let Query(parameters) = Query::<Parameters>::try_from_uri(uri)
        .map_err(|rejection| Code::InvalidQueryParam.because(rejection.body_text()))?;
    parameters.check().map_err(|reason| Code::InvalidQueryParam.because(reason))?;

    if let Some(cursor) = &parameters.starting_after
        && log.has_strict_cursors()
        && log.transact(|table| table.find(cursor))?.is_none()
    {
        return Err(Code::InvalidQueryParam.because("starting_after names no delivery"));
    }

    let limit = parameters.limit.unwrap_or(DEFAULT_LIMIT);
    let selection = Selection {
        after: parameters.starting_after.as_deref().unwrap_or_default(),
        event_type: parameters.event_type.as_deref(),
        webhook_id: parameters.webhook.as_deref(),
        status: parameters.status,
        limit: Some(limit + 1),
    };
    let rows = log.transact(|table| table.select(&selection))?;
    let data: Vec<_> = rows.iter().take(limit as usize).map(Delivery::render).collect();
    let (has_more, data) = (rows.len() > data.len(), data.join(","));
    Ok(format!(r#"{{"object":"list","url":"/v1/events","has_more":{has_more},"data":[{data}]}}"#))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    limit: Option<u32>,
    starting_after: Option<String>,
    #[serde(rename = "type")]
    event_type: Option<String>,
    webhook: Option<String>,
    status: Option<DeliveryStatus>,
}

impl Parameters {
    fn check(&self) -> Result<(), String> {
        if self.limit.is_some_and(|limit| !(1..=MAX_LIMIT).contains(&limit)) {
            return Err(format!("limit must be from 1 to {MAX_LIMIT}"));
        }
        for (name, id) in [("starting_after", &self.starting_after), ("webhook", &self.webhook)] {
            if id.as_deref().is_some_and(|id| !is_ulid(id)) {
                return Err(format!("{name} must be a ULID: {ULID_LEN} digits and capitals"));
            }
        }
        if self.event_type.as_deref().is_some_and(|name| !is_type_name(name)) {
            return Err("type must be the name of one event type".to_owned());
        }
        Ok(())
    }
}

/// Only in the form that the log writes, because ids are compared as text.
fn is_ulid(text: &str) -> bool {
    Ulid::from_string(text).is_ok_and(|id| id.to_string() == text)
}

fn is_type_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}
