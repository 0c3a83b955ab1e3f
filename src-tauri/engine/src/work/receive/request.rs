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

use super::{Inbox, loops, refusals::Refusal, room::Share};
use crate::{
    domain::{
        EndpointId, Headers, Message, Result, Sample, Scheme,
        body::Body,
        event_type_of, port_of,
        signature::{self, Arrival},
    },
    store::{
        endpoints::{self, samples},
        events::{self, verdicts},
    },
    work::{
        core::Core,
        ingest::{self, Pushed},
    },
};

const MAX_HELD_BYTES: u64 = 1 << 30;
const BODY_DEADLINE: Duration = Duration::from_mins(2);
const SEND_AGAIN: &str = "If its sender does not retry, send it again.";

impl Inbox {
    pub(super) async fn answer(&self, request: Request) -> Response {
        // Browsers and health checks send the other methods, and lose nothing by a refusal.
        let has_event = matches!(*request.method(), Method::POST | Method::PUT | Method::PATCH);
        let refusal = match self.take(request).await {
            Ok(pushed) => return Json(receipt(pushed)).into_response(),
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

    async fn take(&self, request: Request) -> Result<Pushed, Refusal> {
        let (core, endpoint) = (&self.core, self.core.endpoint(self.id).await?);
        let (parts, body) = request.into_parts();
        let headers = Headers::from(&parts.headers);
        // Any page that the user has open can POST to this computer, and browsers say so here.
        if headers.get("origin").is_some_and(|origin| port_of(origin) != port_of(&endpoint.url)) {
            let next_step = "If you sent it, send it without an Origin header.";
            return Err(reject(
                StatusCode::FORBIDDEN,
                "Creel does not accept requests from web pages.",
                next_step,
            ));
        }
        if parts.method != Method::POST {
            let next_step = "A local endpoint accepts only POST requests.";
            return Err(reject(StatusCode::METHOD_NOT_ALLOWED, "Send a POST.", next_step));
        }
        let limit = (endpoint.max_message_mb as usize) << 20;
        if headers.get("content-length").and_then(|digits| digits.parse::<usize>().ok())
            > Some(limit)
        {
            return Err(too_large(limit));
        }
        let arrival = Arrival { received_at: core.now(), provider_time: None };
        let mut share = self.room.share(limit);
        let body = core.clock.within(BODY_DEADLINE, read(body, limit, &mut share)).await;
        let late = || {
            Err(reject(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in time.", SEND_AGAIN))
        };
        let is_looping = loops::is_looping(&endpoint, &headers);
        let message = message(headers, body.unwrap_or_else(late)?);

        let pushed = store(core, self.id, message.into(), arrival, is_looping).await?;
        self.refusals.note_success();
        if is_looping {
            self.refusals.leave_notice(loops::notice().at(core.now())).await.ok();
        }
        Ok(pushed)
    }
}

fn receipt(pushed: Pushed) -> serde_json::Value {
    match pushed {
        Pushed::New { is_held } => json!({ "stored": true, "duplicate": false, "held": is_held }),
        Pushed::Duplicate => json!({ "stored": true, "duplicate": true, "held": false }),
        Pushed::Deleted => json!({
            "stored": false, "duplicate": true, "held": false,
            "error": "An event with this id was deleted, and stays deleted. Use a new id.",
        }),
    }
}

async fn read(
    body: axum::body::Body,
    limit: usize,
    share: &mut Share<'_>,
) -> Result<Bytes, Refusal> {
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

fn reject(status: StatusCode, why: impl Into<String>, next_step: &'static str) -> Refusal {
    Refusal::Rejected { status, why: why.into(), next_step }
}

fn too_large(limit: usize) -> Refusal {
    let why = format!("The limit is {} MB.", limit >> 20);
    reject(
        StatusCode::PAYLOAD_TOO_LARGE,
        why,
        "Raise the endpoint's size limit, then send it again.",
    )
}

fn message(headers: Headers, body: Bytes) -> Message {
    let (scheme, content_type) =
        (Scheme::of(&headers), headers.get("content-type").map(str::to_owned));
    let inside = Body::new(&body, content_type.as_deref());
    let id = scheme.and_then(|scheme| {
        scheme.id(&headers).map(Into::into).or_else(|| scheme.id_in_body(&inside))
    });
    Message {
        // With no id of its own, each request is an event of its own.
        id: Some(id.unwrap_or_else(signature::make_id)),
        event_type: event_type_of(&headers, &inside),
        scheme: scheme.unwrap_or_default(),
        content_type,
        headers,
        body: body.clone(),
        ..Message::default()
    }
}

/// An event that `is_looping` is kept as history, which is not forwarded.
async fn store(
    core: &Arc<Core>,
    id: EndpointId,
    message: Arc<Message>,
    arrival: Arrival,
    is_looping: bool,
) -> Result<Pushed, Refusal> {
    loop {
        let known = core.endpoint(id).await?;
        let keys = core.keys(id).await?;
        let verdict = message.verdict(true, &keys, arrival);
        // Anyone who can reach the tunnel can send events that are held, and retention never
        // deletes those.
        if verdict.hold.is_some()
            && core.store.read(move |db| events::held_bytes(db, id)).await? > MAX_HELD_BYTES
        {
            let why = "The event would be held, and 1 GB of events is already held.";
            return Err(reject(
                StatusCode::SERVICE_UNAVAILABLE,
                why,
                "Release or delete the held events.",
            ));
        }
        let (locks, message) = (core.locks.clone(), message.clone());
        let write = core.store.write(move |tx| {
            let mut endpoint = endpoints::get(tx, id)?;
            // A verdict under a secret that has since been replaced must not be stored.
            if endpoint.revision != known.revision {
                return Ok(None);
            }
            verdicts::note_keys_used(tx, id, &keys)?;
            let judged = (&*message, verdict);
            let pushed = ingest::store_pushed(tx, &locks, &endpoint, judged, arrival, is_looping)?;
            if let Pushed::New { is_held } = pushed {
                let sample = Sample { events: 1, held: is_held.into(), ..Sample::default() };
                samples::add(tx, id, arrival.received_at, sample)?;
            }
            endpoint.status.last_page_at = Some(arrival.received_at);
            endpoints::set_status(tx, id, &endpoint.status).map(|()| Some(pushed))
        });
        if let Some(pushed) = write.await? {
            return Ok(pushed);
        }
    }
}
