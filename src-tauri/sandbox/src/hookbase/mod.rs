//! The stand-in for Hookbase.

mod account;
mod credentials;
mod cursor;
mod endpoint;
mod message;
mod page;
mod poll;
mod queue;

use std::sync::Arc;

use axum::{Router, routing::get};

pub(crate) use account::Account;
pub use credentials::Signing;
pub use endpoint::Endpoint;
pub use message::{Flaw, Message};
pub use poll::Poll;

pub(crate) fn router(account: Arc<Account>) -> Router {
    Router::new().route("/v1/poll/{id}", get(poll::route)).with_state(account)
}
