//! From stored rows to what is true now. A stored status outlives its process, so every state is
//! checked against the locks and the clock.

mod account;
mod endpoint;
mod event;
mod route;
mod saved_query;

pub(crate) use account::{account, accounts, setups};
pub(crate) use endpoint::{endpoint, endpoints, is_plainly_well, unanswered_rotation};
pub(crate) use event::{advised, event};
pub(crate) use route::{route, routes};
pub(crate) use saved_query::{route_mismatch, rule_problems, saved_views};
