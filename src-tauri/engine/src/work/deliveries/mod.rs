//! Works with the copy of a delivery log: reads it again, reports on it and sends what failed.

pub(crate) mod recovery;
pub(crate) mod report;
mod reread;

pub(crate) use reread::LogReader;
