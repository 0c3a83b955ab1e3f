mod errors;
mod movement;
mod reading;

use std::sync::Arc;

use creel_sandbox::{DeliveryLog, NewDelivery, Sandbox};
use reqwest::RequestBuilder;

use crate::support::*;

async fn start_log() -> (Sandbox, DeliveryLog, Arc<ManualClock>) {
    let clock = ManualClock::new();
    let sandbox = Sandbox::start(options(&clock)).await.unwrap();
    let log = sandbox.delivery_log();
    (sandbox, log, clock)
}

fn row() -> NewDelivery {
    NewDelivery::new("order.created", "{}")
}

/// `rest` follows `/v1/events`.
fn without_key(log: &DeliveryLog, rest: &str) -> RequestBuilder {
    client().get(format!("{}/v1/events{rest}", log.url()))
}

fn get(log: &DeliveryLog, rest: &str) -> RequestBuilder {
    without_key(log, rest).bearer_auth(log.key())
}

/// A page's ids, and `has_more`.
async fn list(log: &DeliveryLog, query: &str) -> (Vec<String>, bool) {
    let (status, page) = json(get(log, &format!("?{query}"))).await;
    assert_eq!(status, 200, "{page}");
    let ids = page["data"].as_array().unwrap().iter().map(|row| text(&row["id"]).to_owned());
    (ids.collect(), page["has_more"].as_bool().unwrap())
}

/// The status, the error's code and `Retry-After`, as far as the reply has them.
async fn outcome(request: RequestBuilder) -> String {
    let reply = request.send().await.unwrap();
    let status = reply.status().as_str().to_owned();
    let wait = reply.headers().get("retry-after").map(|wait| wait.to_str().unwrap().to_owned());
    let body: serde_json::Value = reply.json().await.unwrap();
    let code = body["error"]["code"].as_str().map(str::to_owned);
    [Some(status), code, wait].into_iter().flatten().collect::<Vec<_>>().join(" ")
}
