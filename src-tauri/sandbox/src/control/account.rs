//! The switches of the management API.

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    extract::State,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::json;

use super::{Parsed, Reply, invalid_header, present_even_if_null};
use crate::{Fault, hookbase::Api, refusal::Refusal};

pub(super) fn router(api: Arc<Api>) -> Router {
    Router::new()
        .route("/sandbox/account", get(inspect).patch(adjust))
        .route("/sandbox/api-faults", post(inject))
        .with_state(api)
}

async fn inspect(State(api): State<Arc<Api>>) -> Reply {
    Ok(Json(json!({
        "api_url": api.account.base_url(),
        "api_key": api.account.api_key(),
        "application_id": api.account.application_id(),
        "calls": api.calls(),
    })))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Adjustments {
    #[serde(default, deserialize_with = "present_even_if_null")]
    rate_limit: Option<Option<u32>>,
    retention: Option<u64>,
    keeps_retried: Option<bool>,
    odd_shapes: Option<bool>,
}

async fn adjust(State(api): State<Arc<Api>>, Parsed(adjustments): Parsed<Adjustments>) -> Reply {
    if let Some(seconds) = adjustments.retention {
        api.account.set_retention(Duration::from_secs(seconds))?;
    }
    if let Some(calls_a_minute) = adjustments.rate_limit {
        api.set_rate_limit(calls_a_minute);
    }
    if let Some(on) = adjustments.keeps_retried {
        api.set_keeps_retried(on);
    }
    if let Some(on) = adjustments.odd_shapes {
        api.set_odd_shapes(on);
    }
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Injection {
    method: String,
    path_contains: String,
    fault: Option<Fault>,
    #[serde(default)]
    lose_reply: bool,
    times: Option<usize>,
}

async fn inject(State(api): State<Arc<Api>>, Parsed(injection): Parsed<Injection>) -> Reply {
    let Injection { method, path_contains, fault, lose_reply, times } = injection;
    let times = times.unwrap_or(1);
    match (fault, lose_reply) {
        (Some(fault), false) => {
            api.inject(&method, &path_contains, fault, times).map_err(invalid_header)?;
        }
        (None, true) => api.lose_reply(&method, &path_contains, times),
        _ => return Err(Refusal::bad_request("Give either a fault or \"lose_reply\":true")),
    }
    Ok(Json(json!({})))
}
