//! The checks before both routes: the lockout, the key, the rate limit and injected faults. It also
//! logs the requests. All of this lasts until the sandbox stops.

use axum::{http::HeaderMap, response::Response};
use chrono::{DateTime, TimeDelta, Utc};

use super::{Code, failure::Failure};
use crate::{
    desk::{Call, Desk, json_reply},
    fault::InjectedFault,
    rate_limit::{RateLimit, whole_seconds},
    server::{Undated, bearer_token},
};

/// One more within a minute starts the lockout.
const FORGIVEN_AUTH_FAILURES: u32 = 4;
const LOCKOUT: TimeDelta = TimeDelta::seconds(60);
const INJECTED_RATE_LIMIT_SECONDS: i64 = 2;

pub(super) struct Gate {
    /// The header that carries the bare key, in place of `Authorization: Bearer`.
    pub(super) auth_header: Option<String>,
    pub(super) sends_date: bool,
    pub(super) rate_limit: RateLimit,
    pub(super) desk: Desk,
    auth_failures: RateLimit,
    locked_until: DateTime<Utc>,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self {
            auth_header: None,
            sends_date: true,
            rate_limit: RateLimit::default(),
            desk: Desk::default(),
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
        self.desk.mishaps.push(InjectedFault::Reply(Box::new(failure.into_reply())), times);
    }

    /// Answers with the JSON from `read`, unless one of the checks refuses the request.
    pub(super) fn answer(
        &mut self,
        call: &Call,
        now: DateTime<Utc>,
        key: &str,
        read: impl FnOnce() -> Result<String, Failure>,
    ) -> Response {
        let reply = || read().map_or_else(Failure::into_reply, json_reply);
        let refusal = self.admit(call, now, key).err().map(Failure::into_reply);
        let mut response = self.desk.answer(call, now, refusal, reply);
        if !self.sends_date {
            response.extensions_mut().insert(Undated);
        }
        response
    }

    fn admit(&mut self, call: &Call, now: DateTime<Utc>, key: &str) -> Result<(), Failure> {
        if now < self.locked_until {
            let failure = Code::TooManyAuthFailures.because("Too many requests had a wrong key");
            return Err(failure.retry_after(whole_seconds(self.locked_until - now)));
        }
        if !self.has_key(&call.headers, key) {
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
}
