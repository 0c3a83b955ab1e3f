//! Reads a feed that can be asked for its rows since a time, and that may list a row late.
//!
//! A **sweep** reads all rows since one time, oldest first, in as many requests as that takes. It
//! starts at the newest row so far or, if it is a pass of the [`Overlap`], at the anchor.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Overlap;
use crate::domain::{Start, Timestamp, signature::Arrival};

/// Part of a checkpoint, which is stored as JSON, so fields can only be added.
///
/// Where a method takes `late`, that is how long after a row's own time the feed may list it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sweeps {
    overlap: Overlap<()>,
    newest_at: Option<Timestamp>,
    current: Option<Sweep>,
    /// When the latest complete sweep began, by this computer's clock.
    read_through: Option<Timestamp>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Sweep {
    since: Option<Timestamp>,
    began: Timestamp,
}

impl Sweeps {
    /// The time to ask from. It stays the same during a sweep.
    pub(crate) fn since(&self, start: Start, now: Timestamp, late: Duration) -> Option<Timestamp> {
        match self.current {
            Some(sweep) => sweep.since,
            None if self.overlap.is_pass_due(now, late) => self.settled().max(start.moment(None)),
            None => self.newest_at.max(start.moment(None)),
        }
    }

    /// Notes a reply to a request from [`Self::since`]. Returns `false` if the reply must be
    /// dropped, because this computer's clock is ahead and the request began too late. The next
    /// poll has the start on the provider's clock.
    pub(crate) fn note_reply(
        &mut self,
        start: Start,
        (asked_at, arrival): (Timestamp, Arrival),
        late: Duration,
    ) -> bool {
        if start.moment(Some(arrival)) < start.moment(None) {
            return false;
        }
        if self.current.is_none() {
            let since = self.since(start, asked_at, late).max(start.moment(Some(arrival)));
            if self.overlap.is_pass_due(asked_at, late) {
                self.overlap.begin_pass(asked_at, arrival, late);
            }
            self.current = Some(Sweep { since, began: asked_at });
        }
        true
    }

    /// Whether a row with this time belongs to the current sweep.
    pub(crate) fn covers(&self, at: Option<Timestamp>) -> bool {
        at.is_none() || at >= self.current.and_then(|sweep| sweep.since)
    }

    /// Notes the times of a page's rows, oldest first, once those rows are stored with it.
    pub(crate) fn read(&mut self, times: impl IntoIterator<Item = Timestamp>, arrival: Arrival) {
        // A row that is dated in the future must not hide the rows that come before then.
        let now = arrival.by_provider(arrival.received_at);
        let times: Vec<_> = times.into_iter().map(|at| Some(at.min(now))).collect();
        self.newest_at = times.iter().copied().fold(self.newest_at, Ord::max);
        self.overlap.read_oldest_first(times.into_iter().map(|at| ((), at)));
    }

    /// Ends the sweep, and returns when it began. All that the feed listed then has been read.
    pub(crate) fn finish(&mut self, arrival: Arrival) -> Timestamp {
        self.overlap.finish(arrival);
        let began = self.current.take().map_or(arrival.received_at, |sweep| sweep.began);
        *self.read_through.insert(began)
    }

    /// Gives the sweep up, as when its cursor is refused. The next one is a pass.
    pub(crate) fn abandon(&mut self) {
        self.current = None;
        self.overlap.forget_ids();
    }

    /// No sweep asks for a row from before this time again.
    pub(crate) fn settled(&self) -> Option<Timestamp> {
        self.overlap.anchor_at()
    }

    /// Where a gap would begin. `None` during a sweep, so that each gap is reported once.
    pub(crate) fn read_through(&self, start: Start, arrival: Arrival) -> Option<Timestamp> {
        self.read_through.or(start.moment(Some(arrival))).filter(|_| self.current.is_none())
    }
}
