//! Simulates the sources of one project at Hookdeck, and their requests.

use axum::{
    Router,
    extract::{Path, Query, State},
    http::{HeaderMap, Method, StatusCode, Uri},
    response::Response,
    routing::{any, get},
};
use bytes::Bytes;
use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Letter, MailboxApi, write_secret};
use crate::{
    context::Context,
    desk::Call,
    error::or_panic,
    feed::{Event, Failure, Feed, Outcome, Place, Table, Vendor, ok},
    refusal::{Refusal, off_runtime},
    server::bearer_token,
};

const BASE_PATH: &str = "/hookdeck/2025-07-01";
const PUBLIC_PATH: &str = "/hookdeck/in";
const PROJECT: &str = "tm_tackleshop";
const CREATED_AT: &str = "2026-01-05T09:00:00.000Z";
/// Their ids and names. Only the first receives requests.
const SOURCES: [(&str, &str); 2] =
    [("src_storefront", "storefront"), ("src_warehouse", "warehouse")];
const DEFAULT_LIMIT: u32 = 100;
const MAX_LIMIT: u32 = 255;

pub(crate) const VENDOR: Vendor = Vendor {
    name: "hookdeck",
    retention: TimeDelta::days(3),
    token_prefix: "",
    write_secret,
    new_id: |context| context.new_prefixed_id("req_", 20),
    authenticate: |call, token| match bearer_token(&call.headers).is_some_and(|sent| sent == token)
    {
        true => Ok(()),
        false => Err(failure(StatusCode::UNAUTHORIZED, "The API key is missing or wrong")),
    },
    throttled: |_, until| {
        let date = until.format("%a, %d %b %Y %H:%M:%S GMT");
        failure(StatusCode::TOO_MANY_REQUESTS, "Too many requests").with_header("retry-after", date)
    },
};

#[derive(Clone)]
pub enum HookdeckApi {}

impl MailboxApi for HookdeckApi {}

/// The requests of one source.
pub type Hookdeck = Feed<HookdeckApi>;

impl Hookdeck {
    /// The API's base.
    pub fn url(&self) -> String {
        format!("{}{BASE_PATH}", self.context().base_url)
    }

    pub fn source_id(&self) -> &'static str {
        SOURCES[0].0
    }

    /// The URL that keeps the requests which are sent to it.
    pub fn public_url(&self) -> String {
        public_url(self.context(), self.source_id())
    }

    /// From now on, the bodies of exactly these requests get a 500.
    ///
    /// # Panics
    /// If the database fails. This is a switch for tests.
    #[track_caller]
    pub fn set_broken_bodies(&self, ids: &[String]) {
        or_panic(self.transact(|table| {
            table.db.execute("DELETE FROM hookdeck_broken_bodies", [])?;
            let sql = "INSERT INTO hookdeck_broken_bodies VALUES (?1)";
            ids.iter().try_for_each(|id| table.db.execute(sql, [id]).map(drop))
        }));
    }
}

fn public_url(context: &Context, source: &str) -> String {
    format!("{}{PUBLIC_PATH}/{source}", context.base_url)
}

pub(crate) fn router(hookdeck: Hookdeck) -> Router {
    let public_path = format!("{PUBLIC_PATH}/{}", SOURCES[0].0);
    Router::new()
        .route(&public_path, any(receive))
        .route(&format!("{public_path}/{{*rest}}"), any(receive))
        .route(&format!("{BASE_PATH}/sources"), get(list_sources))
        .route(&format!("{BASE_PATH}/sources/{{id}}"), get(retrieve_source))
        .route(&format!("{BASE_PATH}/requests"), get(list_requests))
        .route(&format!("{BASE_PATH}/requests/{{id}}/raw_body"), get(raw_body))
        .with_state(hookdeck)
}

async fn receive(
    State(hookdeck): State<Hookdeck>,
    (method, uri, headers): (Method, Uri, HeaderMap),
    body: Bytes,
) -> Result<StatusCode, Refusal> {
    let base = format!("{PUBLIC_PATH}/{}", hookdeck.source_id());
    let letter = Letter::of_request(&base, (method, uri, headers, body));
    off_runtime(move || Ok(hookdeck.try_receive(&[letter]).map(|_| StatusCode::OK)?)).await
}

async fn list_sources(State(hookdeck): State<Hookdeck>, call: Call) -> Result<Response, Refusal> {
    let list = |table: &Table, _: &Call| {
        let models = SOURCES.map(|it| source(table, it));
        ok(&json!({ "pagination": {}, "count": models.len(), "models": models }))
    };
    hookdeck.answer(call, list).await
}

async fn retrieve_source(
    State(hookdeck): State<Hookdeck>,
    Path(id): Path<String>,
    call: Call,
) -> Result<Response, Refusal> {
    let found = SOURCES.into_iter().find(|it| it.0 == id);
    hookdeck.answer(call, move |table, _| ok(&source(table, found.ok_or_else(not_found)?))).await
}

fn source(table: &Table, (id, name): (&str, &str)) -> Value {
    json!({
        "id": id,
        "name": name,
        "team_id": PROJECT,
        "url": public_url(table.context, id),
        "type": "WEBHOOK",
        "disabled_at": null,
        "updated_at": CREATED_AT,
        "created_at": CREATED_AT,
    })
}

async fn list_requests(State(hookdeck): State<Hookdeck>, call: Call) -> Result<Response, Refusal> {
    hookdeck.answer(call, page).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    source_id: Option<String>,
    #[serde(rename = "created_at[gte]")]
    since: Option<DateTime<Utc>>,
    order_by: Option<String>,
    dir: Option<String>,
    include: Option<String>,
    limit: Option<u32>,
    next: Option<String>,
}

fn page(table: &Table, call: &Call) -> Outcome {
    let invalid = |message: &str| failure(StatusCode::UNPROCESSABLE_ENTITY, message);
    let Query(Parameters { source_id, since, order_by, dir, include, limit, next }) =
        Query::try_from_uri(&call.uri).map_err(|rejection| invalid(&rejection.body_text()))?;
    let limit @ ..=MAX_LIMIT = limit.unwrap_or(DEFAULT_LIMIT) else {
        return Err(invalid("The limit is too large"));
    };
    let floor = since.map_or(Place::FIRST, Place::before);
    let cursor = next.map(|id| table.with_id(&id)?.ok_or_else(|| invalid("The cursor is unknown")));
    let cursor = cursor.transpose()?.map(|event| event.place());
    let (events, has_more) = match dir.as_deref() {
        _ if source_id.is_some_and(|id| id != SOURCES[0].0) => (Vec::new(), false),
        Some("asc") => {
            table.oldest(cursor.map_or(floor, |it| it.max(floor)), Place::LAST, limit)?
        }
        _ => table.newest(floor, cursor.unwrap_or(Place::LAST), limit)?,
    };
    let models = events.iter().map(|event| row(table, event, include.is_some()));
    let models = models.collect::<Result<Vec<_>, _>>()?;
    let mut pagination = json!({ "order_by": order_by, "dir": dir, "limit": limit });
    if let Some(last) = events.last().filter(|_| has_more) {
        pagination["next"] = last.id.clone().into();
    }
    ok(&json!({ "pagination": pagination, "count": models.len(), "models": models }))
}

fn row(table: &Table, event: &Event, has_data: bool) -> serde_json::Result<Value> {
    let at = event.at.to_rfc3339_opts(SecondsFormat::Millis, true);
    let mut row = json!({
        "id": event.id,
        "team_id": PROJECT,
        "source_id": SOURCES[0].0,
        "verified": false,
        "rejection_cause": "NO_CONNECTION",
        "events_count": 0,
        "ingested_at": at,
        "created_at": at,
        "updated_at": at,
    });
    if has_data {
        let letter = Letter::of_event(table, event)?;
        let parsed = serde_json::from_slice::<Value>(&letter.body()).ok();
        let Letter { path, query, mut headers, .. } = letter;
        headers.remove("host");
        let query = query.unwrap_or_default();
        row["data"] = json!({ "path": path, "query": query, "headers": headers, "body": parsed });
    }
    Ok(row)
}

async fn raw_body(
    State(hookdeck): State<Hookdeck>,
    Path(id): Path<String>,
    call: Call,
) -> Result<Response, Refusal> {
    let read = move |table: &Table, _: &Call| {
        if table.db.prepare("SELECT 1 FROM hookdeck_broken_bodies WHERE id = ?1")?.exists([&id])? {
            return Err(failure(StatusCode::INTERNAL_SERVER_ERROR, "The body cannot be read"));
        }
        let letter = Letter::of_event(table, &table.with_id(&id)?.ok_or_else(not_found)?)?;
        ok(&json!({ "body": String::from_utf8_lossy(&letter.body()) }))
    };
    hookdeck.answer(call, read).await
}

fn not_found() -> Failure {
    failure(StatusCode::NOT_FOUND, "Not Found")
}

fn failure(status: StatusCode, message: &str) -> Failure {
    let code = status.canonical_reason().unwrap_or("").to_uppercase().replace(' ', "_");
    Failure::new(status, &json!({ "code": code, "status": status.as_u16(), "message": message }))
}
