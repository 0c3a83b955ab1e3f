//! An unthrottled provider and a handler, on one loopback port.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{
    Json, Router,
    extract::State,
    http::StatusCode,
    response::IntoResponse,
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use creel_engine::{Clock, SystemClock, Timestamp};
use futures_util::future::BoxFuture;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};

use crate::{Result, traffic};

const KEY: &[u8] = b"a signing key of thirty-two byte";
const PAGE: u64 = 100;
/// The clock gains this at each page, so that Creel never waits for its own rate budget.
const SKIP: Duration = Duration::from_millis(510);
const MONTH: Duration = Duration::from_hours(30 * 24);
/// One in so many has a wrong signature, and the handler refuses one in so many.
const TROUBLE: u64 = 333;

pub(crate) struct Server {
    pub(crate) origin: String,
    began: Timestamp,
    /// How many it will serve in all. They happened over a month, and its clock ends at the present.
    total: u64,
    pub(crate) published: AtomicU64,
    served: AtomicU64,
    handled: AtomicU64,
}

impl Server {
    pub(crate) async fn start(total: u64) -> Result<Arc<Self>> {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let server = Arc::new(Self {
            origin: format!("http://{}", listener.local_addr()?),
            began: SystemClock.now() - MONTH - SKIP * (total / PAGE) as u32,
            total,
            published: 0.into(),
            served: 0.into(),
            handled: 0.into(),
        });
        let routes = Router::new().route("/poll/{name}", get(page)).route("/hook", post(handle));
        tokio::spawn(axum::serve(listener, routes.with_state(server.clone())).into_future());
        Ok(server)
    }

    pub(crate) fn secret() -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(KEY))
    }

    pub(crate) fn happened_at(&self, number: u64) -> Timestamp {
        self.began + MONTH.mul_f64(number as f64 / self.total as f64)
    }

    fn message(&self, number: u64) -> Result<Value> {
        let traffic::Webhook { id, event_type, body, .. } = traffic::webhook(number);
        let key = if number % TROUBLE == 7 { b"another key".as_slice() } else { KEY };
        let seconds = self.now().to_utc().timestamp().to_string();
        let mac = Hmac::<sha2::Sha256>::new_from_slice(key)?;
        let tag = mac.chain_update(format!("{id}.{seconds}.{body}")).finalize().into_bytes();
        Ok(json!({
            "id": id,
            "eventType": event_type,
            "timestamp": self.happened_at(number),
            "contentType": "application/json",
            "body": body,
            "headers": {
                "webhook-id": id,
                "webhook-timestamp": seconds,
                "webhook-signature": format!("v1,{}", BASE64_STANDARD.encode(tag)),
            },
        }))
    }
}

impl Clock for Server {
    fn now(&self) -> Timestamp {
        SystemClock.now()
            - SKIP * (self.total.saturating_sub(self.served.load(Relaxed)) / PAGE) as u32
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        SystemClock.sleep(duration)
    }
}

/// Whichever endpoint asks gets the next messages.
async fn page(State(server): State<Arc<Server>>) -> Result<impl IntoResponse, String> {
    let published = server.published.load(Relaxed);
    let end_from = |first: u64| published.min(first + PAGE).max(first);
    let first = server.served.update(Relaxed, Relaxed, end_from);
    let data = (first..end_from(first)).map(|number| server.message(number));
    let data = data.collect::<Result<Vec<_>>>().map_err(|error| error.to_string())?;
    let page = json!({ "done": data.is_empty(), "data": data, "nextCursor": first.to_string() });
    let headers = [
        ("retry-after", "3600".into()),
        ("date", server.now().to_utc().to_rfc2822().replace("+0000", "GMT")),
    ];
    Ok((headers, Json(page)))
}

async fn handle(State(server): State<Arc<Server>>, _body: String) -> impl IntoResponse {
    let status = match server.handled.fetch_add(1, Relaxed) % TROUBLE {
        0 => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::OK,
    };
    (status, [("connection", "keep-alive"), ("keep-alive", "timeout=5")], "OK")
}
