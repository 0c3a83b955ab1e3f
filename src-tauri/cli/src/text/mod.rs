//! The lines that a person reads. Unlike the JSON, their layout may change.

pub(crate) mod accounts;
pub(crate) mod activity;
pub(crate) mod backlog;
pub(crate) mod check;
pub(crate) mod dead_letters;
pub(crate) mod deliveries;
pub(crate) mod differences;
pub(crate) mod endpoints;
pub(crate) mod event_detail;
pub(crate) mod events;
mod line;
pub(crate) mod query;
pub(crate) mod routes;
pub(crate) mod scenarios;
pub(crate) mod settings;
mod table;
pub(crate) mod testing;
pub(crate) mod types;
pub(crate) mod units;

pub(crate) use line::{Line, Span, is_unsafe};
pub(crate) use table::Table;

/// A name as it is typed in a command that a message suggests.
pub(crate) fn argument(name: &str) -> String {
    creel_engine::Shell::of_user().quote(name)
}
