use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use serde::Serialize;
use ts_rs::TS;

use super::Origin;

/// Lets a caller watch long work, and stop it. Its clones share one state.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<(AtomicU64, AtomicBool)>);

impl Progress {
    /// The events or the lines dealt with so far.
    pub fn done(&self) -> u64 {
        self.0.0.load(Relaxed)
    }

    /// The work ends early, and reports what it did.
    pub fn cancel(&self) {
        self.0.1.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.1.load(Relaxed)
    }

    pub(crate) fn advance(&self, by: u64) {
        self.0.0.fetch_add(by, Relaxed);
    }
}

/// Work on many events that is under way in this process.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct BulkWork {
    /// Such as "Clearing the queue".
    pub doing: String,
    /// How much of it is done. `None` where the whole is not known.
    pub percent: Option<u8>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Imported {
    pub added: u64,
    /// How many of the added events are held.
    pub held: u64,
    pub already_here: u64,
    pub bad: u64,
    /// The first 100 of them.
    pub bad_lines: Vec<BadLine>,
    /// The origins of those added. An edited or composed event keeps its own.
    pub origins: Vec<Origin>,
    /// The first 20 names of fields that an export does not have.
    pub ignored_fields: Vec<String>,
    /// A warning, if fields were ignored.
    pub warning: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct ExportReport {
    pub events: u64,
    /// Says what was left out because it may hold a secret, if anything was.
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct BadLine {
    /// The first line is 1.
    pub line: u64,
    /// A sentence or two, such as "It has no body."
    pub message: String,
}
