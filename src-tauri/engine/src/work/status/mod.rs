//! Turns stored rows into current states. A stored status outlives its process, so every state is
//! checked against the locks and the clock.

mod account;
mod endpoint;
mod endpoint_model;
mod event;
mod route;
pub(crate) mod route_problems;
mod saved_query;

pub(crate) use account::{account, accounts, setups};
pub(crate) use endpoint::{
    endpoint, endpoints, problems_of, rotation_without_answer, unanswered_rotation,
};
pub use endpoint_model::Endpoint;
pub(crate) use event::{event, forward, mailbox_caveat};
pub(crate) use route::{route, routes};
pub(crate) use saved_query::{route_mismatch, rule_problems, saved_views};
