//! How much to ask for, and how long to wait.

use std::time::Duration;

use super::Allowance;
use crate::provider::RateLimit;

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// After a start, a request of the user's or a new event.
pub(super) const EAGER_FOR: Duration = Duration::from_mins(2);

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
        let doubled = Allowance::new(megabytes, self.page * 2);
        if bytes * 2 <= doubled.bytes() && took * 2 <= doubled.time {
            self.page = self.max_page.min(self.page * 2);
        }
    }

    pub(super) fn forget_failures(&mut self) {
        self.failures = 0;
    }

    /// Says whether there was anything left to halve.
    pub(super) fn halve(&mut self) -> bool {
        let halved = (self.page / 2).max(1);
        std::mem::replace(&mut self.page, halved) != halved
    }

    /// `jitter`, from 0 to 1, keeps endpoints that failed together from returning together.
    pub(super) fn back_off(&mut self, jitter: f64) -> Duration {
        let wait = FIRST_BACKOFF.saturating_mul(2_u32.saturating_pow(self.failures));
        self.failures = self.failures.saturating_add(1);
        wait.min(LONGEST_BACKOFF).mul_f64(1.0 - jitter / 4.0)
    }
}

/// Stretches a short rest once half the budget is used. Otherwise idle polls would spend all of
/// it within seconds, and nothing could be fetched for the rest of the minute.
pub(super) fn affordable(rest: Duration, used: u32, limit: RateLimit) -> Duration {
    let half = limit.requests / 2;
    if used < half { rest } else { rest.max(limit.window / half) }
}

/// Spreads what is left of a ration over its whole window, so that it never runs out. A shorter
/// rest that is `wanted` is granted until a day has used a tenth of what is left.
pub(super) fn rationed(
    wanted: Option<Duration>,
    used: u32,
    used_today: u32,
    limit: RateLimit,
) -> Duration {
    let left = limit.requests.saturating_sub(used).max(1);
    // Old reads leave the window meanwhile, so little being left is no reason to rest for weeks.
    let slow =
        (limit.window / left).min(Duration::from_hours(6).max(limit.window / limit.requests));
    wanted.filter(|_| used_today < left / 10).unwrap_or(slow)
}
