//! The status of an endpoint's polling, and the state that it shows to the user.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Page;
use crate::domain::{
    basics::{Error, ErrorCode, Problem, Timestamp, span},
    model::{EndpointState, SyncProgress},
    signature::Arrival,
};

/// How late a poll's answer may be before the endpoint stops counting as live.
const LIVE_GRACE: Duration = Duration::from_secs(2);
/// The same while it is catching up, when the pages are full.
const CATCH_UP_GRACE: Duration = Duration::from_secs(10);
/// `Date` has whole seconds and a reply takes time, so a small difference means nothing.
const CLOCK_SLACK: Duration = Duration::from_secs(60);

/// Stored as JSON with the endpoint, so fields can only be added.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PollStatus {
    pub(crate) phase: Phase,
    pub(crate) problem: Option<Problem>,
    pub(crate) clock_warning: Option<Problem>,
    /// As the latest page said.
    pub(crate) left_out: Option<Problem>,
    pub(crate) last_poll_at: Option<Timestamp>,
    pub(crate) last_page_at: Option<Timestamp>,
    pub(crate) last_ack_at: Option<Timestamp>,
    pub(crate) next_poll_at: Option<Timestamp>,
    /// The provider's `Retry-After` on a refusal. Neither a restart nor "Poll now" shortens it.
    pub(crate) not_before: Option<Timestamp>,
    /// The latest page's messages, which the next poll acknowledges.
    pub(crate) unacknowledged: u32,
    pub(crate) oldest_unacknowledged_at: Option<Timestamp>,
    /// When the poll began that gave the latest page, if that page was the last one.
    last_page_asked_at: Option<Timestamp>,
    /// All that was waiting at this moment is stored and acknowledged.
    pub(crate) caught_up_to: Option<Timestamp>,
    /// How far into a log the latest reading of new rows got.
    pub(crate) progress: SyncProgress,
    /// The endpoint's revision when polling stopped to wait for the user.
    pub(crate) halted_at_revision: Option<i64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phase {
    #[default]
    Starting,
    MoreWaiting,
    LastPage,
    Failing,
    Halted,
}

impl PollStatus {
    pub(crate) fn is_after_last_page(&self, time: Timestamp) -> bool {
        Some(time) >= self.last_page_at
    }

    /// Resets the status, because what an earlier poller saw may no longer be true.
    pub(crate) fn starting(&mut self) {
        (self.phase, self.problem) = (Phase::Starting, None);
    }

    /// Follows an edit that gave the endpoint `revision`. Returns whether the status changed.
    pub(crate) fn after_edit(&mut self, revision: i64, may_fix_a_halt: bool, pauses: bool) -> bool {
        if self.phase == Phase::Halted && may_fix_a_halt {
            // The old reason no longer applies, even if no process is running to try again.
            self.starting();
        } else if self.halted_at_revision == Some(revision - 1) && pauses {
            // Pausing is not a request to try again.
            self.halted_at_revision = Some(revision);
        } else {
            return false;
        }
        true
    }

    /// Resets the status of an endpoint whose position is no longer valid.
    pub(crate) fn start_over(&mut self) {
        self.starting();
        (self.caught_up_to, self.progress) = (None, SyncProgress::default());
        (self.unacknowledged, self.last_page_asked_at) = (0, None);
    }

    pub(crate) fn record_page(&mut self, page: &Page, asked: Asked, now: Timestamp) {
        let caught_up_to = match page.place {
            Some(place) => {
                self.progress =
                    place.behind.unwrap_or(SyncProgress { share: 1.0, ..self.progress });
                place.caught_up_to
            }
            None => self.acknowledged(page, asked),
        };
        self.caught_up_to = caught_up_to.or(self.caught_up_to);

        self.phase = if page.has_more() { Phase::MoreWaiting } else { Phase::LastPage };
        (self.problem, self.last_page_at) = (None, Some(now));
        self.polled(now);
        (self.unacknowledged, self.oldest_unacknowledged_at) = page.waiting();
        self.left_out = page.left_out.clone().map(|error| error.continuing(&self.left_out, now));
        if page.arrival.provider_time.is_some() {
            self.clock_warning =
                clock_warning(page.arrival).map(|e| e.continuing(&self.clock_warning, now));
        }
    }

    /// Records what the poll for `page` acknowledged. Returns the time up to which everything is
    /// acknowledged.
    fn acknowledged(&mut self, page: &Page, asked: Asked) -> Option<Timestamp> {
        if asked.with_checkpoint && self.unacknowledged > 0 {
            self.last_ack_at = Some(page.arrival.received_at);
        }
        let this_asked_at = page.delay.map(|_| asked.at);
        let previous_asked_at = std::mem::replace(&mut self.last_page_asked_at, this_asked_at);
        match page.messages.is_empty() {
            true => this_asked_at,
            false => previous_asked_at.filter(|_| asked.with_checkpoint),
        }
    }

    /// Records a request that acknowledged the latest page, and whose own page was not stored.
    pub(crate) fn all_acknowledged(&mut self, now: Timestamp) {
        (self.unacknowledged, self.oldest_unacknowledged_at) = (0, None);
        self.last_ack_at = Some(now);
        self.starting();
        self.polled(now);
    }

    /// Records that a local endpoint has opened its port, or failed to.
    pub(crate) fn listening(&mut self, error: Option<Error>, now: Timestamp) {
        self.phase = if error.is_some() { Phase::Failing } else { Phase::LastPage };
        self.problem = error.map(|error| error.continuing(&self.problem, now));
    }

    /// The messages of a rewind may or may not have been acknowledged long ago.
    pub(crate) fn record_rewound_page(&mut self, now: Timestamp) {
        self.starting();
        (self.unacknowledged, self.last_page_asked_at) = (0, None);
        self.last_page_at = Some(now);
        self.polled(now);
    }

    /// Records a page that is stored, but that the next poll will not acknowledge.
    pub(crate) fn record_unacknowledged_page(&mut self, error: Error, now: Timestamp) {
        (self.unacknowledged, self.last_page_asked_at, self.last_page_at) = (0, None, Some(now));
        self.failed(Phase::Failing, error, now);
    }

    pub(crate) fn failed(&mut self, phase: Phase, error: Error, now: Timestamp) {
        // It counts as one outage, even if the cause changes from poll to poll.
        let outage = self.problem.as_ref().filter(|_| phase == self.phase);
        self.problem = Some(error.since(outage.map_or(now, |problem| problem.since)));
        self.phase = phase;
        self.polled(now);
    }

    /// Each poll clears the previous pause. Otherwise, after the clock is set back, an old pause
    /// would look like a new one that is as long as the jump.
    fn polled(&mut self, now: Timestamp) {
        (self.last_poll_at, self.not_before) = (Some(now), None);
    }

    /// The end of the pause that the provider asked for, while that is running.
    pub(crate) fn pause_end(&self, now: Timestamp) -> Option<Timestamp> {
        let (began, end) = self.last_poll_at.zip(self.not_before)?;
        end.is_still_ahead(now, end.since(began)).then_some(end)
    }

    /// Returns the state to show. It is healthy only while a process is polling and the answers
    /// come on time.
    pub(crate) fn state(
        &self,
        is_polled: bool,
        now: Timestamp,
    ) -> (EndpointState, Option<Problem>) {
        let (state, grace) = match self.phase {
            Phase::Halted => return (EndpointState::NeedsAttention, self.problem.clone()),
            _ if !is_polled => return (EndpointState::Stopped, None),
            Phase::Failing => return (EndpointState::Retrying, self.problem.clone()),
            Phase::LastPage => (EndpointState::Live, LIVE_GRACE),

            Phase::Starting | Phase::MoreWaiting => (EndpointState::CatchingUp, CATCH_UP_GRACE),
        };
        match self.next_poll_at {
            Some(due) if now > due + grace => {
                let error = Error::new(
                    ErrorCode::ProviderAway,
                    "A poll is taking too long. The provider has not answered yet.",
                    "Creel waits a little longer, and then tries again from the same position.",
                );
                (EndpointState::Retrying, Some(error.since(due)))
            }
            _ => (state, None),
        }
    }
}

/// How a page was asked for.
#[derive(Clone, Copy)]
pub(crate) struct Asked {
    pub(crate) at: Timestamp,
    pub(crate) with_checkpoint: bool,
}

pub(crate) fn clock_warning(arrival: Arrival) -> Option<Error> {
    let (here, there) = (arrival.received_at, arrival.provider_time?);
    let (difference, direction) = match here > there {
        true => (here.since(there), "ahead of"),
        false => (there.since(here), "behind"),
    };
    (difference > CLOCK_SLACK).then(|| {
        // It is rounded to the minute, so that the message stays the same from poll to poll.
        let difference = span(Duration::from_mins((difference.as_secs() + 30) / 60));
        Error::new(
            ErrorCode::ClockOff,
            format!("This computer's clock is about {difference} {direction} the provider's."),
            "Signatures are checked against both clocks, but times and lag are wrong. Correct \
             this computer's clock.",
        )
    })
}
