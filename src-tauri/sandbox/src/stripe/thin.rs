//! `GET /v2/core/events`

use axum::{
    extract::{Query, State},
    http::StatusCode,
    response::Response,
};
use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use super::{MAX_LIMIT, Stripe, failure, pretty};
use crate::{
    desk::Call,
    feed::{Event, Outcome, Place, Table, Vendor},
    refusal::Refusal,
};

pub(super) const PATH: &str = "/v2/core/events";
const DEFAULT_LIMIT: u32 = 20;

pub(crate) static VENDOR: Vendor = Vendor { name: "stripe-thin", ..super::VENDOR };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    limit: Option<u32>,
    #[serde(rename = "created[gte]")]
    since: Option<DateTime<Utc>>,
    /// From the URL of a page on either side.
    page: Option<String>,
}

#[derive(Serialize)]
struct List {
    data: Vec<Rendered>,
    next_page_url: Option<String>,
    previous_page_url: Option<String>,
}

#[derive(Serialize)]
struct Rendered {
    id: String,
    object: &'static str,
    #[serde(rename = "type")]
    event_type: String,
    created: String,
    livemode: bool,
    context: Option<String>,
    reason: Option<Value>,
    related_object: Box<RawValue>,
    changes: Value,
    data: Value,
}

pub(super) async fn list(State(stripe): State<Stripe>, call: Call) -> Result<Response, Refusal> {
    stripe.answer(call, |table, call| page(&table.beside(&VENDOR)?, call)).await
}

fn page(table: &Table, call: &Call) -> Outcome {
    let bad = |message: &str| failure(StatusCode::BAD_REQUEST, message, json!({}));
    if !call.headers.contains_key("stripe-version") {
        return Err(bad("This route needs a Stripe-Version header"));
    }
    let Query(Parameters { limit, since, page }) =
        Query::try_from_uri(&call.uri).map_err(|rejection| bad(&rejection.body_text()))?;
    let limit @ 1..=MAX_LIMIT = limit.unwrap_or(DEFAULT_LIMIT) else {
        return Err(bad(&format!("limit must be from 1 to {MAX_LIMIT}")));
    };
    let floor = since.map_or(Place::FIRST, Place::before);
    let events = match page.as_deref().map(read_token) {
        None => table.newest(floor, Place::LAST, limit)?.0,
        Some(Some(("older", place))) => table.newest(floor, place, limit)?.0,
        Some(Some(("newer", place))) => {
            table.oldest(floor.max(place), Place::LAST, limit)?.0.into_iter().rev().collect()
        }
        Some(_) => return Err(bad("The page is not from a URL of this list")),
    };

    let url = |side: &str, Place(at, number): Place| {
        let since = since.map_or(String::new(), |at| format!("&created[gte]={}", rfc3339(at)));
        format!("{PATH}?page={side}_{at}_{number}&limit={limit}{since}")
    };
    let (mut next_page_url, mut previous_page_url) = (None, None);
    if let Some((newest, oldest)) = events.first().zip(events.last()) {
        let (newest, oldest) = (newest.place(), oldest.place());
        next_page_url = table.newest(floor, oldest, 0)?.1.then(|| url("older", oldest));
        previous_page_url = table.oldest(newest, Place::LAST, 0)?.1.then(|| url("newer", newest));
    }
    pretty(&List {
        data: events.into_iter().map(render).collect(),
        next_page_url,
        previous_page_url,
    })
}

fn read_token(token: &str) -> Option<(&str, Place)> {
    let (side, place) = token.split_once('_')?;
    Some((side, Place::parse(place)?))
}

/// A thin event's payload is its `related_object`.
fn render(event: Event) -> Rendered {
    Rendered {
        id: event.id,
        object: "v2.core.event",
        event_type: event.event_type,
        created: rfc3339(event.at),
        livemode: false,
        context: None,
        reason: None,
        related_object: event.payload,
        changes: json!({}),
        data: json!({}),
    }
}

fn rfc3339(at: DateTime<Utc>) -> String {
    at.to_rfc3339_opts(SecondsFormat::Millis, true)
}
