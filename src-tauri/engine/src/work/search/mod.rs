//! Help with writing a query, based on the events that are stored.

mod complete;
mod hints;

pub(crate) use complete::complete;
pub(crate) use hints::hints;
