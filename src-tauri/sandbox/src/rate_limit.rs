use std::collections::VecDeque;

use chrono::{DateTime, TimeDelta, Utc};

const WINDOW: TimeDelta = TimeDelta::seconds(60);

/// A limit on requests in any 60 seconds. A client that keeps to a sliding window also keeps to a
/// fixed one, so this is the stricter reading of "a minute".
#[derive(Default)]
pub(crate) struct RateLimit {
    pub(crate) per_minute: Option<u32>,
    admitted: VecDeque<DateTime<Utc>>,
}

impl RateLimit {
    pub(crate) fn new(per_minute: u32) -> Self {
        Self { per_minute: Some(per_minute), admitted: VecDeque::new() }
    }

    /// Counts a request, or gives the whole seconds until one would be admitted.
    pub(crate) fn admit(&mut self, now: DateTime<Utc>) -> Result<(), i64> {
        let Some(limit) = self.per_minute else { return Ok(()) };
        // Times ahead of the clock are from before it was set back.
        self.admitted.retain(|&at| now - WINDOW < at && at <= now);
        let Some(excess) = self.admitted.len().checked_sub(limit as usize) else {
            self.admitted.push_back(now);
            return Ok(());
        };
        let wait = self.admitted.get(excess).map_or(WINDOW, |&at| at + WINDOW - now);
        Err(whole_seconds(wait))
    }
}

/// Rounded up, so that a client which waits that long is not early.
pub(crate) fn whole_seconds(wait: TimeDelta) -> i64 {
    wait.num_seconds() + i64::from(wait.subsec_nanos() > 0)
}
