use std::{sync::Arc, time::Duration};

use axum::{
    Json,
    extract::{Request, State},
    http::{Method, StatusCode},
    response::{IntoResponse, Response},
};
use bytes::{Bytes, BytesMut};
use futures_util::TryStreamExt;
use serde_json::json;

use super::{
    port_of,
    room::{Room, Share},
};
use crate::{
    EndpointId, Error, Headers, Result, Sample, Scheme,
    body::Body,
    core::Core,
    provider::{Message, github},
    signature::{self, Arrival, GITHUB_EVENT},
    store::{
        endpoints, events,
        intake::{self, Reader, Stored},
        samples,
    },
    text::excerpt,
};

const MOST_HELD_BYTES: u64 = 1 << 30;
const BODY_DEADLINE: Duration = Duration::from_mins(2);
/// Where senders put an event's type, outside GitHub.
const TYPE_KEYS: [&str; 4] = ["type", "event_type", "eventType", "event"];
const TYPE_HEADER: &str = "x-hookbase-event-type";

type Refusal = (StatusCode, String);

pub(super) async fn answer(
    State((core, id, room)): State<(Arc<Core>, EndpointId, Arc<Room>)>,
    request: Request,
) -> Response {
    match take(&core, id, &room, request).await {
        Ok(Stored { new, held, .. }) => {
            Json(json!({ "stored": true, "duplicate": new == 0, "held": held > 0 })).into_response()
        }
        Err((status, error)) => {
            (status, Json(json!({ "stored": false, "error": error }))).into_response()
        }
    }
}

async fn take(
    core: &Arc<Core>,
    id: EndpointId,
    room: &Room,
    request: Request,
) -> Result<Stored, Refusal> {
    let unavailable = |error: Error| {
        tracing::warn!("A request was turned away: {error}");
        // The cause may name things that a sender behind a tunnel should not learn.
        (
            StatusCode::SERVICE_UNAVAILABLE,
            "Creel could not store it. Send it again later.".to_owned(),
        )
    };
    let endpoint = core.endpoint(id).await.map_err(unavailable)?;
    let (parts, body) = request.into_parts();
    let headers = Headers::from(&parts.headers);
    // Any page that the user has open can POST to this computer, and browsers say so here.
    if headers.get("origin").is_some_and(|origin| port_of(origin) != port_of(&endpoint.url)) {
        return Err((StatusCode::FORBIDDEN, "Creel takes no requests from web pages.".into()));
    }
    if parts.method != Method::POST {
        return Err((StatusCode::METHOD_NOT_ALLOWED, "Send a POST.".into()));
    }

    let limit = (endpoint.max_message_mb as usize) << 20;
    if headers.get("content-length").and_then(|digits| digits.parse::<usize>().ok()) > Some(limit) {
        return Err(too_large(limit));
    }
    let arrival = Arrival { received_at: core.now(), provider_time: None };
    let mut share = room.share(limit);
    let body = core.clock.within(BODY_DEADLINE, read(body, limit, &mut share)).await;
    let late = || Err((StatusCode::REQUEST_TIMEOUT, "The body did not come in time.".into()));
    let message = message(headers, body.unwrap_or_else(late)?);
    store(core, id, message.into(), arrival).await.map_err(unavailable)
}

async fn read(
    body: axum::body::Body,
    limit: usize,
    share: &mut Share<'_>,
) -> Result<Bytes, Refusal> {
    let (mut chunks, mut bytes) = (body.into_data_stream(), BytesMut::new());
    let broken = |_| (StatusCode::BAD_REQUEST, "The body broke off.".to_owned());
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        if bytes.len() + chunk.len() > limit {
            return Err(too_large(limit));
        }
        if !share.grow(chunk.len()) {
            let why = "Too much is arriving at once. Send it again later.";
            return Err((StatusCode::SERVICE_UNAVAILABLE, why.into()));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.freeze())
}

fn too_large(limit: usize) -> Refusal {
    (StatusCode::PAYLOAD_TOO_LARGE, format!("The limit is {} MB.", limit >> 20))
}

fn message(headers: Headers, body: Bytes) -> Message {
    let (scheme, content_type) =
        (Scheme::of(&headers), headers.get("content-type").map(str::to_owned));
    let inside = Body::new(&body, content_type.as_deref());
    let id = match scheme {
        Some(Scheme::Stripe) => inside.top_level("id"),
        _ => scheme.and_then(|scheme| scheme.id(&headers)).map(Into::into),
    };
    let event_type = match headers.get(GITHUB_EVENT) {
        Some(event) => Some(github::event_type(event, inside.top_level("action"))),
        None => headers
            .get(TYPE_HEADER)
            .map(Into::into)
            .or_else(|| TYPE_KEYS.iter().find_map(|key| inside.top_level(key))),
    };
    Message {
        // With no id of its own, each request is an event of its own.
        id: Some(id.unwrap_or_else(signature::make_id)),
        event_type: event_type.as_deref().map(excerpt),
        scheme: scheme.unwrap_or_default(),
        content_type,
        headers,
        body: body.clone(),
        ..Message::default()
    }
}

async fn store(
    core: &Arc<Core>,
    id: EndpointId,
    message: Arc<Message>,
    arrival: Arrival,
) -> Result<Stored> {
    loop {
        let known = core.endpoint(id).await?;
        let verdict = message.verdict(known.provider, &core.keys(id).await?, arrival);
        let (locks, message) = (core.locks.clone(), message.clone());
        let write = core.store.write(move |tx| {
            let mut endpoint = endpoints::get(tx, id)?;
            // A verdict under a secret that has since been replaced must not be stored.
            if endpoint.revision != known.revision {
                return Ok(None);
            }
            // Anyone behind a tunnel can send what is held, and retention never takes that.
            if verdict.hold.is_some() && events::held_bytes(tx, id)? > MOST_HELD_BYTES {
                return Err(Error::invalid(
                    format!("{} has 1 GB of held events.", endpoint.name),
                    "Release or delete them.",
                ));
            }
            let stored = intake::store(
                tx,
                &locks,
                &endpoint,
                &[(&message, verdict)],
                (Reader::PollLoop, arrival),
            )?;
            let sample = Sample { events: stored.new, held: stored.held, ..Sample::default() };
            samples::add(tx, id, arrival.received_at, sample)?;
            endpoint.status.last_page_at = Some(arrival.received_at);
            endpoints::set_status(tx, id, &endpoint.status).map(|()| Some(stored))
        });
        if let Some(stored) = write.await? {
            return Ok(stored);
        }
    }
}
