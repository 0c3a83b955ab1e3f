//! Simulates Stripe. `GET /v1/events` and `GET /v1/events/{id}` are here.

pub(crate) mod connect;
pub(crate) mod thin;

use std::collections::HashMap;

use axum::{
    Router,
    extract::{Query, Request, State},
    http::StatusCode,
    middleware::{self, Next},
    response::Response,
    routing::get,
};
use chrono::TimeDelta;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use crate::{
    Error,
    desk::{Call, json_reply},
    feed::{Event, Failure, Feed, Outcome, Place, Table, Vendor},
    refusal::Refusal,
    server::bearer_token,
};
use connect::Account;

const BASE_PATH: &str = "/stripe";
const API_VERSION: &str = "2026-12-16.endive";
const DEFAULT_LIMIT: u32 = 10;
const MAX_LIMIT: u32 = 100;

pub(crate) const VENDOR: Vendor = Vendor {
    name: "stripe",
    retention: TimeDelta::days(30),
    token_prefix: "sk_test_",
    write_secret: |key| format!("whsec_{}", hex::encode(key)),
    new_id: |context| context.new_prefixed_id("evt_", 24),
    authenticate: |call, token| {
        if bearer_token(&call.headers).is_some_and(|sent| sent == token) {
            return Ok(());
        }
        Err(failure(StatusCode::UNAUTHORIZED, "The API key is missing or wrong", json!({})))
    },
    throttled: |_, _| {
        failure(StatusCode::TOO_MANY_REQUESTS, "Too many requests", json!({ "code": "rate_limit" }))
    },
};

#[derive(Clone)]
pub enum StripeApi {}

/// One account's events, in test mode.
pub type Stripe = Feed<StripeApi>;

#[derive(Clone)]
pub enum StripeListApi {}

/// The events of a connected account, or the thin events. They are read with the key of [`Stripe`],
/// so only publishing and purging have an effect here.
pub type StripeList = Feed<StripeListApi>;

impl Stripe {
    /// The events that are published from now on have this version.
    pub(crate) fn try_set_api_version(&self, version: &str) -> Result<(), Error> {
        let sql = "INSERT OR REPLACE INTO stripe_api_versions VALUES (?1, ?2)";
        self.transact(|table| table.db.execute(sql, (table.next_number()?, version)).map(drop))
    }

    /// The API's base.
    pub fn url(&self) -> String {
        format!("{}{BASE_PATH}", self.context().base_url)
    }
}

/// The delivery log has the same paths, so Stripe's are under a base path. Its SDKs cannot be given
/// one, so at the log's paths the key tells which of the two is meant.
pub(crate) fn router(stripe: Stripe, log: Router) -> Router {
    let under = |base: &str| {
        Router::new()
            .route(&format!("{base}/v1/events"), get(list))
            .route(&format!("{base}/v1/events/{{id}}"), get(retrieve))
            .with_state(stripe.clone())
    };
    let further = |base: &str| {
        Router::new()
            .route(&format!("{base}/v1/accounts"), get(connect::list))
            .route(&format!("{base}{}", thin::PATH), get(thin::list))
            .with_state(stripe.clone())
    };
    under(BASE_PATH)
        .merge(further(BASE_PATH))
        .merge(further(""))
        .merge(log.route_layer(middleware::from_fn_with_state(under(""), divert)))
}

async fn divert(State(stripe): State<Router>, request: Request, log: Next) -> Response {
    let key = bearer_token(request.headers()).unwrap_or_default();
    if !key.starts_with("sk_") && !key.starts_with("rk_") {
        return log.run(request).await;
    }
    let Ok(response) = TowerToHyperService::new(stripe).call(request).await;
    response
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    limit: Option<u32>,
    starting_after: Option<String>,
    ending_before: Option<String>,
    #[serde(rename = "created[gt]")]
    after: Option<i64>,
    #[serde(rename = "created[gte]")]
    from: Option<i64>,
    #[serde(rename = "created[lt]")]
    before: Option<i64>,
    #[serde(rename = "created[lte]")]
    until: Option<i64>,
}

async fn list(State(stripe): State<Stripe>, call: Call) -> Result<Response, Refusal> {
    stripe.answer(call, page).await
}

async fn retrieve(State(stripe): State<Stripe>, call: Call) -> Result<Response, Refusal> {
    stripe
        .answer(call, |table, call| {
            let (table, account) = as_account(table, call)?;
            let id = call.uri.path().rsplit('/').next().unwrap_or_default();
            pretty(&render(&table, account, find(&table, id, "id", StatusCode::NOT_FOUND)?)?)
        })
        .await
}

/// The events that the request may see, and the id of the connected account that it is made as.
fn as_account<'a>(
    table: &Table<'a>,
    call: &Call,
) -> Result<(Table<'a>, Option<&'static str>), Failure> {
    let account = Account::named_by(call)?;
    Ok((table.beside(account.map_or(&VENDOR, |it| &it.vendor))?, account.map(|it| it.id)))
}

fn page(table: &Table, call: &Call) -> Outcome {
    let (ref table, account) = as_account(table, call)?;
    let bad = |message: &str| failure(StatusCode::BAD_REQUEST, message, json!({}));
    let Query(Parameters { limit, starting_after, ending_before, after, from, before, until }) =
        Query::try_from_uri(&call.uri).map_err(|rejection| bad(&rejection.body_text()))?;
    let limit @ 1..=MAX_LIMIT = limit.unwrap_or(DEFAULT_LIMIT) else {
        return Err(bad(&format!("limit must be from 1 to {MAX_LIMIT}")));
    };

    let next_second = |seconds: Option<i64>| seconds.map(|seconds| seconds.saturating_add(1));
    let floor = from.max(next_second(after)).map_or(Place::FIRST, Place::before_second);
    let ceiling = before.into_iter().chain(next_second(until)).min();
    let ceiling = ceiling.map_or(Place::LAST, Place::before_second);
    let cursor = |id, name| find(table, id, name, StatusCode::BAD_REQUEST).map(|at| at.place());
    let (events, has_more) = match (&starting_after, &ending_before) {
        (None, None) => table.newest(floor, ceiling, limit)?,
        (Some(id), None) => {
            table.newest(floor, ceiling.min(cursor(id, "starting_after")?), limit)?
        }
        (None, Some(id)) => {
            let floor = floor.max(cursor(id, "ending_before")?);
            let (events, has_more) = table.oldest(floor, ceiling, limit)?;
            (events.into_iter().rev().collect(), has_more)
        }
        (Some(_), Some(_)) => return Err(bad("Send starting_after or ending_before, not both")),
    };
    let data =
        events.into_iter().map(|event| render(table, account, event)).collect::<Result<_, _>>()?;
    pretty(&List { object: "list", data, has_more, url: "/v1/events" })
}

fn find(
    table: &Table,
    id: &str,
    parameter: &str,
    if_missing: StatusCode,
) -> Result<Event, Failure> {
    table.with_id(id)?.ok_or_else(|| {
        let details = json!({ "code": "resource_missing", "param": parameter });
        failure(if_missing, &format!("No such event: '{id}'"), details)
    })
}

#[derive(Serialize)]
struct List {
    object: &'static str,
    data: Vec<Rendered>,
    has_more: bool,
    url: &'static str,
}

#[derive(Serialize)]
struct Rendered {
    id: String,
    object: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<&'static str>,
    api_version: String,
    created: i64,
    data: Data,
    livemode: bool,
    pending_webhooks: u32,
    request: Value,
    #[serde(rename = "type")]
    event_type: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Data {
    object: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_attributes: Option<Box<RawValue>>,
}

impl Data {
    /// A payload is the event's object, unless it is the whole `data` of an update.
    fn of(payload: Box<RawValue>) -> Self {
        let whole = serde_json::from_str::<Self>(payload.get()).ok();
        let is_object = payload.get().starts_with('{');
        let update = whole.filter(|data| is_object && data.previous_attributes.is_some());
        update.unwrap_or(Self { object: payload, previous_attributes: None })
    }
}

/// The part of a whole event that is published. The sandbox adds the rest when it serves it.
pub(crate) fn payload_of(event: &str) -> &str {
    fn member<'a>(json: &'a str, key: &str) -> Option<&'a str> {
        let members: HashMap<&str, &RawValue> = serde_json::from_str(json).ok()?;
        members.get(key).map(|&value| value.get())
    }
    let data = member(event, "data").unwrap_or(event);
    let is_update = member(data, "previous_attributes").is_some();
    member(data, "object").filter(|_| !is_update).unwrap_or(data)
}

fn render(
    table: &Table,
    account: Option<&'static str>,
    event: Event,
) -> rusqlite::Result<Rendered> {
    let sql = "SELECT version FROM stripe_api_versions WHERE first_number <= ?1
               ORDER BY first_number DESC";
    let changed =
        table.db.prepare_cached(sql)?.query_row([event.number], |row| row.get(0)).optional()?;
    Ok(Rendered {
        id: event.id,
        object: "event",
        account,
        api_version: changed.filter(|_| account.is_none()).unwrap_or(API_VERSION.into()),
        created: event.at.timestamp(),
        data: Data::of(event.payload),
        livemode: false,
        pending_webhooks: 0,
        request: json!({ "id": null, "idempotency_key": null }),
        event_type: event.event_type,
    })
}

fn pretty(body: &impl Serialize) -> Outcome {
    Ok(json_reply(serde_json::to_string_pretty(body)?))
}

fn failure(status: StatusCode, message: &str, mut error: Value) -> Failure {
    error["message"] = message.into();
    error["type"] = "invalid_request_error".into();
    Failure::new(status, &json!({ "error": error }))
}
