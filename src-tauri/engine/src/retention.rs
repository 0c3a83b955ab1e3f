//! Deletes what is past the user's limits, in steps short enough for polling to go on between them.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use rusqlite::Connection;

use crate::{
    EventKey, Progress, Result, Retention, Seek, Timestamp,
    core::Core,
    locks::Duty,
    store::{Durability, Lane, Tx, deletion, facts, search::Search},
};

/// Leaves a run that has just started to catch up first, and a short one alone.
const FIRST_AFTER: Duration = Duration::from_secs(30);
const EVERY: Duration = Duration::from_mins(10);
const BATCH: usize = 200;
/// Rewriting the index of words is worth it once one event in so many has gone. Below that, its
/// own merges get there.
const COMPACT_AT_ONE_IN: u64 = 20;

/// Until the future is dropped.
pub(crate) async fn keep_applying(core: Arc<Core>) {
    let mut wait = FIRST_AFTER;
    loop {
        core.clock.sleep(std::mem::replace(&mut wait, EVERY)).await;
        if let Err(error) = apply(&core).await {
            tracing::warn!("The retention was not applied: {error}");
        }
    }
}

/// Says how many events went.
pub(crate) async fn apply(core: &Core) -> Result<u64> {
    let _only_one = core.locks.take(Duty::Tidy, &*core.clock).await?;
    let (limits, now) = (core.store.read(facts::settings).await?.retention, core.now());
    let mut deleted = 0;
    // By age first, which may settle the size too.
    for limits in [Retention { megabytes: None, ..limits }, Retention { days: None, ..limits }] {
        let keys = core.store.read_in(Lane::Bulk, move |db| past(db, limits, now)).await?;
        deleted += delete(core, &keys, &Progress::default()).await?;
    }
    // Also what other deletions have freed.
    give_space_back(core).await?;
    Ok(deleted)
}

/// The unprotected events that are past either limit, oldest first.
pub(crate) fn past(db: &Connection, limits: Retention, now: Timestamp) -> Result<Vec<EventKey>> {
    let mut keys = BTreeSet::new();
    if let Some(days) = limits.days {
        keys.extend(deletion::older_than(db, now - Duration::from_hours(u64::from(days) * 24))?);
    }
    if let Some(megabytes) = limits.megabytes {
        keys.extend(deletion::beyond_size(
            db,
            u64::from(megabytes) << 20,
            now - Duration::from_hours(24),
        )?);
    }
    Ok(keys.into_iter().collect())
}

/// Those of `keys` that are not protected. Says how many went.
pub(crate) async fn delete(core: &Core, keys: &[EventKey], progress: &Progress) -> Result<u64> {
    let mut deleted = 0;
    for batch in keys.chunks(BATCH).take_while(|_| !progress.is_cancelled()).map(<[_]>::to_vec) {
        progress.advance(batch.len() as u64);
        let write = core.store.write_as(Durability::Unsynced, move |tx| {
            batch
                .into_iter()
                .map(|key| deletion::delete_unprotected(tx, key).map(u64::from))
                .sum::<Result<u64>>()
        });
        deleted += write.await?;
    }
    if deleted == 0 {
        return Ok(0);
    }
    tracing::info!("Deleted {deleted} events.");
    let left = core.store.read(|db| Search::default().count(db, Seek::Newest)).await?;
    let (mut needs_more, mut is_first) = (deleted * COMPACT_AT_ONE_IN >= left, true);
    while needs_more {
        let step = move |tx: &Tx| deletion::compact_index(tx, is_first);
        needs_more = core.store.write_as(Durability::Unsynced, step).await?;
        is_first = false;
    }
    give_space_back(core).await.map(|()| deleted)
}

async fn give_space_back(core: &Core) -> Result<()> {
    if core.store.read(deletion::has_free_pages).await? {
        while core.store.write_as(Durability::Unsynced, deletion::shrink).await? {}
        core.store.checkpoint().await?;
    }
    Ok(())
}
