//! `GET …/deliveries` and `GET …/deliveries/{id}`

use axum::{
    extract::{Query, State},
    http::{HeaderValue, StatusCode, header::LINK},
    response::Response,
};
use chrono::SecondsFormat;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use super::{
    GitHub, failure,
    hooks::{Hook, sends_forms},
    not_found,
    owner::REPOSITORY_ID,
};
use crate::{
    desk::Call,
    feed::{Event, Outcome, Place, Table, ok},
    refusal::Refusal,
    seed::hmac_sha256,
};

/// Far past 2^53, so that a client which reads ids as floating point asks for the wrong delivery.
const FIRST_ID: i64 = 3_800_000_000_000_000_001;
const DEFAULT_PER_PAGE: u32 = 30;
const MAX_PER_PAGE: u32 = 100;

/// The hook that a delivery went to, and whose it is.
pub(super) struct Target {
    pub(super) url: &'static str,
    pub(super) hook_id: u64,
    pub(super) owner_id: &'static str,
    pub(super) owner_kind: &'static str,
}

#[derive(Deserialize)]
struct Parameters {
    per_page: Option<u32>,
    cursor: Option<String>,
}

#[derive(Serialize)]
struct Delivery {
    #[serde(flatten)]
    summary: Value,
    url: &'static str,
    request: Recorded,
    response: Value,
}

#[derive(Serialize)]
struct Recorded {
    headers: Value,
    payload: Box<RawValue>,
}

pub(super) async fn list(State(github): State<GitHub>, call: Call) -> Result<Response, Refusal> {
    let of_hook = |table: &Table, call: &Call| match Hook::named_by(table, call)?.1.active {
        true => page(table, call),
        false => ok(&json!([])),
    };
    github.answer(call, of_hook).await
}

pub(super) async fn retrieve(
    State(github): State<GitHub>,
    call: Call,
) -> Result<Response, Refusal> {
    let of_hook = |table: &Table, call: &Call| {
        let (owner, hook) = Hook::named_by(table, call)?;
        let target = Target {
            url: hook.target,
            hook_id: hook.id,
            owner_id: owner.id(),
            owner_kind: owner.kind(),
        };
        if hook.active { delivery(table, call, &target) } else { Err(not_found()) }
    };
    github.answer(call, of_hook).await
}

pub(super) fn page(table: &Table, call: &Call) -> Outcome {
    let bad = |message: &str| failure(StatusCode::BAD_REQUEST, message);
    let Query(Parameters { per_page, cursor }) =
        Query::try_from_uri(&call.uri).map_err(|rejection| bad(&rejection.body_text()))?;
    let per_page = per_page.unwrap_or(DEFAULT_PER_PAGE).clamp(1, MAX_PER_PAGE);
    let before =
        cursor.map_or(Some(Place::LAST), |cursor| Place::parse(cursor.strip_prefix("v1_")?));
    let before = before.ok_or_else(|| bad("The cursor is not from a Link header"))?;

    let (events, more) = table.newest(Place::FIRST, before, per_page)?;
    let mut reply = ok(&events.iter().map(summary).collect::<Vec<_>>())?;
    if more && let Some(Place(at, number)) = events.last().map(Event::place) {
        let url = format!("{}{}", table.context.base_url, call.uri.path());
        let link = format!(r#"<{url}?per_page={per_page}&cursor=v1_{at}_{number}>; rel="next""#);
        reply.headers_mut().extend(HeaderValue::try_from(link).ok().map(|link| (LINK, link)));
    }
    Ok(reply)
}

pub(super) fn delivery(table: &Table, call: &Call, target: &Target) -> Outcome {
    let id = call.uri.path().rsplit('/').next().and_then(|id| id.parse::<i64>().ok());
    let number = id.and_then(|id| id.checked_sub(FIRST_ID));
    let event = table.with_number(number.ok_or_else(not_found)?)?.ok_or_else(not_found)?;

    // The hook's own secret is never given out: the original signature is of no use to a reader.
    let secret = table.context.seed.derive("github hook secret", "", 1);
    let signature = hex::encode(hmac_sha256(&secret, event.payload.get().as_bytes()));
    let content_type =
        if sends_forms(table)? { "application/x-www-form-urlencoded" } else { "application/json" };
    let headers = json!({
        "Accept": "*/*",
        "Content-Type": content_type,
        "User-Agent": "GitHub-Hookshot/sandbox",
        "X-GitHub-Delivery": event.id,
        "X-GitHub-Event": name_and_action(&event).0,
        "X-GitHub-Hook-ID": target.hook_id.to_string(),
        "X-GitHub-Hook-Installation-Target-ID": target.owner_id,
        "X-GitHub-Hook-Installation-Target-Type": target.owner_kind.to_lowercase(),
        "X-Hub-Signature-256": format!("sha256={signature}"),
    });
    ok(&Delivery {
        summary: summary(&event),
        url: target.url,
        request: Recorded { headers, payload: event.payload },
        response: json!({ "headers": {}, "payload": "" }),
    })
}

fn summary(event: &Event) -> Value {
    let (name, action) = name_and_action(event);
    json!({
        "id": FIRST_ID + event.number,
        "guid": event.id,
        "delivered_at": event.at.to_rfc3339_opts(SecondsFormat::Secs, true),
        "redelivery": event.redelivery,
        "duration": 0.03,
        "status": "OK",
        "status_code": 200,
        "event": name,
        "action": action,
        "installation_id": null,
        "repository_id": REPOSITORY_ID.parse::<u64>().ok(),
        "throttled_at": null,
    })
}

fn name_and_action(event: &Event) -> (&str, Option<&str>) {
    match event.event_type.split_once('.') {
        Some((name, action)) => (name, Some(action)),
        None => (&event.event_type, None),
    }
}
