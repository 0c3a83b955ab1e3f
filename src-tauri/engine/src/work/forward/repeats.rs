//! Settles the dead letters of a request that its sender has repeated.

use crate::{
    domain::{EventKey, ForwardId, ForwardState, Result, RouteId, Skip, Timestamp},
    store::{
        Tx,
        queue::{self, Webhook, live},
    },
};

/// An event that came through a tunnel, where retrying is its sender's job.
#[derive(Clone, Copy)]
pub(super) struct Repeatable {
    event: EventKey,
    has_unique_id: bool,
    is_verified: bool,
}

impl Repeatable {
    pub(super) fn of(event: EventKey, webhook: &Webhook) -> Option<Self> {
        (webhook.request.is_guarded && !webhook.request.only_reads()).then(|| Self {
            event,
            has_unique_id: webhook.scheme.has_unique_ids(),
            is_verified: !webhook.is_unverified,
        })
    }

    /// Call this when the handler has accepted it.
    pub(super) fn settle_earlier(self, tx: &Tx, route: RouteId, now: Timestamp) -> Result<()> {
        for earlier in live::earlier(tx, route, self.event, self.has_unique_id)? {
            if earlier.state == ForwardState::Dead && earlier.is_latest {
                queue::skip(tx, earlier.id, Skip::Repeated, now)?;
                live::prefer_accepted(tx, route, earlier.event)?;
            }
        }
        Ok(())
    }

    /// Call this when a live attempt has failed. Returns whether that does not matter, because the
    /// handler has meanwhile accepted an attempt that overlapped it.
    pub(super) fn settle_failure(
        self,
        tx: &Tx,
        route: RouteId,
        failed: ForwardId,
        now: Timestamp,
    ) -> Result<bool> {
        let others = live::earlier(tx, route, self.event, self.has_unique_id && self.is_verified)?;
        if others.iter().all(|other| other.state != ForwardState::Ok) {
            return Ok(false);
        }
        queue::skip(tx, failed, Skip::Repeated, now)?;
        live::prefer_accepted(tx, route, self.event).map(|()| true)
    }
}
