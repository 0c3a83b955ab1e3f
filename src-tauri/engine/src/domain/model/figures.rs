use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::domain::basics::{RewindPointId, Timestamp, string_enum};

/// What was waiting at the provider at one moment, according to a backlog check or the account.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Backlog {
    pub at: Timestamp,
    pub source: BacklogSource,
    pub waiting: u32,
    pub waiting_is_lower_bound: bool,
    /// The age of the oldest message at that moment.
    pub lag_seconds: Option<u64>,
    pub lag_is_lower_bound: bool,
}

impl Backlog {
    /// The later figure, unless that is only a lower bound which the earlier one exceeds.
    pub(crate) fn better(self, other: Self) -> Self {
        let (earlier, later) = if self.at <= other.at { (self, other) } else { (other, self) };
        let says_less = later.waiting_is_lower_bound && earlier.waiting > later.waiting;
        if says_less { earlier } else { later }
    }
}

string_enum! {
    pub enum BacklogSource {
        /// A poll that acknowledged nothing.
        Check = "check",
        /// The account's pending messages. The provider offers no figure, so this is an estimate.
        Account = "account",
    }
}

/// How a handler did in a route's latest attempts, 200 at most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct HandlerFigures {
    pub attempts: u32,
    pub succeeded: u32,
    /// The times count only the attempts that got an answer.
    pub median_ms: Option<u64>,
    pub p95_ms: Option<u64>,
}

string_enum! {
    pub enum Period {
        Hour = "hour",
        Day = "day",
        Week = "week",
    }
}

/// An endpoint's history in equal steps, oldest first. The last step is not complete yet.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct History {
    pub start: Timestamp,
    pub step_seconds: u32,
    /// `None` where Creel was not running.
    pub steps: Vec<Option<Sample>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Sample {
    /// The highest lag in the step. `None` if Creel was running but could not measure it.
    pub lag_seconds: Option<u64>,
    /// The events that were stored, including held ones.
    pub events: u64,
    pub held: u64,
    pub failed_polls: u64,
    pub failed_attempts: u64,
}

/// A position that Creel has a cursor for.
#[derive(Debug, Clone, Copy, Serialize, TS)]
#[non_exhaustive]
pub struct RewindPoint {
    pub id: RewindPointId,
    /// Rewinding here reads again what arrived from this moment on.
    pub at: Timestamp,
}
