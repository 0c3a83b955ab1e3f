//! What an answer means for a forward.

use std::time::Duration;

use crate::{
    domain::{Exchange, Fault, Outcome, Timestamp},
    store::queue::{Queued, Step},
};

/// For this long after an event's first attempt, a reset, 502 or 503 means that the handler is
/// starting behind Docker or a proxy.
const STARTING_GRACE: Duration = Duration::from_secs(60);
const STARTING_RETRY: Duration = Duration::from_secs(1);
const MAX_RETRY: Duration = Duration::from_secs(60);

pub(super) fn judge(forward: &Queued, exchange: &Exchange, max_attempts: u32) -> (Outcome, Step) {
    let now = exchange.ended_at;
    // After a long break the minute starts again, because the handler may be starting again. After
    // a short break it does not, or an event that crashes the handler would block its queue
    // forever.
    let was_broken_off =
        forward.retry_at.is_some_and(|due| exchange.started_at.since(due) > STARTING_GRACE);
    let first_tried_at = forward.first_tried_at.filter(|&at| at <= now && !was_broken_off);
    let first_tried_at = first_tried_at.unwrap_or(exchange.started_at);
    let may_be_starting = now.since(first_tried_at) < STARTING_GRACE;
    let again = |wait, failures| Step::Again { at: now + wait, failures, first_tried_at };

    match (exchange.status, &exchange.fault) {
        (Some(200..300), _) => (Outcome::Ok, Step::Done),
        (None, Some((Fault::Interrupted, _))) => {
            (Outcome::Failed, again(Duration::ZERO, forward.failures))
        }
        (Some(502 | 503), _) | (None, Some((Fault::Reset, _))) if may_be_starting => {
            (Outcome::Starting, again(STARTING_RETRY, forward.failures))
        }
        _ if forward.failures + 1 >= max_attempts => (Outcome::Failed, Step::Dead),
        _ => (Outcome::Failed, again(retry_wait(forward.failures + 1), forward.failures + 1)),
    }
}

/// 1 s after the first failure, 4 s after the second, then 16 s, then a minute each time.
pub(super) fn retry_wait(failures: u32) -> Duration {
    Duration::from_secs(4_u64.saturating_pow(failures.saturating_sub(1))).min(MAX_RETRY)
}

pub(super) fn is_too_old(forward: &Queued, max_age_ms: Option<u64>, now: Timestamp) -> bool {
    let is_past = |limit| now.since(forward.happened_at) > Duration::from_millis(limit);
    !forward.requested && max_age_ms.is_some_and(is_past)
}
