//! The part of a job that only changes Creel's database: forwards and failed deliveries.

use std::collections::BTreeSet;

use super::job::Work;
use crate::{
    DeadLetterAction, DeliveryFilter, DeliveryKey, ForwardId, Recovered, Result, RouteId,
    core::Core,
    store::{Lane, Tx, dead_letters, deliveries, queue, recovery, retries},
};

/// The most dead letters in one transaction, so that other writers never wait long.
const BATCH: usize = 250;

/// What one transaction did. The rest of its dead letters were no longer dead.
#[derive(Default)]
struct Batch {
    done: u64,
    without_route: u64,
    without_payload: u64,
    routes: Vec<RouteId>,
}

/// Takes them in the order in which they were first queued.
pub(super) async fn forwards(work: &mut Work<'_>, ids: &BTreeSet<ForwardId>) -> Result<()> {
    let ids = ids.iter().copied().collect();
    match work.job.action {
        DeadLetterAction::Retry => in_batches(work, ids, retry_forwards).await,
        DeadLetterAction::Discard => in_batches(work, ids, discard_forwards).await,
    }
}

/// Takes them in the order in which the provider created them.
pub(super) async fn deliveries(work: &mut Work<'_>, keys: &BTreeSet<DeliveryKey>) -> Result<()> {
    if keys.is_empty() || work.has_stopped() {
        return Ok(());
    }
    let filter = still_dead(&Vec::from_iter(keys.iter().copied()));
    let read = work.core.store.read_in(Lane::Bulk, move |db| {
        let mut oldest_first = Vec::new();
        deliveries::each(db, &filter, |delivery| {
            oldest_first.push(delivery.key);
            Ok(())
        })?;
        Ok(oldest_first)
    });
    let dead = read.await?;
    record(work, keys.len() - dead.len(), Batch::default());
    match work.job.action {
        DeadLetterAction::Retry => in_batches(work, dead, send_deliveries).await,
        DeadLetterAction::Discard => in_batches(work, dead, discard_deliveries).await,
    }
}

async fn in_batches<Id: Copy + Send + Sync + 'static>(
    work: &mut Work<'_>,
    ids: Vec<Id>,
    change: fn(&Core, &Tx, &[Id]) -> Result<Batch>,
) -> Result<()> {
    for chunk in ids.chunks(BATCH) {
        if work.has_stopped() {
            break;
        }
        let (core, ids) = (work.core.clone(), chunk.to_vec());
        let batch = work.core.store.write(move |tx| change(&core, tx, &ids)).await?;
        record(work, chunk.len(), batch);
    }
    Ok(())
}

fn record(work: &mut Work<'_>, size: usize, batch: Batch) {
    let (report, untouched) = (&mut work.report, batch.without_route + batch.without_payload);
    report.tally.done += batch.done;
    report.tally.untouched += untouched;
    report.tally.gone += size as u64 - batch.done - untouched;
    report.without_route += batch.without_route;
    report.without_payload += batch.without_payload;
    work.routes.extend(batch.routes);
    work.progress.advance(size as u64);
}

fn retry_forwards(core: &Core, tx: &Tx, ids: &[ForwardId]) -> Result<Batch> {
    let routes = retries::routes_of_dead(tx, ids)?;
    let done = dead_letters::retry(tx, ids.to_vec(), core.now())?;
    Ok(Batch { done, routes, ..Batch::default() })
}

fn discard_forwards(core: &Core, tx: &Tx, ids: &[ForwardId]) -> Result<Batch> {
    let done = ids.iter().map(|&id| queue::discard(tx, id, core.now())).sum::<Result<_>>()?;
    Ok(Batch { done, ..Batch::default() })
}

fn send_deliveries(core: &Core, tx: &Tx, keys: &[DeliveryKey]) -> Result<Batch> {
    let newest = retries::newest_forward(tx)?;
    let Recovered { queued: done, without_route, without_payload, .. } =
        recovery::queue(tx, &core.locks, &still_dead(keys), |_| true, core.now())?;
    Ok(Batch { done, without_route, without_payload, routes: retries::routes_after(tx, newest)? })
}

fn discard_deliveries(_: &Core, tx: &Tx, keys: &[DeliveryKey]) -> Result<Batch> {
    Ok(Batch { done: deliveries::discard(tx, &still_dead(keys))?, ..Batch::default() })
}

fn still_dead(keys: &[DeliveryKey]) -> DeliveryFilter {
    DeliveryFilter { keys: Some(keys.to_vec()), dead: Some(true), ..DeliveryFilter::default() }
}
