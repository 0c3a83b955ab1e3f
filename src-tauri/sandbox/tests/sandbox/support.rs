use std::{sync::Arc, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use creel_sandbox::{Clock, Endpoint, Message, Options, Sandbox};
use futures_util::future::BoxFuture;
use reqwest::{Client, RequestBuilder, Response};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::watch;

pub(crate) const SEED: [u8; 32] = *b"a seed that only these tests use";
/// Friday 15 January 2027, 08:00 UTC.
pub(crate) const START: i64 = 1_800_000_000;

/// Stands still until it is advanced.
pub(crate) struct ManualClock {
    now: watch::Sender<DateTime<Utc>>,
    wake_at: watch::Sender<DateTime<Utc>>,
}

impl ManualClock {
    pub(crate) fn new() -> Arc<Self> {
        let start = DateTime::from_timestamp(START, 0).unwrap();
        Arc::new(Self { now: watch::Sender::new(start), wake_at: watch::Sender::new(start) })
    }

    pub(crate) fn advance(&self, by: TimeDelta) {
        self.now.send_modify(|now| *now += by);
    }

    /// Waits until something sleeps, and says until when.
    pub(crate) async fn sleeper(&self) -> DateTime<Utc> {
        *self.wake_at.subscribe().wait_for(|&at| at > self.now()).await.unwrap()
    }

    /// Wakes the sleeper, and waits until it has done its work and sleeps again.
    pub(crate) async fn tick(&self) {
        self.now.send_replace(self.sleeper().await);
        self.sleeper().await;
    }
}

impl Clock for ManualClock {
    fn now(&self) -> DateTime<Utc> {
        *self.now.borrow()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        let (deadline, mut now) = (self.now() + duration, self.now.subscribe());
        self.wake_at.send_replace(deadline);
        Box::pin(async move { drop(now.wait_for(|&now| now >= deadline).await) })
    }
}

pub(crate) fn options(clock: &Arc<ManualClock>) -> Options {
    Options { clock: clock.clone(), ..Options::new(SEED) }
}

pub(crate) async fn start() -> (Sandbox, Endpoint) {
    start_with(options(&ManualClock::new())).await
}

pub(crate) async fn start_with(options: Options) -> (Sandbox, Endpoint) {
    let sandbox = Sandbox::start(options).await.unwrap();
    let endpoint = sandbox.hookbase();
    (sandbox, endpoint)
}

pub(crate) fn client() -> Client {
    Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Page {
    pub(crate) data: Vec<Value>,
    pub(crate) next_cursor: String,
    pub(crate) done: bool,
}

impl Page {
    pub(crate) fn ids(&self) -> Vec<&str> {
        self.data.iter().map(|message| text(&message["id"])).collect()
    }
}

pub(crate) fn poll_request(endpoint: &Endpoint, query: &str) -> RequestBuilder {
    client().get(format!("{}?{query}", endpoint.poll_url())).bearer_auth(endpoint.token())
}

pub(crate) async fn poll(endpoint: &Endpoint, query: &str) -> Response {
    poll_request(endpoint, query).send().await.unwrap()
}

pub(crate) async fn page(endpoint: &Endpoint, query: &str) -> Page {
    poll(endpoint, query).await.error_for_status().unwrap().json().await.unwrap()
}

/// The query that acknowledges a page.
pub(crate) fn after(page: &Page) -> String {
    format!("cursor={}", page.next_cursor)
}

pub(crate) fn publish(endpoint: &Endpoint, count: usize) -> Vec<String> {
    endpoint.publish_all(vec![Message::new("order.created", "{}"); count])
}

pub(crate) async fn json(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
