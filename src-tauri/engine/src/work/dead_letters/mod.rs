//! Lists, retries and discards dead letters of every kind: failed forwards, failed deliveries of a
//! log, and messages in a provider's DLQ.

mod job;
mod list;
mod local;
mod messages;
mod report;
mod watch;

pub(crate) use job::run;
pub(crate) use list::{count, list};
pub use report::DeadLetterReport;
pub use watch::{ReplayRouteNews, ReplayRouteWatch};
