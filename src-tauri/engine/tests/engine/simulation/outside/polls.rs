//! The polls that reached one provider, and the limits that they must keep.

use std::time::Duration;

use crate::simulation::{
    clock::Reading,
    kinds::{Fault, Protocol},
    stage::Stage,
};

#[derive(Clone, Copy)]
struct Poll {
    at: Reading,
    restarts: u32,
    /// The `Retry-After` of a refusal that reached Creel.
    told_to_wait: Option<Duration>,
}

#[derive(Default)]
pub struct Polls(Vec<Poll>);

impl Polls {
    pub fn record(&mut self, stage: &Stage, protocol: Protocol, told_to_wait: Option<Duration>) {
        self.0.push(Poll { at: stage.time.read(), restarts: stage.restarts(), told_to_wait });
        let (most, window) = rate_limit(protocol);
        if count_in_last(window, &self.0) == most {
            stage.fire(Fault::BudgetSpent);
        }
    }

    pub fn check(&self, protocol: Protocol) {
        let (most, window) = rate_limit(protocol);
        for end in most..=self.0.len() {
            let (count, at) = (count_in_last(window, &self.0[..end]), self.0[end - 1].at.elapsed);
            assert!(count <= most, "{protocol:?} got {count} polls in the {window:?} up to {at:?}");
        }
        for pair in self.0.windows(2) {
            let (refused, next) = (pair[0], pair[1]);
            if let Some(wait) = refused.told_to_wait
                && (refused.restarts, refused.at.jumps) == (next.restarts, next.at.jumps)
            {
                let at = next.at.elapsed;
                assert!(
                    at >= refused.at.elapsed + wait,
                    "the poll of {protocol:?} at {at:?} ignored Retry-After"
                );
            }
        }
    }
}

fn rate_limit(protocol: Protocol) -> (usize, Duration) {
    match protocol {
        Protocol::Hookbase | Protocol::SvixPlay => (120, Duration::from_mins(1)),
        _ if protocol.is_stripe() => (3000, Duration::from_hours(30 * 24)),
        Protocol::GitHub | Protocol::GitHubApp => (4000, Duration::from_hours(1)),
        Protocol::Hookdeck => (10_000, Duration::from_hours(1)),
        _ => (600, Duration::from_mins(1)),
    }
}

/// How many came in the window that ends with the last.
fn count_in_last(window: Duration, polls: &[Poll]) -> usize {
    let times = polls.iter().rev().map(|poll| poll.at.apparent());
    let end = times.clone().next().unwrap_or_default();
    times.take_while(|&at| end - at < window).count()
}
