//! The checks before every route: the key, the rate limit and injected faults. It also logs the
//! requests.

use std::{collections::VecDeque, sync::Arc};

use axum::{
    body::Body,
    extract::{Query, State, rejection::BytesRejection},
    http::{
        self, HeaderMap, HeaderValue, Method, StatusCode, Uri,
        header::{CONTENT_TYPE, RETRY_AFTER},
    },
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

use super::{
    call::{Call, Outcome},
    dispatch,
    failure::Failure,
};
use crate::{
    Fault,
    fault::{self, InjectedFault},
    hookbase::Account,
    rate_limit::RateLimit,
    refusal::{Refusal, off_runtime},
    server::{HangUp, bearer_token},
};

const CALLS_A_MINUTE: u32 = 60;
const LOGGED_CALLS: usize = 10_000;

/// One request to the management API, and its result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ApiCall {
    pub at: DateTime<Utc>,
    pub method: String,
    /// With its query, as it was sent.
    pub path: String,
    /// 0 if the connection was dropped unanswered.
    pub status: u16,
}

/// The management API, and its switches, which last until the sandbox stops.
pub(crate) struct Api {
    pub(crate) account: Arc<Account>,
    quirks: Mutex<Quirks>,
    rate_limit: Mutex<RateLimit>,
    traps: Mutex<Vec<Trap>>,
    log: Mutex<VecDeque<ApiCall>>,
}

/// Choices for the behaviour that Hookbase does not document.
#[derive(Clone, Copy, Default)]
pub(super) struct Quirks {
    pub(super) keeps_retried: bool,
    pub(super) odd_shapes: bool,
}

struct Trap {
    method: String,
    path_contains: String,
    effect: Effect,
    times: usize,
}

#[derive(Clone)]
enum Effect {
    Instead(InjectedFault),
    LoseReply,
}

struct Request {
    method: Method,
    uri: Uri,
    key: Option<String>,
    body: Result<Bytes, BytesRejection>,
}

impl Request {
    fn path_and_query(&self) -> &str {
        self.uri.path_and_query().map_or("", |path| path.as_str())
    }
}

impl Api {
    pub(crate) fn new(account: Arc<Account>) -> Self {
        Self {
            account,
            quirks: Mutex::default(),
            rate_limit: Mutex::new(RateLimit::new(CALLS_A_MINUTE)),
            traps: Mutex::default(),
            log: Mutex::default(),
        }
    }

    pub(crate) fn calls(&self) -> Vec<ApiCall> {
        self.log.lock().iter().cloned().collect()
    }

    pub(crate) fn set_rate_limit(&self, calls_a_minute: Option<u32>) {
        self.rate_limit.lock().per_minute = calls_a_minute;
    }

    pub(crate) fn set_keeps_retried(&self, on: bool) {
        self.quirks.lock().keeps_retried = on;
    }

    pub(crate) fn set_odd_shapes(&self, on: bool) {
        self.quirks.lock().odd_shapes = on;
    }

    pub(crate) fn inject(
        &self,
        method: &str,
        path_contains: &str,
        fault: Fault,
        times: usize,
    ) -> Result<(), http::Error> {
        let mishap = in_api_form(fault).try_into()?;
        self.set_trap(method, path_contains, Effect::Instead(mishap), times);
        Ok(())
    }

    pub(crate) fn lose_reply(&self, method: &str, path_contains: &str, times: usize) {
        self.set_trap(method, path_contains, Effect::LoseReply, times);
    }

    fn set_trap(&self, method: &str, path_contains: &str, effect: Effect, times: usize) {
        if times > 0 {
            let (method, path_contains) = (method.to_uppercase(), path_contains.to_owned());
            self.traps.lock().push(Trap { method, path_contains, effect, times });
        }
    }

    fn spring_trap(&self, request: &Request) -> Option<Effect> {
        let mut traps = self.traps.lock();
        let trap = traps.iter_mut().find(|trap| {
            trap.method == request.method.as_str()
                && request.path_and_query().contains(&trap.path_contains)
        })?;
        trap.times -= 1;
        let effect = trap.effect.clone();
        traps.retain(|trap| trap.times > 0);
        Some(effect)
    }

    fn answer_and_record(&self, request: &Request) -> Response {
        // Held throughout, so that calls are carried out one at a time, and a test which sees a
        // call's effect also finds it in the log.
        let mut log = self.log.lock();
        let context = self.account.context();
        let at = context.clock.now();
        let mut response = self.answer(request, at).into_response();
        let request_id = HeaderValue::try_from(context.new_id()).expect("a UUID is ASCII");
        response.headers_mut().entry("x-request-id").or_insert(request_id);

        let unanswered = response.extensions().get::<HangUp>().is_some();
        if log.len() == LOGGED_CALLS {
            log.pop_front();
        }
        log.push_back(ApiCall {
            at,
            method: request.method.to_string(),
            path: request.path_and_query().to_owned(),
            status: if unanswered { 0 } else { response.status().as_u16() },
        });
        response
    }

    fn answer(&self, request: &Request, now: DateTime<Utc>) -> Outcome {
        if request.key != Some(self.account.api_key()) {
            let error = "The API key is missing or wrong";
            return Err(Failure::new(StatusCode::UNAUTHORIZED, "UNAUTHORIZED", error));
        }
        if let Err(seconds) = self.rate_limit.lock().admit(now) {
            let error = "Too many requests in one minute";
            let failure = Failure::new(StatusCode::TOO_MANY_REQUESTS, "RATE_LIMITED", error);
            return Ok(([(RETRY_AFTER, HeaderValue::from(seconds))], failure).into_response());
        }
        Ok(match self.spring_trap(request) {
            None => self.carry_out(request)?,
            Some(Effect::LoseReply) => {
                drop(self.carry_out(request));
                fault::hang_up()
            }
            Some(Effect::Instead(InjectedFault::HangUp)) => fault::hang_up(),
            Some(Effect::Instead(InjectedFault::Reply(reply))) => reply.map(Body::from),
            Some(Effect::Instead(InjectedFault::HalfReply(ending))) => {
                fault::halve(http::Response::new(Bytes::from(r#"{"data":{}}"#)), ending)
            }
        })
    }

    fn carry_out(&self, request: &Request) -> Outcome {
        let body = request.body.as_ref().map_err(|rejection| {
            Failure::new(rejection.status(), "UNREADABLE_BODY", rejection.body_text())
        })?;
        let Query(query) = Query::try_from_uri(&request.uri)
            .map_err(|rejection| Failure::invalid_form(rejection.body_text()))?;
        let call = Call { account: &self.account, quirks: *self.quirks.lock(), query, body };
        let path = request.uri.path().strip_prefix("/api/").unwrap_or_default();
        dispatch(call, request.method.as_str(), path)
    }
}

pub(crate) async fn route(
    State(api): State<Arc<Api>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Response, Refusal> {
    let request = Request { method, uri, key: bearer_token(&headers), body };
    off_runtime(move || Ok(api.answer_and_record(&request))).await
}

/// A 403 reads as it does for a key without the route's scope.
fn in_api_form(fault: Fault) -> Fault {
    let Fault::Status { status: status @ 403, retry_after } = fault else { return fault };
    let mut headers = vec![(CONTENT_TYPE.to_string(), "application/json".to_owned())];
    headers.extend(retry_after.map(|value| (RETRY_AFTER.to_string(), value)));
    let body = json!(Failure::forbidden("This API key lacks the scope for this route"));
    Fault::Reply { status, headers, body: body.to_string().into_bytes() }
}
