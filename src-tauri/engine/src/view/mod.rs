//! From stored rows to what is true now. A stored status outlives its process, so every state is
//! checked against the locks and the clock.

mod account;
mod endpoint;
mod event;
mod route;

pub(crate) use account::{account, accounts, setups};
pub(crate) use endpoint::{endpoint, endpoints, is_plainly_well, unanswered_rotation};
pub(crate) use event::{advised, event};
pub(crate) use route::{route, routes};
