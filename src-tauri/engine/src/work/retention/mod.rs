//! Deletes what is past the user's limits, and gives its space back.

mod expiry;
mod plan;
mod schedule;

use std::sync::Arc;

pub(crate) use plan::past;
pub(crate) use schedule::keep_applying;

use crate::{
    domain::{EventKey, Result},
    store::{
        Lane,
        retention::{deletion, space},
        state::facts,
        word_index,
    },
    support::locks::{Duty, Lock},
    work::{
        bulk::{Bulk, yield_to_other_writers},
        core::Core,
    },
};

/// Rewriting the index of words is worthwhile once one event in this many has been deleted.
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
            deleted += delete(bulk, keys).await?;
            if core.store.read(move |db| plan::is_too_large(db, limits)).await? {
                compact_index(core).await?;
            }
        }
        // This also returns the space that other deletions have freed.
        give_space_back(core).await.map(|()| deleted)
    }
}

/// Deletes those of `keys` that are not protected, and returns how many.
pub(crate) async fn delete_now(core: &Arc<Core>, bulk: Bulk, keys: Vec<EventKey>) -> Result<u64> {
    // Each step has this duty too, but the regular pass must not start between two of them.
    let _duty = core.locks.join(Duty::Bulk)?;
    let deleted = delete(bulk, keys).await?;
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

async fn compact_index(core: &Arc<Core>) -> Result<()> {
    let bulk = Bulk::listed(core, "Compacting the search index", None);
    bulk.repeat((), |_, tx, slice, ()| word_index::compact(tx, slice)).await
}

async fn give_space_back(core: &Arc<Core>) -> Result<()> {
    if core.store.read(|db| word_index::has_deleted(db, COMPACT_AT_ONE_IN)).await? {
        compact_index(core).await?;
    }
    let mut has_more = core.store.read(space::has_free_pages).await?;
    let _listed = has_more.then(|| Bulk::listed(core, "Freeing disk space", None));
    while has_more {
        has_more = core.store.write(space::shrink).await?;
        core.store.checkpoint().await?;
        yield_to_other_writers(core).await?;
    }
    Ok(())
}
