//! Simulates Hookbase.

mod account;
mod api;
mod catalog;
mod credentials;
mod cursor;
pub(crate) mod demo;
mod endpoint;
mod fan_out;
mod ledger;
mod message;
mod page;
mod poll;
mod queue;
mod subscription;

use std::sync::Arc;

use axum::{
    Router,
    routing::{any, get},
};

pub(crate) use account::Account;
pub(crate) use api::Api;
pub use api::ApiCall;
pub use credentials::Signing;
pub use endpoint::Endpoint;
pub use message::{Flaw, Message};
pub use poll::Poll;
pub(crate) use subscription::Labels;

pub(crate) fn router(api: Arc<Api>) -> Router {
    Router::new()
        .route("/v1/poll/{id}", get(poll::route))
        .with_state(api.account.clone())
        .route("/api/{*route}", any(api::route).with_state(api))
}
