//! Simulates a Svix polling endpoint, in both its protocols.

mod auto_config;
mod iterator;
mod lease;
mod wire;

use axum::{
    Router,
    http::StatusCode,
    routing::{get, post, put},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::TimeDelta;
use rusqlite::OptionalExtension;
use serde_json::json;

use crate::{
    Error,
    error::or_panic,
    feed::{Feed, Vendor},
    server::bearer_token,
};
use wire::failure;

const APP: &str = "app_2TackleShopSandbox000000001";
const SINK: &str = "poll_2TackleShopSandbox000000002";
const SUBSCRIPTION: &str = "acfg_2TackleShopSandbox000000003";

pub(crate) const VENDOR: Vendor = Vendor {
    name: "svix",
    retention: TimeDelta::days(90),
    token_prefix: "sk_poll_",
    write_secret: |key| format!("whsec_{}", BASE64_STANDARD.encode(key)),
    new_id: |context| context.new_prefixed_id("msg_", 27),
    authenticate: |call, token| {
        if bearer_token(&call.headers).is_some_and(|sent| sent == token) {
            return Ok(());
        }
        Err(failure(StatusCode::UNAUTHORIZED, "authentication_failed", "The token is not valid"))
    },
    throttled: |_, _| failure(StatusCode::TOO_MANY_REQUESTS, "rate_limit", "Too many requests"),
};

#[derive(Clone)]
pub enum SvixApi {}

/// One application's polling endpoint.
pub type Svix = Feed<SvixApi>;

pub(crate) fn router(svix: Svix) -> Router {
    let poller = "/api/v1/app/{app}/poller/{sink}";
    let leased = "/api/v1/app/{app}/polling-endpoint/{sink}/consumer/{consumer}";
    Router::new()
        .route(poller, get(iterator::poll))
        .route(&format!("{poller}/consumer/{{consumer}}"), get(iterator::poll))
        .route(&format!("{poller}/consumer/{{consumer}}/seek"), post(iterator::seek))
        .route(leased, get(lease::poll))
        .route(&format!("{leased}/commit"), post(lease::commit))
        .route("/api/v1/app/{app}/autoconfig/{id}", get(auto_config::subscription))
        .route(
            "/api/v1/app/{app}/autoconfig/{id}/destination",
            put(auto_config::subscribe_destination),
        )
        .route("/api/v1/app/{app}/endpoint/{id}/auto-config", put(auto_config::subscribe_endpoint))
        .with_state(svix)
}

impl Svix {
    /// Without a consumer.
    pub fn iterator_url(&self) -> String {
        format!("{}/api/v1/app/{APP}/poller/{SINK}", self.context().base_url)
    }

    /// Ends in a literal `{consumer_id}`, as dashboards give it.
    pub fn lease_url(&self) -> String {
        let base = &self.context().base_url;
        format!("{base}/api/v1/app/{APP}/polling-endpoint/{SINK}/consumer/{{consumer_id}}")
    }

    /// `auto_v1_…`, which holds the current token.
    pub fn auto_config_token(&self) -> String {
        self.packed_token("auto_v1_", "eid", SINK)
    }

    /// `auto_v2_…`, which holds the current token.
    pub fn auto_config_v2_token(&self) -> String {
        self.packed_token("auto_v2_", "sid", SUBSCRIPTION)
    }

    fn packed_token(&self, prefix: &str, id_name: &str, id: &str) -> String {
        let content = json!({
            "aid": APP,
            id_name: id,
            "surl": self.context().base_url,
            "esec": self.signing_secret(),
            "tok": self.token(),
        });
        format!("{prefix}{}", BASE64_STANDARD.encode(content.to_string()))
    }
}

/// Switches for tests. Each panics if the database fails.
impl Svix {
    /// The consumer ids that either protocol has seen, sorted.
    #[track_caller]
    pub fn consumers(&self) -> Vec<String> {
        or_panic(self.try_consumers())
    }

    /// The highest offset that the consumer has committed.
    #[track_caller]
    pub fn committed(&self, consumer: &str) -> Option<u64> {
        or_panic(self.try_committed(consumer))
    }

    /// Makes the sink a new one, whose lease route is 404 until a client subscribes.
    #[track_caller]
    pub fn unsubscribe(&self) {
        or_panic(self.try_unsubscribe());
    }

    /// Every iterator so far now gets 400 `invalid_iterator`, and no consumer's is remembered.
    #[track_caller]
    pub fn forget_iterators(&self) {
        or_panic(self.try_forget_iterators());
    }
}

impl Svix {
    pub(crate) fn try_consumers(&self) -> Result<Vec<String>, Error> {
        let sql = "SELECT consumer FROM svix_iterators UNION SELECT consumer FROM svix_leases
                   ORDER BY consumer";
        self.transact(|table| table.db.prepare(sql)?.query_map([], |row| row.get(0))?.collect())
    }

    pub(crate) fn try_committed(&self, consumer: &str) -> Result<Option<u64>, Error> {
        let sql = "SELECT committed FROM svix_leases WHERE consumer = ?1 AND committed NOT NULL";
        self.transact(|table| table.db.query_row(sql, [consumer], |row| row.get(0)).optional())
    }

    pub(crate) fn try_unsubscribe(&self) -> Result<(), Error> {
        self.transact(|table| auto_config::set_subscribed(table, false))
    }

    pub(crate) fn try_forget_iterators(&self) -> Result<(), Error> {
        let sql = "UPDATE svix SET iterator_epoch = iterator_epoch + 1;
                   UPDATE svix_iterators SET iterator = NULL";
        self.transact(|table| table.db.execute_batch(sql))
    }
}
