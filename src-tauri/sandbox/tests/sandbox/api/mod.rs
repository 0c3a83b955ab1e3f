//! The management API.

mod demo;
mod dlq;
mod endpoints;
mod events;
mod gate;

use std::sync::Arc;

use creel_sandbox::{Endpoint, Options, Sandbox};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::*;

/// A sandbox with no rate limit, and a client that holds its key.
struct Api {
    sandbox: Sandbox,
    clock: Arc<ManualClock>,
}

impl Api {
    async fn start() -> Self {
        Self::start_with(|options| options).await
    }

    async fn start_with(adjust: impl FnOnce(Options) -> Options) -> Self {
        let clock = ManualClock::new();
        let sandbox = Sandbox::start(adjust(options(&clock))).await.unwrap();
        sandbox.set_api_rate_limit(None);
        Self { sandbox, clock }
    }

    fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let url = format!("{}/api/{route}", self.sandbox.base_url());
        client().request(method, url).bearer_auth(self.sandbox.api_key())
    }

    async fn call(&self, method: Method, route: &str, body: Value) -> (u16, Value) {
        json(self.request(method, route).json(&body)).await
    }

    async fn post(&self, route: &str, body: Value) -> (u16, Value) {
        self.call(Method::POST, route, body).await
    }

    async fn status(&self, method: Method, route: &str) -> u16 {
        self.request(method, route).send().await.unwrap().status().as_u16()
    }

    async fn get(&self, route: &str) -> Value {
        let (status, reply) = json(self.request(Method::GET, route)).await;
        assert_eq!(status, 200, "{route}: {reply}");
        reply
    }

    /// Every row of every page.
    async fn list(&self, route: &str) -> Vec<Value> {
        let (mut rows, mut paging) = (Vec::new(), String::new());
        loop {
            let joint = if route.contains('?') { '&' } else { '?' };
            let page = self.get(&format!("{route}{joint}{paging}")).await;
            rows.extend(page["data"].as_array().unwrap().clone());
            let Some(cursor) = page["pagination"]["nextCursor"].as_str() else { return rows };
            paging = cursor.bytes().fold("cursor=".to_owned(), |all, b| format!("{all}%{b:02X}"));
        }
    }

    async fn dead_letters(&self) -> Vec<Value> {
        self.list("outbound-messages/dlq/messages").await
    }

    async fn organization(&self) -> String {
        format!("organizations/{}", text(&self.get("auth/me").await["organizations"][0]["id"]))
    }

    async fn event_type_id(&self, name: &str) -> Value {
        self.list(&format!("event-types?search={name}")).await[0]["id"].clone()
    }

    fn new_endpoint(&self) -> Value {
        json!({ "applicationId": self.sandbox.application_id(), "endpointType": "polling" })
    }

    /// A new endpoint, subscribed to `order.paid` on these terms.
    async fn subscriber(&self, mut terms: Value) -> Endpoint {
        let (_, created) = self.post("webhook-endpoints", self.new_endpoint()).await;
        terms["endpointId"] = created["data"]["id"].clone();
        terms["eventTypeId"] = self.event_type_id("order.paid").await;
        assert_eq!(self.post("webhook-subscriptions", terms).await.0, 201);
        self.sandbox.endpoint(text(&created["data"]["id"])).unwrap()
    }

    /// Sends `order.paid` with these further keys, and gives the ids of the endpoints it reached.
    async fn send(&self, mut event: Value) -> Vec<String> {
        event["eventType"] = "order.paid".into();
        event["payload"] = json!({});
        let (status, reply) = self.post("send-event", event).await;
        assert_eq!(status, 201, "{reply}");
        let reached = column(reply["data"]["endpoints"].as_array().unwrap(), "id");
        assert_eq!(reply["data"]["messagesQueued"], reached.len());
        reached
    }

    async fn control(&self, method: Method, route: &str, body: Value) -> (u16, Value) {
        let url = format!("{}/sandbox/{route}", self.sandbox.base_url());
        json(client().request(method, url).json(&body)).await
    }
}

fn column(rows: &[Value], name: &str) -> Vec<String> {
    rows.iter().map(|row| text(&row[name]).to_owned()).collect()
}

fn route_of(endpoint: &Endpoint) -> String {
    format!("webhook-endpoints/{}", endpoint.id())
}
