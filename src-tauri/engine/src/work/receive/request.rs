//! Reads a request, or refuses it.

use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::Request,
    http::{Method, StatusCode},
    response::{IntoResponse, Response},
};
use bytes::{Bytes, BytesMut};
use futures_util::TryStreamExt;
use serde_json::json;
use tokio::sync::oneshot;

use super::{
    Inbox,
    judge::Incoming,
    refusals::{Refusal, reject},
    room::Share,
};
use crate::{
    domain::{EndpointRow, Error, Headers, ReplyWith, only_reads, port_of, signature::Arrival},
    support::lock,
};

const BODY_DEADLINE: Duration = Duration::from_mins(2);
const SEND_AGAIN: &str = "If its sender does not retry, send it again.";

impl Inbox {
    pub(super) async fn answer(self: &Arc<Self>, request: Request) -> Response {
        // Browsers and health checks send the other methods, and lose nothing by a refusal.
        let has_event = matches!(*request.method(), Method::POST | Method::PUT | Method::PATCH);
        let refusal = match self.take(request).await {
            Ok(response) => return response,
            Err(refusal) => refusal,
        };
        if has_event {
            self.refusals.report(&refusal).await;
        }
        let (status, error) = match refusal {
            Refusal::Rejected { status, why, .. } => (status, why),
            Refusal::NotStored(_) => (
                StatusCode::SERVICE_UNAVAILABLE,
                "Creel could not store it. Send it again later.".into(),
            ),
        };
        (status, Json(json!({ "stored": false, "error": error }))).into_response()
    }

    async fn take(self: &Arc<Self>, request: Request) -> Result<Response, Refusal> {
        let (core, mut endpoint) = (&self.core, lock(&self.endpoint).clone());
        let (parts, body) = request.into_parts();
        let headers = Headers::from(&parts.headers);
        refuse_web_pages(&endpoint, &headers)?;
        let length = headers.get("content-length").and_then(|digits| digits.parse().ok());
        // A body of unknown length may be refused while it is read.
        if length.is_none_or(|length| self.admit(&endpoint, parts.method.as_str(), length).is_err())
        {
            endpoint = self.remember(core.endpoint(self.id).await?);
            self.admit(&endpoint, parts.method.as_str(), length.unwrap_or(0))?;
        }
        let limit = size_limit(&endpoint);
        let arrival = Arrival { received_at: core.now(), provider_time: None };
        let mut share = self.room.share(limit);
        let body = core.clock.within(BODY_DEADLINE, read(body, limit, &mut share)).await;
        let late = || {
            Err(reject(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in time.", SEND_AGAIN))
        };
        let incoming = Incoming {
            method: parts.method.to_string(),
            path: parts.uri.path().into(),
            query: parts.uri.query().map(Into::into),
            headers,
            body: body.unwrap_or_else(late)?,
            arrival,
        };

        let (answer, answered) = oneshot::channel();
        let delivery = self.clone().deliver(endpoint, incoming.into(), answer);
        self.deliveries.spawn(async move {
            delivery.await;
            drop(share);
        });
        answered.await.map_err(Error::internal)?
    }

    /// Refuses what the endpoint's settings do not allow.
    pub(super) fn admit(
        &self,
        endpoint: &EndpointRow,
        method: &str,
        length: usize,
    ) -> Result<(), Refusal> {
        self.check_method(endpoint, method)?;
        let limit = size_limit(endpoint);
        if length > limit { Err(too_large(limit)) } else { Ok(()) }
    }

    fn check_method(&self, endpoint: &EndpointRow, method: &str) -> Result<(), Refusal> {
        let (why, next_step) = match self.core.reception(endpoint).reply {
            _ if method == Method::CONNECT => ("Creel is not a proxy.", "Send a POST."),
            ReplyWith::Handler => return Ok(()),
            ReplyWith::Status(_) if !only_reads(method) => return Ok(()),
            _ if method == Method::POST => return Ok(()),
            _ => (
                "Send a POST.",
                "To accept other methods, let the endpoint reply with the handler's answer.",
            ),
        };
        Err(reject(StatusCode::METHOD_NOT_ALLOWED, why, next_step))
    }
}

pub(super) fn size_limit(endpoint: &EndpointRow) -> usize {
    (endpoint.max_message_mb as usize) << 20
}

/// Any page that the user has open can send requests to this computer, and browsers say so in
/// these headers.
fn refuse_web_pages(endpoint: &EndpointRow, headers: &Headers) -> Result<(), Refusal> {
    let is_other_origin = |origin| port_of(origin) != port_of(&endpoint.url);
    let is_other_site = |site| !matches!(site, "none" | "same-origin");
    let next_step = if headers.get("origin").is_some_and(is_other_origin) {
        "If you sent it, send it without an Origin header."
    } else if headers.get("sec-fetch-site").is_some_and(is_other_site) {
        "If you sent it, send it without a Sec-Fetch-Site header."
    } else {
        return Ok(());
    };
    Err(reject(StatusCode::FORBIDDEN, "Creel does not accept requests from web pages.", next_step))
}

async fn read(body: axum::body::Body, limit: usize, share: &mut Share) -> Result<Bytes, Refusal> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), BytesMut::new());
    let broken = |_| {
        reject(
            StatusCode::BAD_REQUEST,
            "The connection closed before the body was complete.",
            SEND_AGAIN,
        )
    };
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        if !share.grow(chunk.len()) {
            let why = "Too much data is arriving at once. Send it again later.";
            return Err(reject(
                StatusCode::SERVICE_UNAVAILABLE,
                why,
                "Send fewer large bodies at a time.",
            ));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.freeze())
}

fn too_large(limit: usize) -> Refusal {
    let why = format!("The limit is {} MB.", limit >> 20);
    reject(
        StatusCode::PAYLOAD_TOO_LARGE,
        why,
        "Raise the endpoint's size limit, then send it again.",
    )
}
