//! How much to ask for, and how long to wait.

use std::time::Duration;

use crate::{domain::RateLimit, provider::LinkLimits};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// How long polling stays fast after a start, a request from the user or a new event.
pub(super) const EAGER_POLLING_TIME: Duration = Duration::from_mins(2);

pub(super) struct Pace {
    max_page: u32,
    pub(super) page: u32,
    failures: u32,
}

impl Pace {
    pub(super) fn new(max_page: u32) -> Self {
        Self { max_page, page: max_page, failures: 0 }
    }

    /// Ends the backoff, and doubles the page if twice this reply would have been allowed.
    pub(super) fn succeeded(&mut self, bytes: u64, took: Duration, megabytes: u32) {
        self.failures = 0;
        let doubled = LinkLimits::new(megabytes, self.page * 2);
        if bytes * 2 <= doubled.bytes() && took * 2 <= doubled.time {
            self.page = self.max_page.min(self.page * 2);
        }
    }

    pub(super) fn forget_failures(&mut self) {
        self.failures = 0;
    }

    /// Returns whether there was anything left to halve.
    pub(super) fn halve(&mut self) -> bool {
        let halved = (self.page / 2).max(1);
        std::mem::replace(&mut self.page, halved) != halved
    }

    /// `jitter`, from 0 to 1, keeps endpoints that failed together from retrying together.
    pub(super) fn back_off(&mut self, jitter: f64) -> Duration {
        let wait = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(self.failures));
        self.failures = self.failures.saturating_add(1);
        wait.min(MAX_BACKOFF).mul_f64(1.0 - jitter / 4.0)
    }
}

/// Lengthens a short delay once half the budget is used. Otherwise idle polls would spend all of it
/// within seconds, and nothing could be fetched for the rest of the minute.
pub(super) fn within_rate_limit(delay: Duration, used: u32, limit: RateLimit) -> Duration {
    let half = limit.requests / 2;
    if used < half { delay } else { delay.max(limit.window / half) }
}

/// Spreads the remaining budget over its whole window, so that it never runs out. A shorter
/// `wanted` delay is granted until one day has used a tenth of what remains.
pub(super) fn within_long_term_budget(
    wanted: Option<Duration>,
    used: u32,
    used_today: u32,
    limit: RateLimit,
    requests_a_poll: u32,
) -> Duration {
    let left = limit.requests.saturating_sub(used).max(1);
    // Old reads leave the window over time, so a small remainder is no reason to wait for weeks.
    let slow =
        (limit.window / left).min(Duration::from_hours(6).max(limit.window / limit.requests));
    wanted.filter(|_| used_today < left / 10).unwrap_or(slow * requests_a_poll)
}
