//! The lines that a person reads. Unlike the JSON, their layout is no promise.

pub(crate) mod activity;
pub(crate) mod endpoints;
pub(crate) mod event_detail;
pub(crate) mod events;
mod line;
pub(crate) mod routes;
mod table;
pub(crate) mod units;

pub(crate) use line::{Line, Span, is_unsafe};
pub(crate) use table::Table;
