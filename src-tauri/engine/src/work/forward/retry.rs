//! Puts dead letters back in their queues.

use crate::{
    domain::{ForwardId, Job, Result, RouteId, RouteRow, Timestamp},
    store::{
        Tx,
        queue::{self, dead_letters, jobs, routes},
    },
};

/// Queues dead letters again, in the order that they were first queued.
pub(crate) fn retry(tx: &Tx, mut ids: Vec<ForwardId>, now: Timestamp) -> Result<()> {
    ids.sort_unstable();
    let retry = Retry::begin(tx)?;
    ids.into_iter().try_for_each(|id| retry.one(tx, id, now).map(drop))
}

/// Queues dead letters again, within one transaction. Those that paused their route keep their
/// place at its head, and all others join the tail.
pub(crate) struct Retry {
    at_a_head: Vec<ForwardId>,
}

impl Retry {
    pub(crate) fn begin(tx: &Tx) -> Result<Self> {
        let mut routes = routes::all(tx)?;
        // A running clear would also remove them from the head.
        for (_, job) in jobs::all(tx)? {
            routes.retain(|row| !matches!(job, Job::ClearQueue { route, .. } if route == row.id));
        }

        Ok(Self { at_a_head: routes.iter().flat_map(RouteRow::paused_by).copied().collect() })
    }

    /// Returns its route, if it was still a dead letter.
    pub(crate) fn one(&self, tx: &Tx, id: ForwardId, now: Timestamp) -> Result<Option<RouteId>> {
        let position =
            if self.at_a_head.contains(&id) { None } else { Some(queue::next_position(tx)?) };
        dead_letters::queue_again(tx, id, position, now)
    }
}
