//! Simulates one mailbox at Svix Play.

use axum::{
    Router,
    extract::{Query, State},
    http::{HeaderMap, Method, StatusCode, Uri},
    response::Response,
    routing::{any, get, post},
};
use bytes::Bytes;
use chrono::{SecondsFormat, TimeDelta};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Letter, MailboxApi, write_secret};
use crate::{
    desk::Call,
    feed::{Event, Failure, Feed, Outcome, Table, Vendor, ok},
    refusal::{Refusal, off_runtime},
};

const BASE_PATH: &str = "/svix-play/api/v1";
const GENERATE_PATH: &str = "/token/generate/";
const PAGE_SIZE: u32 = 300;

pub(crate) const VENDOR: Vendor = Vendor {
    name: "svix-play",
    retention: TimeDelta::days(7),
    token_prefix: "e_",
    write_secret,
    new_id: |context| context.new_prefixed_id("", 27),
    authenticate: |call, token| {
        let path = call.uri.path();
        match path.ends_with(GENERATE_PATH) || path.ends_with(&format!("/{token}/")) {
            true => Ok(()),
            false => Err(failure(StatusCode::UNAUTHORIZED, "There is no such token")),
        }
    },
    throttled: |_, _| failure(StatusCode::TOO_MANY_REQUESTS, "Too many requests"),
};

#[derive(Clone)]
pub enum SvixPlayApi {}

impl MailboxApi for SvixPlayApi {}

/// One mailbox. Asking for a new one gives its token.
pub type SvixPlay = Feed<SvixPlayApi>;

impl SvixPlay {
    /// The API's base.
    pub fn url(&self) -> String {
        format!("{}{BASE_PATH}", self.context().base_url)
    }

    /// The URL that keeps the requests which are sent to it.
    pub fn public_url(&self) -> String {
        format!("{}/in/{}/", self.url(), self.token())
    }
}

pub(crate) fn router(play: SvixPlay) -> Router {
    Router::new()
        .route(&format!("{BASE_PATH}{GENERATE_PATH}"), post(generate))
        .route(&format!("{BASE_PATH}/in/{{*rest}}"), any(receive))
        .route(&format!("{BASE_PATH}/history/{{token}}/"), get(history))
        .with_state(play)
}

async fn generate(State(play): State<SvixPlay>, call: Call) -> Result<Response, Refusal> {
    let token = play.token();
    play.answer(call, move |_, _| ok(&json!({ "token": token }))).await
}

async fn receive(
    State(play): State<SvixPlay>,
    (method, uri, headers): (Method, Uri, HeaderMap),
    body: Bytes,
) -> Result<StatusCode, Refusal> {
    let base = format!("{BASE_PATH}/in/{}", play.token());
    if !uri.path().starts_with(&base) {
        return Ok(StatusCode::NOT_FOUND);
    }
    let letter = Letter::of_request(&base, (method, uri, headers, body));
    off_runtime(move || Ok(play.try_receive(&[letter]).map(|_| StatusCode::NO_CONTENT)?)).await
}

async fn history(State(play): State<SvixPlay>, call: Call) -> Result<Response, Refusal> {
    let token = play.token();
    play.answer(call, move |table, call| page(table, call, &token)).await
}

fn page(table: &Table, call: &Call, token: &str) -> Outcome {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Parameters {
        iterator: Option<String>,
    }

    let bad = |message: &str| failure(StatusCode::BAD_REQUEST, message);
    let Query(Parameters { iterator }) =
        Query::try_from_uri(&call.uri).map_err(|rejection| bad(&rejection.body_text()))?;
    let first = match &iterator {
        Some(id) => table.with_id(id)?.ok_or_else(|| bad("There is no such request"))?.number + 1,
        None => 0,
    };
    let (events, _) = table.published_from(first, i64::MIN, PAGE_SIZE)?;
    let data = events.iter().map(|event| row(table, event, token));
    let iterator = events.last().map(|event| event.id.clone()).or(iterator);
    ok(&json!({ "iterator": iterator, "data": data.collect::<Result<Vec<_>, _>>()? }))
}

fn row(table: &Table, event: &Event, token: &str) -> serde_json::Result<Value> {
    let Letter { method, path, query, headers, body_base64, .. } = Letter::of_event(table, event)?;
    let query = query.map_or(String::new(), |query| format!("?{query}"));
    Ok(json!({
        "id": event.id,
        "url": format!("{BASE_PATH}/in/{token}{path}{query}"),
        "method": method,
        "created_at": event.at.to_rfc3339_opts(SecondsFormat::Nanos, true),
        "body": body_base64,
        "headers": headers,
        "response": { "status_code": 204, "headers": {}, "body": "" },
        "ip": null,
    }))
}

fn failure(status: StatusCode, detail: &str) -> Failure {
    Failure::new(status, &json!({ "detail": detail }))
}
