//! Lists, retries and discards dead letters of every kind: forwards that gave up, failed deliveries
//! of a log, and messages in a provider's DLQ.

mod job;
mod list;
mod local;
mod messages;
mod watch;
mod wording;

pub(crate) use job::run;
pub(crate) use list::{count, list};
pub use watch::{ReplayRouteNews, ReplayRouteWatch};
