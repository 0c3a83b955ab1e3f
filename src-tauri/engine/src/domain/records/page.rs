use std::time::Duration;

use serde::Serialize;

use super::Message;
use crate::domain::{
    basics::{Error, Notice, Result, Timestamp},
    model::SyncProgress,
    signature::Arrival,
};

pub(crate) struct Page {
    pub(crate) messages: Vec<Message>,
    /// `None` keeps the current checkpoint.
    pub(crate) checkpoint: Option<String>,
    /// How long to wait before the next poll. `None` if more pages are waiting.
    pub(crate) delay: Option<Duration>,
    pub(crate) arrival: Arrival,
    /// Set by a provider that does not acknowledge, whose messages may be old ones read again.
    pub(crate) place: Option<Place>,
    /// The id of a delivery that the provider no longer has.
    pub(crate) gone: Option<String>,
    /// Something that the provider recovered from, and that the user should know.
    pub(crate) notice: Option<Notice>,
    /// Set on every page while the provider refuses a part of the endpoint's events.
    pub(crate) left_out: Option<Error>,
}

/// Where the reading of a feed or a log stands after a page.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Place {
    /// Set while there are rows that have never been read.
    pub(crate) behind: Option<SyncProgress>,
    /// A lower bound for the number of those rows.
    pub(crate) waiting: u32,
    /// All that the log held at this moment is stored.
    pub(crate) caught_up_to: Option<Timestamp>,
}

impl Page {
    /// A page of a feed, which has more unless [`Self::caught_up`] says otherwise.
    pub(crate) fn of_feed(messages: Vec<Message>, arrival: Arrival) -> Self {
        let reached = messages.iter().filter_map(|message| message.occurred_at).max();
        let behind = Some(SyncProgress { reached, ..SyncProgress::default() });
        let place = Some(Place { behind, ..Place::default() });
        Self {
            messages,
            checkpoint: None,
            delay: None,
            arrival,
            place,
            gone: None,
            notice: None,
            left_out: None,
        }
    }

    /// All that the provider had at `asked_at` is stored with this page.
    pub(crate) fn caught_up(self, asked_at: Timestamp, delay: Duration) -> Self {
        Self {
            delay: Some(delay),
            place: Some(Place { caught_up_to: Some(asked_at), ..Place::default() }),
            ..self
        }
    }

    pub(crate) fn with_waiting(self, waiting: usize, oldest: Option<Timestamp>) -> Self {
        let behind = Some(SyncProgress { reached: oldest, ..SyncProgress::default() });
        Self { place: Some(Place { behind, waiting: waiting as u32, caught_up_to: None }), ..self }
    }

    /// More pages follow, but only because old rows are being read again.
    pub(crate) fn with_none_waiting(self) -> Self {
        Self { place: Some(Place::default()), ..self }
    }

    pub(crate) fn at(self, position: &impl Serialize) -> Result<Self> {
        Ok(Self {
            checkpoint: Some(serde_json::to_string(position).map_err(Error::internal)?),
            ..self
        })
    }

    pub(crate) fn lag_seconds(&self, now: Timestamp) -> Option<u64> {
        match self.waiting() {
            (0, _) => (!self.has_more()).then_some(0),
            (_, oldest) => oldest.map(|oldest| now.since(oldest).as_secs()),
        }
    }

    /// How many messages are known to wait at the provider, and since when. In a queue they are
    /// the page's own, until the next poll acknowledges them.
    pub(crate) fn waiting(&self) -> (u32, Option<Timestamp>) {
        match self.place {
            Some(place) => {
                place.behind.map_or((0, None), |progress| (place.waiting.max(1), progress.reached))
            }
            None => {
                let oldest = self.messages.iter().filter_map(|message| message.occurred_at).min();
                (self.messages.len() as u32, oldest)
            }
        }
    }

    pub(crate) fn has_more(&self) -> bool {
        self.place.map_or(self.delay.is_none(), |place| place.behind.is_some())
    }
}
