//! The switches of the delivery log.

use axum::{
    Json, Router,
    extract::{Path, State},
    http::StatusCode,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::json;

use super::{Injection, Parsed, Reply, invalid_header, present_even_if_null};
use crate::{
    DeliveryLog, DeliveryStatus, NewDelivery,
    delivery_log::Code,
    refusal::{Refusal, off_runtime},
};

pub(super) fn router(log: DeliveryLog) -> Router {
    Router::new()
        .route("/sandbox/log", get(inspect).patch(adjust))
        .route("/sandbox/log/rows", get(rows).post(append).delete(purge))
        .route("/sandbox/log/rows/{id}/attempts", post(attempt))
        .route("/sandbox/log/faults", post(inject))
        .route("/sandbox/log/refusals", post(refuse))
        .route("/sandbox/log/rotate-key", post(rotate_key))
        .with_state(log)
}

async fn inspect(State(log): State<DeliveryLog>) -> Reply {
    Ok(Json(json!({
        "url": log.url(),
        "key": log.key(),
        "signing_secret": log.signing_secret(),
        "merchant_id": log.merchant_id(),
        "webhooks": log.webhooks(),
        "requests": log.requests(),
    })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Adjustments {
    churn: Option<bool>,
    merchant_id: Option<String>,
    strict_cursors: Option<bool>,
    #[serde(default, deserialize_with = "present_even_if_null")]
    auth_header: Option<Option<String>>,
    sends_date: Option<bool>,
    #[serde(default, deserialize_with = "present_even_if_null")]
    rate_limit: Option<Option<u32>>,
}

async fn adjust(State(log): State<DeliveryLog>, Parsed(adjustments): Parsed<Adjustments>) -> Reply {
    if let Some(on) = adjustments.churn {
        log.set_churn(on);
    }
    if let Some(id) = adjustments.merchant_id {
        log.set_merchant_id(&id);
    }
    if let Some(on) = adjustments.strict_cursors {
        log.set_strict_cursors(on);
    }
    if let Some(name) = adjustments.auth_header {
        log.set_auth_header(name.as_deref());
    }
    if let Some(on) = adjustments.sends_date {
        log.set_sends_date(on);
    }
    if let Some(requests_a_minute) = adjustments.rate_limit {
        log.set_rate_limit(requests_a_minute);
    }
    Ok(Json(json!({})))
}

async fn rows(State(log): State<DeliveryLog>) -> Reply {
    off_runtime(move || Ok(Json(json!({ "rows": log.try_rows()? })))).await
}

async fn append(State(log): State<DeliveryLog>, Parsed(rows): Parsed<Vec<NewDelivery>>) -> Reply {
    off_runtime(move || Ok(Json(json!({ "ids": log.try_append(&rows)? })))).await
}

async fn purge(State(log): State<DeliveryLog>, Parsed(ids): Parsed<Vec<String>>) -> Reply {
    off_runtime(move || Ok(log.try_purge(&ids)?)).await?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Attempt {
    outcome: DeliveryStatus,
}

async fn attempt(
    State(log): State<DeliveryLog>,
    Path(id): Path<String>,
    Parsed(Attempt { outcome }): Parsed<Attempt>,
) -> Reply {
    if !log.try_attempt(&id, outcome)? {
        return Err(Refusal::new(StatusCode::NOT_FOUND, "The log has no such row"));
    }
    Ok(Json(json!({})))
}

async fn inject(State(log): State<DeliveryLog>, Parsed(injection): Parsed<Injection>) -> Reply {
    log.try_inject(injection.fault, injection.times.unwrap_or(1)).map_err(invalid_header)?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListedError {
    code: Code,
    times: Option<usize>,
}

async fn refuse(State(log): State<DeliveryLog>, Parsed(error): Parsed<ListedError>) -> Reply {
    log.refuse_with(error.code, error.times.unwrap_or(1));
    Ok(Json(json!({})))
}

async fn rotate_key(State(log): State<DeliveryLog>) -> Reply {
    Ok(Json(json!({ "key": log.try_rotate_key()? })))
}
