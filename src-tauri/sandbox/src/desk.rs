//! The last step before a provider replies: it applies injected faults, and logs the request.

use std::collections::VecDeque;

use axum::{
    body::Body,
    extract::FromRequestParts,
    http::{self, HeaderMap, HeaderValue, Method, Uri, header::CONTENT_TYPE, request::Parts},
    response::Response,
};
use bytes::Bytes;
use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::{
    fault::{self, InjectedFault, InjectedFaults},
    server::HangUp,
};

const LOGGED_REQUESTS: usize = 10_000;

pub(crate) type Reply = http::Response<Bytes>;

/// One request to a provider's API, and its result.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LogRequest {
    pub at: DateTime<Utc>,
    pub method: String,
    /// With its query, as it was sent.
    pub path: String,
    /// 0 if the connection was dropped unanswered.
    pub status: u16,
}

/// A request, apart from its body.
pub(crate) struct Call {
    method: Method,
    pub(crate) uri: Uri,
    pub(crate) headers: HeaderMap,
}

impl<S: Sync> FromRequestParts<S> for Call {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Self::Rejection> {
        let Parts { method, uri, headers, .. } = parts;
        Ok(Self { method: method.clone(), uri: uri.clone(), headers: headers.clone() })
    }
}

#[derive(Default)]
pub(crate) struct Desk {
    pub(crate) mishaps: InjectedFaults,
    requests: VecDeque<LogRequest>,
}

impl Desk {
    /// Sends the refusal if there is one, or else the next fault, or else what `reply` gives.
    pub(crate) fn answer(
        &mut self,
        call: &Call,
        at: DateTime<Utc>,
        refusal: Option<Reply>,
        reply: impl FnOnce() -> Reply,
    ) -> Response {
        let response = match refusal {
            Some(refusal) => refusal.map(Body::from),
            None => match self.mishaps.pop() {
                None => reply().map(Body::from),
                Some(InjectedFault::Reply(instead)) => instead.map(Body::from),
                Some(InjectedFault::HangUp) => fault::hang_up(),
                Some(InjectedFault::HalfReply(ending)) => fault::halve(reply(), ending),
            },
        };
        let unanswered = response.extensions().get::<HangUp>().is_some();
        if self.requests.len() == LOGGED_REQUESTS {
            self.requests.pop_front();
        }
        self.requests.push_back(LogRequest {
            at,
            method: call.method.to_string(),
            path: call.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            status: if unanswered { 0 } else { response.status().as_u16() },
        });
        response
    }

    pub(crate) fn requests(&self) -> Vec<LogRequest> {
        self.requests.iter().cloned().collect()
    }
}

pub(crate) fn json_reply(body: String) -> Reply {
    let mut reply = Reply::new(Bytes::from(body));
    reply.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    reply
}
