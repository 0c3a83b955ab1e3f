//! The routes under `/sandbox/`, which no real provider has: publishing, and the test switches.

mod account;
mod delivery_log;
mod vendors;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Path, Query, Request, State},
    http::{
        self, HeaderMap, StatusCode,
        header::{CONTENT_TYPE, HOST, ORIGIN},
        request::Parts,
        uri::Authority,
    },
    middleware,
    routing::{get, post, put},
};
use bytes::Bytes;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};

use crate::{
    DeliveryLog, Endpoint, Fault, Message, Signing,
    hookbase::{Account, Api},
    refusal::{Refusal, off_runtime},
    traffic::Traffic,
    vendors::Vendors,
};

pub(crate) const PUBLISH_PATH: &str = "/sandbox/publish";

/// Well past Creel's own size limit, which tests need to exceed, and within SQLite's for one row.
const MAX_REQUEST_BYTES: usize = 512 << 20;
const CURL_DEFAULT_TYPE: &str = "application/x-www-form-urlencoded";

type Reply = Result<Json<Value>, Refusal>;

pub(crate) fn router(
    api: Arc<Api>,
    log: DeliveryLog,
    vendors: Vendors,
    traffic: Arc<Traffic>,
    handler: Router,
) -> Router {
    Router::new()
        .route(PUBLISH_PATH, post(publish))
        .route("/sandbox/endpoints", post(add_endpoint))
        .route("/sandbox/endpoints/{id}", get(inspect).patch(adjust))
        .route("/sandbox/endpoints/{id}/messages", post(publish_all))
        .route("/sandbox/endpoints/{id}/faults", post(inject))
        .route("/sandbox/endpoints/{id}/rotate-token", post(rotate_token))
        .route("/sandbox/endpoints/{id}/forget-cursors", post(forget_cursors))
        .route("/sandbox/endpoints/{id}/expire", post(expire))
        .with_state(api.account.clone())
        .merge(account::router(api))
        .merge(delivery_log::router(log))
        .merge(vendors::router(vendors))
        .route("/sandbox/traffic", put(set_traffic).with_state(traffic))
        .merge(handler)
        .route_layer(middleware::map_request(refuse_web_pages))
        .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
}

/// These routes take no token, and any web page can make the browser call loopback. A page's
/// request has an `Origin` header, or else a host name that its owner points at 127.0.0.1.
async fn refuse_web_pages(request: Request) -> Result<Request, Refusal> {
    let host = request.headers().get(HOST).and_then(|h| Authority::try_from(h.as_bytes()).ok());
    let addressed_to_loopback = host.is_some_and(|host| {
        ["127.0.0.1", "localhost"].iter().any(|name| host.host().eq_ignore_ascii_case(name))
    });
    if addressed_to_loopback && !request.headers().contains_key(ORIGIN) {
        return Ok(request);
    }
    let reason = "Web pages may not use the sandbox: send no Origin, and a Host of 127.0.0.1";
    Err(Refusal::new(StatusCode::FORBIDDEN, reason))
}

#[derive(Deserialize)]
struct PublishQuery {
    #[serde(default, rename = "type")]
    event_type: String,
}

async fn publish(
    State(account): State<Arc<Account>>,
    Query(PublishQuery { event_type }): Query<PublishQuery>,
    headers: HeaderMap,
    body: Bytes,
) -> Reply {
    if event_type.is_empty() {
        return Err(Refusal::bad_request("Name the event's type, as in ?type=order.created"));
    }
    off_runtime(move || {
        let body = String::from_utf8(body.into()).map_err(|error| {
            Refusal::bad_request(format!("A polled message's body must be UTF-8 text: {error}"))
        })?;
        let content_type = Some(content_type(&headers, &body).to_owned());
        let message = Message { event_type, body, content_type, ..Message::default() };
        let endpoint = account.endpoint(&account.default_endpoint().id());
        let ids = endpoint.ok_or_else(Refusal::unknown_endpoint)?.try_publish_all(vec![message])?;
        Ok(Json(json!({ "id": ids[0] })))
    })
    .await
}

fn content_type<'a>(headers: &'a HeaderMap, body: &str) -> &'a str {
    let is_json = || serde_json::from_str::<IgnoredAny>(body).is_ok();
    match headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()) {
        None | Some(CURL_DEFAULT_TYPE) if is_json() => "application/json",
        None => "text/plain",
        Some(declared) => declared,
    }
}

async fn add_endpoint(State(account): State<Arc<Account>>) -> Reply {
    let endpoint = account.add_endpoint()?;
    Ok(Json(json!({
        "id": endpoint.id(),
        "url": endpoint.poll_url(),
        "token": endpoint.token(),
        "signing_secret": endpoint.signing_secret(),
    })))
}

async fn inspect(Named(endpoint): Named) -> Reply {
    Ok(Json(json!({
        "unacknowledged": endpoint.backlog()?,
        "polls": endpoint.polls(),
        "token": endpoint.token(),
        "signing_secret": endpoint.signing_secret(),
    })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Adjustments {
    retry_after: Option<u32>,
    #[serde(default, deserialize_with = "present_even_if_null")]
    rate_limit: Option<Option<u32>>,
    clock_offset: Option<i64>,
    signing: Option<Signing>,
}

fn present_even_if_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<Option<T>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

async fn adjust(Named(endpoint): Named, Parsed(adjustments): Parsed<Adjustments>) -> Reply {
    if let Some(signing) = adjustments.signing {
        endpoint.try_set_signing(signing)?;
    }
    if let Some(seconds) = adjustments.retry_after {
        endpoint.set_retry_after(seconds);
    }
    if let Some(polls_a_minute) = adjustments.rate_limit {
        endpoint.set_rate_limit(polls_a_minute);
    }
    if let Some(seconds) = adjustments.clock_offset {
        endpoint.set_clock_offset(seconds);
    }
    Ok(Json(json!({ "signing_secret": endpoint.signing_secret() })))
}

async fn publish_all(Named(endpoint): Named, Parsed(messages): Parsed<Vec<Message>>) -> Reply {
    off_runtime(move || Ok(Json(json!({ "ids": endpoint.try_publish_all(messages)? })))).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Injection {
    fault: Fault,
    times: Option<usize>,
}

async fn inject(Named(endpoint): Named, Parsed(injection): Parsed<Injection>) -> Reply {
    endpoint.try_inject(injection.fault, injection.times.unwrap_or(1)).map_err(invalid_header)?;
    Ok(Json(json!({})))
}

fn invalid_header(error: http::Error) -> Refusal {
    Refusal::bad_request(format!("HTTP cannot carry that fault: {error}"))
}

async fn expire(Named(endpoint): Named) -> Reply {
    endpoint.try_expire()?;
    Ok(Json(json!({})))
}

async fn rotate_token(Named(endpoint): Named) -> Reply {
    Ok(Json(json!({ "token": endpoint.try_rotate_token()? })))
}

async fn forget_cursors(Named(endpoint): Named) -> Reply {
    endpoint.try_forget_cursors()?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    on: bool,
}

async fn set_traffic(State(traffic): State<Arc<Traffic>>, Parsed(switch): Parsed<Switch>) -> Reply {
    traffic.set(switch.on)?;
    Ok(Json(json!({ "on": switch.on })))
}

/// The endpoint that the path names, by its id or as `default`.
struct Named(Endpoint);

impl FromRequestParts<Arc<Account>> for Named {
    type Rejection = Refusal;

    async fn from_request_parts(
        parts: &mut Parts,
        account: &Arc<Account>,
    ) -> Result<Self, Refusal> {
        let endpoint = match Path::<String>::from_request_parts(parts, account).await {
            Ok(Path(id)) if id == "default" => account.endpoint(&account.default_endpoint().id()),
            Ok(Path(id)) => account.endpoint(&id),
            Err(_) => None,
        };
        endpoint.map(Self).ok_or_else(Refusal::unknown_endpoint)
    }
}

/// A JSON body. Unlike `axum::Json` it asks for no content type, so that `curl -d` is enough.
struct Parsed<T>(T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Parsed<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        let body = Bytes::from_request(request, state)
            .await
            .map_err(|rejection| Refusal::new(rejection.status(), rejection.body_text()))?;
        serde_json::from_slice(&body)
            .map(Self)
            .map_err(|error| Refusal::bad_request(format!("The body cannot be read: {error}")))
    }
}
