//! When a run applies the retention.

use std::{sync::Arc, time::Duration};

use super::{Turn, plan};
use crate::{
    domain::Result,
    store::{Topic, state::facts},
    support::locks::Duty,
    work::core::Core,
};

/// This lets a new run catch up first, and a short run end without it.
const FIRST_DELAY: Duration = Duration::from_secs(30);
const INTERVAL: Duration = Duration::from_mins(10);
const BULK_CHECK_INTERVAL: Duration = Duration::from_secs(5);
const SIZE_CHECK_INTERVAL: Duration = Duration::from_millis(200);
/// Finding that nothing can be deleted reads every event, so the next try waits this many times
/// as long as that took.
const DELAY_FACTOR_AFTER_FAILURE: u32 = 20;
/// The write-ahead log may take one part in so many of the size limit, on top of it.
const LOG_SHARE: u64 = 8;

/// Runs until the future is dropped.
pub(crate) async fn keep_applying(core: Arc<Core>) {
    tokio::join!(apply_regularly(&core), apply_when_too_large(&core));
}

async fn apply_regularly(core: &Arc<Core>) {
    let mut wait = FIRST_DELAY;
    loop {
        core.clock.sleep(std::mem::replace(&mut wait, INTERVAL)).await;
        if let Err(error) = apply_after_bulk_work(core).await {
            tracing::warn!("The retention was not applied: {error}");
        }
    }
}

/// A bulk job pauses between its writes to let new events in. A second job would write in those
/// pauses, and a new event would then wait for both.
async fn apply_after_bulk_work(core: &Arc<Core>) -> Result<u64> {
    while core.locks.is_taken(Duty::Bulk)? {
        core.clock.sleep(BULK_CHECK_INTERVAL).await;
    }
    Turn::wait(core).await?.apply().await
}

async fn apply_when_too_large(core: &Arc<Core>) {
    let (mut watch, mut known_limit) = (core.store.watch(), None);
    loop {
        watch.changed(&[Topic::Events, Topic::Forwards, Topic::Indexing, Topic::Settings]).await;
        let rest = check_size(core, &mut known_limit).await.unwrap_or_else(|error| {
            tracing::warn!("The size limit was not applied: {error}");
            FIRST_DELAY
        });
        core.clock.sleep(rest.clamp(SIZE_CHECK_INTERVAL, INTERVAL)).await;
    }
}

/// Returns the minimum delay before the next check.
async fn check_size(core: &Arc<Core>, known_limit: &mut Option<u64>) -> Result<Duration> {
    let read = core.store.read(|db| {
        let limits = facts::settings(db)?.retention;
        Ok((plan::limit_in_bytes(limits), plan::is_too_large(db, limits)?))
    });
    let (limit, is_too_large) = read.await?;
    if limit != *known_limit {
        core.store.limit_log(limit.unwrap_or(u64::MAX) / LOG_SHARE).await?;
        *known_limit = limit;
    }
    if !is_too_large {
        return Ok(Duration::ZERO);
    }
    let (turn, began) = (Turn::wait(core).await?, core.now());
    Ok(match turn.apply().await? {
        0 => core.now().since(began) * DELAY_FACTOR_AFTER_FAILURE,
        _ => Duration::ZERO,
    })
}
