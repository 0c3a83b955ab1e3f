//! `GET /v1/poll/{id}`

use std::{collections::HashMap, sync::Arc};

use axum::{
    body::Body,
    extract::{Path, Query, State},
    http::{
        self, HeaderMap, HeaderValue, StatusCode,
        header::{CONTENT_TYPE, DATE, RETRY_AFTER},
    },
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::{
    Account, Endpoint,
    cursor::Cursor,
    page::{self, Stamp},
    queue,
};
use crate::{
    fault::{self, InjectedFault},
    refusal::{Refusal, off_runtime},
    server::{HangUp, bearer_token, http_date},
};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 100;

/// One request to an endpoint's poll URL, and its result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Poll {
    /// By the sandbox's clock, without the endpoint's offset.
    pub at: DateTime<Utc>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
    /// 0 if the connection was dropped unanswered.
    pub status: u16,
    /// The messages in the page, or 0 if no whole page was sent.
    pub served: usize,
}

struct Request {
    token: Option<String>,
    cursor: Option<String>,
    limit: Option<String>,
}

#[derive(Clone, Copy)]
struct Now {
    actual: DateTime<Utc>,
    /// Shifted by the endpoint's clock offset.
    shown: DateTime<Utc>,
}

impl Now {
    fn at(endpoint: &Endpoint) -> Self {
        let actual = endpoint.context().clock.now();
        let offset = TimeDelta::try_seconds(endpoint.switches().clock_offset);
        let shown = offset.and_then(|offset| actual.checked_add_signed(offset)).unwrap_or(actual);
        Self { actual, shown }
    }
}

pub(super) async fn route(
    State(account): State<Arc<Account>>,
    Path(id): Path<String>,
    Query(mut query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let endpoint =
        account.endpoint(&id).filter(Endpoint::is_polled).ok_or_else(Refusal::unknown_endpoint)?;
    let request = Request {
        token: bearer_token(&headers),
        cursor: query.remove("cursor").filter(|cursor| !cursor.is_empty()),
        limit: query.remove("limit"),
    };
    off_runtime(move || Ok(answer_and_record(&endpoint, request))).await
}

fn answer_and_record(endpoint: &Endpoint, request: Request) -> Response {
    // Held throughout, so that polls are timed in the order they are answered, and a test which
    // sees a poll's effect also finds it in the log.
    let mut log = endpoint.log();
    let now = Now::at(endpoint);
    let (mut response, served) =
        answer(endpoint, &request, now).unwrap_or_else(|refusal| (refusal.into_response(), 0));
    response.headers_mut().entry(DATE).or_insert_with(|| http_date(now.shown));
    let unanswered = response.extensions().get::<HangUp>().is_some();
    log.record(Poll {
        at: now.actual,
        cursor: request.cursor,
        limit: request.limit.and_then(|limit| limit.parse().ok()),
        status: if unanswered { 0 } else { response.status().as_u16() },
        served,
    });
    response
}

/// The response, and how many messages it delivers.
fn answer(endpoint: &Endpoint, request: &Request, now: Now) -> Result<(Response, usize), Refusal> {
    if request.token != Some(endpoint.token()) {
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, "The poll token is missing or wrong"));
    }
    if endpoint.is_disabled()? {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "The endpoint is disabled"));
    }
    let ending = match endpoint.switches().mishaps.pop() {
        Some(InjectedFault::Reply(reply)) => return Ok((reply.map(Body::from), 0)),
        Some(InjectedFault::HangUp) => return Ok((fault::hang_up(), 0)),
        Some(InjectedFault::HalfReply(ending)) => Some(ending),
        None => None,
    };
    if let Err(seconds) = endpoint.switches().rate_limit.admit(now.actual) {
        let refusal = Refusal::new(StatusCode::TOO_MANY_REQUESTS, "Too many polls in one minute");
        return Ok((([(RETRY_AFTER, HeaderValue::from(seconds))], refusal).into_response(), 0));
    }
    let (reply, served) = serve_page(endpoint, request, now)?;
    Ok(match ending {
        Some(ending) => (fault::halve(reply, ending), 0),
        None => (reply.map(Body::from), served),
    })
}

fn serve_page(
    endpoint: &Endpoint,
    request: &Request,
    now: Now,
) -> Result<(http::Response<Bytes>, usize), Refusal> {
    let limit = request.limit.as_deref().map_or(Ok(DEFAULT_LIMIT), parse_limit)?;
    let cursor = request.cursor.as_deref().map(parse_cursor).transpose()?;
    let (context, credentials) = (endpoint.context(), endpoint.credentials());
    let page = endpoint
        .transact(|db, id, now| queue::take_page(db, id, cursor, limit, now))?
        .ok_or_else(|| Refusal::bad_request("This endpoint has not served that cursor"))?;

    let timestamp = now.shown.timestamp();
    let stamp =
        Stamp { seed: &context.seed, credentials: &credentials, timestamp, now: now.actual };
    let mut reply = http::Response::new(Bytes::from(page::render(&page, &stamp)));
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    if page.done {
        reply.headers_mut().insert(RETRY_AFTER, endpoint.switches().retry_after.into());
    }
    Ok((reply, page.messages.len()))
}

fn parse_limit(text: &str) -> Result<u32, Refusal> {
    let limit = text.parse().ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
    limit.ok_or_else(|| Refusal::bad_request(format!("The limit must be from 1 to {MAX_LIMIT}")))
}

fn parse_cursor(text: &str) -> Result<Cursor, Refusal> {
    Cursor::decode(text).ok_or_else(|| Refusal::bad_request("The cursor is malformed"))
}
