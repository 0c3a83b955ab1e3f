//! The overlap with which a feed without acknowledgements is read.
//!
//! Such a feed can list a row late, behind rows that it has already listed. A reader that goes on
//! from its newest row would never see it. So Creel keeps an **anchor**: the newest row behind
//! which nothing can appear any more. A **pass** reads everything after the anchor, and then moves
//! the anchor forward. Rows that are read twice are deduplicated by their ids.
//!
//! The anchor moves only after a pass. So the time that Creel spends asleep or stopped loses nothing.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::domain::{Timestamp, signature::Arrival};

/// Part of a checkpoint, which is stored as JSON, so fields can only be added.
///
/// Where a method takes `late`, that is how long after a row's own time the feed may list it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Overlap<Id> {
    anchor: Option<Id>,
    /// The anchor's own time. It tells where to start when the id cannot be used.
    anchor_at: Option<Timestamp>,
    candidate: Option<Candidate<Id>>,
    pass: Option<Pass<Id>>,
    /// When the latest pass ended, by this computer's clock.
    passed_at: Option<Timestamp>,
    /// How many more polls look only for new rows, because the latest pass took several requests.
    polls_until_pass: u32,
}

/// A row's id and its own time.
type Row<Id> = (Id, Option<Timestamp>);

/// The newest row of an earlier pass. It becomes the anchor when it has been listed for long
/// enough, which also works for a row whose own time is missing or wrong.
#[derive(Serialize, Deserialize)]
struct Candidate<Id> {
    id: Id,
    /// By the provider's clock, so that setting this computer's clock cannot end the wait.
    #[serde(rename = "at")]
    seen_at: Timestamp,
    row_at: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Pass<Id> {
    /// By the provider's clock.
    began: Timestamp,
    late: Duration,
    pages: u32,
    newest: Option<Row<Id>>,
    /// A row that is so much older than another that it can be the next anchor.
    settled: Option<Row<Id>>,
    /// When reading oldest first: the row that is settled once a much newer one has been read.
    next_to_settle: Option<(Id, Timestamp)>,
}

impl<Id: Clone + Default> Overlap<Id> {
    /// Creates the overlap for a position that was reached without one. The first pass starts
    /// before that position.
    pub(crate) fn behind(newest_at: Option<Timestamp>, late: Duration) -> Self {
        Self { anchor_at: newest_at.map(|at| at - late), ..Self::default() }
    }

    pub(crate) fn anchor(&self) -> Option<&Id> {
        self.anchor.as_ref()
    }

    pub(crate) fn anchor_at(&self) -> Option<Timestamp> {
        self.anchor_at
    }

    /// For ids that the provider may no longer know. The next pass starts from the anchor's time.
    pub(crate) fn forget_ids(&mut self) {
        *self = Self { anchor_at: self.anchor_at, ..Self::default() };
    }

    /// Whether a feed with a small budget should begin a pass now, or only look for new rows.
    /// Frequent polls then cost less than two requests each, however many rows the overlap has.
    pub(crate) fn is_pass_due(&self, now: Timestamp, late: Duration) -> bool {
        let is_recent = self.passed_at.is_some_and(|at| (at..at + late).contains(&now));
        self.pass.is_none() && (self.polls_until_pass == 0 || !is_recent)
    }

    /// Takes the times of the pass's first request and of its reply.
    pub(crate) fn begin_pass(&mut self, asked_at: Timestamp, arrival: Arrival, late: Duration) {
        let began = arrival.by_provider(asked_at).min(answered_at(arrival));
        self.pass =
            Some(Pass { began, late, pages: 0, newest: None, settled: None, next_to_settle: None });
    }

    pub(crate) fn is_in_pass(&self) -> bool {
        self.pass.is_some()
    }

    /// Notes a page of a pass that moves towards newer rows.
    pub(crate) fn read_oldest_first(&mut self, rows: impl IntoIterator<Item = Row<Id>>) {
        let Some(pass) = &mut self.pass else { return };
        pass.pages += 1;
        for (id, at) in rows {
            if let Some(at) = at {
                let horizon = at.min(pass.began);
                let old = pass.next_to_settle.take_if(|(_, old)| *old + pass.late <= horizon);
                pass.settled = old.map(|(id, at)| (id, Some(at))).or(pass.settled.take());
                pass.next_to_settle.get_or_insert_with(|| (id.clone(), at));
            }
            pass.newest = Some((id, at));
        }
    }

    /// Notes a page of a pass that moves towards older rows.
    pub(crate) fn read_newest_first(&mut self, rows: impl IntoIterator<Item = Row<Id>>) {
        let Some(pass) = &mut self.pass else { return };
        pass.pages += 1;
        for (id, at) in rows {
            let (_, newest_at) = pass.newest.get_or_insert_with(|| (id.clone(), at));
            let horizon = newest_at.map(|newest_at| newest_at.min(pass.began));
            if at.is_some_and(|at| Some(at + pass.late) <= horizon) {
                pass.settled.get_or_insert((id, at));
            }
        }
    }

    /// To be called when a poll has read its last page. If it was a pass, the anchor moves.
    pub(crate) fn finish(&mut self, arrival: Arrival) {
        let Some(Pass { began, late, pages, newest, settled, .. }) = self.pass.take() else {
            self.polls_until_pass = self.polls_until_pass.saturating_sub(1);
            return;
        };
        (self.passed_at, self.polls_until_pass) =
            (Some(arrival.received_at), pages.saturating_sub(1));

        let waited = self.candidate.take_if(|candidate| candidate.seen_at + late <= began);
        let waited = waited.map(|candidate| (candidate.id, candidate.row_at));
        if let Some((id, at)) = settled.into_iter().chain(waited).max_by_key(|&(_, at)| at) {
            (self.anchor, self.anchor_at) = (Some(id), at.or(self.anchor_at));
        }

        let seen_at = answered_at(arrival);
        // A candidate that was seen in the future is from before a clock was set back.
        if self.candidate.as_ref().is_none_or(|candidate| candidate.seen_at > seen_at) {
            self.candidate = newest.map(|(id, row_at)| Candidate { id, seen_at, row_at });
        }
    }
}

/// By the provider's clock, where the reply tells it.
fn answered_at(arrival: Arrival) -> Timestamp {
    arrival.by_provider(arrival.received_at)
}
