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

use super::{Inbox, loops, port_of, refusals::Refusal, room::Share};
use crate::{
    EndpointId, Headers, Result, Sample, Scheme,
    body::Body,
    core::Core,
    provider::{Message, event_type},
    signature::{self, Arrival},
    store::{
        endpoints, events,
        intake::{self, Pushed},
        samples, verdicts,
    },
};

const MOST_HELD_BYTES: u64 = 1 << 30;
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
                "Creel takes no requests from web pages.",
                next_step,
            ));
        }
        if parts.method != Method::POST {
            let next_step = "A local endpoint takes no other method.";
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
            Err(reject(StatusCode::REQUEST_TIMEOUT, "The body did not come in time.", SEND_AGAIN))
        };
        let has_come_back = loops::has_come_back(&endpoint, &headers);
        let message = message(headers, body.unwrap_or_else(late)?);

        let pushed = store(core, self.id, message.into(), arrival, has_come_back).await?;
        self.refusals.note_success();
        if has_come_back {
            self.refusals.leave_notice(loops::notice().since(core.now())).await.ok();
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
    let broken = |_| reject(StatusCode::BAD_REQUEST, "The body broke off.", SEND_AGAIN);
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        if !share.grow(chunk.len()) {
            let why = "Too much is arriving at once. Send it again later.";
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
    let id = match scheme {
        Some(Scheme::Stripe) => inside.top_level("id"),
        _ => scheme.and_then(|scheme| scheme.id(&headers)).map(Into::into),
    };
    Message {
        // With no id of its own, each request is an event of its own.
        id: Some(id.unwrap_or_else(signature::make_id)),
        event_type: event_type::of_request(&headers, &inside),
        scheme: scheme.unwrap_or_default(),
        content_type,
        headers,
        body: body.clone(),
        ..Message::default()
    }
}

/// An event that `has_come_back` is kept as history, which is not forwarded.
async fn store(
    core: &Arc<Core>,
    id: EndpointId,
    message: Arc<Message>,
    arrival: Arrival,
    has_come_back: bool,
) -> Result<Pushed, Refusal> {
    loop {
        let known = core.endpoint(id).await?;
        let keys = core.keys(id).await?;
        let verdict = message.verdict(known.provider, &keys, arrival);
        // Anyone behind a tunnel can send what is held, and retention never takes that.
        if verdict.hold.is_some()
            && core.store.read(move |db| events::held_bytes(db, id)).await? > MOST_HELD_BYTES
        {
            let why = "It would be held, and 1 GB of events is held already.";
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
            let pushed =
                intake::store_pushed(tx, &locks, &endpoint, judged, arrival, has_come_back)?;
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
