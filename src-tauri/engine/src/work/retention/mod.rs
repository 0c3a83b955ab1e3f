//! Deletes what is past the user's limits, and gives its space back.

mod expiry;
mod plan;
mod schedule;

use std::sync::Arc;

pub(crate) use plan::past;
pub(crate) use schedule::keep_applying;

use crate::{
    domain::{EventKey, Result, Seek},
    store::{
        Lane,
        retention::{deletion, space},
        search::Search,
        state::facts,
    },
    support::locks::{Duty, Lock},
    work::{bulk::Bulk, core::Core},
};

/// Rewriting the word index is worthwhile once one event in this many has been deleted. Below that,
/// its own merges are enough.
const COMPACT_AT_ONE_IN: u64 = 20;
/// The size of each event is an estimate, so one round may fall short.
const MAX_ROUNDS: usize = 3;

/// The right to apply the retention, which one task has at a time.
pub(crate) struct Turn {
    core: Arc<Core>,
    _lock: Lock,
}

impl Turn {
    pub(crate) async fn wait(core: &Arc<Core>) -> Result<Self> {
        Ok(Self { core: core.clone(), _lock: core.locks.take(Duty::Tidy, &*core.clock).await? })
    }

    /// Returns how many events were deleted.
    pub(crate) async fn apply(self) -> Result<u64> {
        let core = &self.core;
        let (limits, now) = (core.store.read(facts::settings).await?.retention, core.now());
        expiry::forget_expired_ids(core).await?;
        let mut deleted = 0;
        for _ in 0..MAX_ROUNDS {
            let keys = core.store.read_in(Lane::Bulk, move |db| past(db, limits, now)).await?;
            if keys.is_empty() {
                break;
            }
            let bulk = Bulk::listed(core, "Deleting old events", Some(keys.len() as u64));
            let count = delete(bulk, keys).await?;
            let is_too_large = core.store.read(move |db| plan::is_too_large(db, limits)).await?;
            if is_too_large || is_worth_compacting(core, count).await? {
                compact_index(core).await?;
            }
            deleted += count;
        }
        // This also returns the space that other deletions have freed.
        give_space_back(core).await.map(|()| deleted)
    }
}

/// Deletes those of `keys` that are not protected, and returns how many.
pub(crate) async fn delete_now(core: &Arc<Core>, bulk: Bulk, keys: Vec<EventKey>) -> Result<u64> {
    let deleted = delete(bulk, keys).await?;
    if is_worth_compacting(core, deleted).await? {
        compact_index(core).await?;
    }
    give_space_back(core).await.map(|()| deleted)
}

async fn delete(bulk: Bulk, keys: Vec<EventKey>) -> Result<u64> {
    let deleted =
        bulk.sum(keys, |_, tx, key| deletion::delete_unprotected(tx, key).map(u64::from)).await?;
    if deleted > 0 {
        tracing::info!("Deleted {deleted} events.");
    }
    Ok(deleted)
}

async fn is_worth_compacting(core: &Core, deleted: u64) -> Result<bool> {
    let left = core.store.read(|db| Search::default().count(db, Seek::Newest)).await?;
    Ok(deleted > 0 && deleted * COMPACT_AT_ONE_IN >= left)
}

async fn compact_index(core: &Arc<Core>) -> Result<()> {
    let bulk = Bulk::listed(core, "Compacting the search index", None);
    let compact =
        bulk.repeat(false, |_, tx, slice, has_begun| space::compact_index(tx, slice, has_begun));
    compact.await.map(drop)
}

async fn give_space_back(core: &Arc<Core>) -> Result<()> {
    if core.store.read(space::has_free_pages).await? {
        let bulk = Bulk::listed(core, "Freeing disk space", None);
        bulk.repeat((), |_, tx, slice, ()| space::shrink(tx, slice)).await?;
        core.store.checkpoint().await?;
    }
    Ok(())
}
