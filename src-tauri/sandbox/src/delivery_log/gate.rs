//! What stands before both routes: the lockout, the key, the rate limit, injected faults and the
//! list of requests. All of it lasts until the sandbox stops.

use std::collections::VecDeque;

use axum::{
    body::Body,
    http::{HeaderMap, Uri},
    response::Response,
};
use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;

use super::{
    Code,
    failure::{Failure, json_reply},
};
use crate::{
    fault::{self, Mishap, Mishaps},
    rate_limit::{RateLimit, whole_seconds},
    server::{HangUp, Undated, bearer_token},
};

/// One more within a minute starts the lockout.
const FORGIVEN_AUTH_FAILURES: u32 = 4;
const LOCKOUT: TimeDelta = TimeDelta::seconds(60);
const INJECTED_RATE_LIMIT_SECONDS: i64 = 2;
const LOGGED_REQUESTS: usize = 10_000;

/// One request to the log's API, and what came of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LogRequest {
    pub at: DateTime<Utc>,
    /// With its query, as it was sent.
    pub path: String,
    /// 0 if the connection was dropped unanswered.
    pub status: u16,
}

pub(super) struct Gate {
    /// The header that carries the bare key, in place of `Authorization: Bearer`.
    pub(super) auth_header: Option<String>,
    pub(super) sends_date: bool,
    pub(super) rate_limit: RateLimit,
    pub(super) mishaps: Mishaps,
    pub(super) requests: VecDeque<LogRequest>,
    auth_failures: RateLimit,
    locked_until: DateTime<Utc>,
}

pub(super) struct Request {
    pub(super) at: DateTime<Utc>,
    pub(super) uri: Uri,
    pub(super) headers: HeaderMap,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self {
            auth_header: None,
            sends_date: true,
            rate_limit: RateLimit::default(),
            mishaps: Mishaps::default(),
            requests: VecDeque::new(),
            auth_failures: RateLimit::new(FORGIVEN_AUTH_FAILURES),
            locked_until: DateTime::UNIX_EPOCH,
        }
    }

    pub(super) fn refuse(&mut self, code: Code, times: usize) {
        let failure = code.because("An error injected into the sandbox");
        let failure = match code {
            Code::RateLimitExceeded => failure.retry_after(INJECTED_RATE_LIMIT_SECONDS),
            Code::TooManyAuthFailures => failure.retry_after(LOCKOUT.num_seconds()),
            _ => failure,
        };
        self.mishaps.push(Mishap::Reply(Box::new(failure.into_reply())), times);
    }

    /// Answers with the JSON that `read` gives, unless something here stands in the way.
    pub(super) fn answer(
        &mut self,
        request: &Request,
        key: &str,
        read: impl FnOnce() -> Result<String, Failure>,
    ) -> Response {
        let reply = || read().map_or_else(Failure::into_reply, json_reply);
        let mut response = match self.admit(request, key).map(|()| self.mishaps.pop()) {
            Err(failure) => failure.into_reply().map(Body::from),
            Ok(None) => reply().map(Body::from),
            Ok(Some(Mishap::Reply(instead))) => instead.map(Body::from),
            Ok(Some(Mishap::HangUp)) => fault::hang_up(),
            Ok(Some(Mishap::HalfReply(ending))) => fault::halve(reply(), ending),
        };
        if !self.sends_date {
            response.extensions_mut().insert(Undated);
        }
        self.record(request, &response);
        response
    }

    fn admit(&mut self, request: &Request, key: &str) -> Result<(), Failure> {
        let now = request.at;
        if now < self.locked_until {
            let failure = Code::TooManyAuthFailures.because("Too many requests had a wrong key");
            return Err(failure.retry_after(whole_seconds(self.locked_until - now)));
        }
        if !self.has_key(&request.headers, key) {
            if self.auth_failures.admit(now).is_err() {
                self.locked_until = now + LOCKOUT;
            }
            return Err(Code::AuthenticationError.because("The API key is missing or wrong"));
        }
        self.rate_limit.admit(now).map_err(|seconds| {
            Code::RateLimitExceeded.because("Too many requests in one minute").retry_after(seconds)
        })
    }

    fn has_key(&self, headers: &HeaderMap, key: &str) -> bool {
        match &self.auth_header {
            Some(name) => headers.get(name).is_some_and(|sent| sent == key),
            None => bearer_token(headers).is_some_and(|sent| sent == key),
        }
    }

    fn record(&mut self, request: &Request, response: &Response) {
        let unanswered = response.extensions().get::<HangUp>().is_some();
        if self.requests.len() == LOGGED_REQUESTS {
            self.requests.pop_front();
        }
        self.requests.push_back(LogRequest {
            at: request.at,
            path: request.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            status: if unanswered { 0 } else { response.status().as_u16() },
        });
    }
}
