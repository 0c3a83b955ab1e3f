//! The part of a job that only changes Creel's database: forwards and failed deliveries.

use std::collections::BTreeSet;

use super::job::Work;
use crate::{
    domain::{
        DeadLetterAction, DeliveryFilter, DeliveryKey, ForwardId, Recovered, Result, RouteId,
    },
    store::{Lane, Tx, deliveries, queue},
    work::{
        bulk::{Bulk, Items},
        core::Core,
        deliveries::recovery,
        forward::Retry,
        ingest::routing,
    },
};

/// What one transaction did.
#[derive(Default)]
struct Batch {
    done: u64,
    /// They were no longer dead letters.
    gone: u64,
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
    let filter = still_dead(keys.iter().copied());
    let read = work.core.store.read_in(Lane::Bulk, move |db| {
        let mut oldest_first = Vec::new();
        deliveries::each(db, &filter, |delivery| {
            oldest_first.push(delivery.key);
            Ok(())
        })?;
        Ok(oldest_first)
    });
    let dead = read.await?;
    let gone = (keys.len() - dead.len()) as u64;
    work.report.tally.gone += gone;
    work.progress.advance(gone);
    match work.job.action {
        DeadLetterAction::Retry => in_batches(work, dead, send_deliveries).await,
        DeadLetterAction::Discard => in_batches(work, dead, discard_deliveries).await,
    }
}

async fn in_batches<Id: Send + 'static>(
    work: &mut Work<'_>,
    ids: Vec<Id>,
    change: fn(&Core, &Tx, Items<Id>, &mut Batch) -> Result<()>,
) -> Result<()> {
    let bulk = Bulk::reporting_to(work.core, work.progress.clone());
    let record = |batch: &mut Batch| {
        let Batch { done, gone, without_route, without_payload, routes } = std::mem::take(batch);
        work.report.tally.done += done;
        work.report.tally.gone += gone;
        work.report.tally.untouched += without_route + without_payload;
        work.report.without_route += without_route;
        work.report.without_payload += without_payload;
        work.routes.extend(routes);
    };
    bulk.each_and_report(ids, Batch::default(), change, record).await.map(drop)
}

impl Batch {
    /// Counts one dead letter, by the number of rows that its change affected.
    fn count(&mut self, changed: u64) {
        *if changed > 0 { &mut self.done } else { &mut self.gone } += 1;
    }
}

fn retry_forwards(core: &Core, tx: &Tx, ids: Items<ForwardId>, batch: &mut Batch) -> Result<()> {
    let retry = Retry::begin(tx)?;
    for id in ids {
        let route = retry.one(tx, id, core.now())?;
        batch.count(route.is_some().into());
        batch.routes.extend(route);
    }
    Ok(())
}

fn discard_forwards(core: &Core, tx: &Tx, ids: Items<ForwardId>, batch: &mut Batch) -> Result<()> {
    for id in ids {
        batch.count(queue::discard(tx, id, core.now())?);
    }
    Ok(())
}

fn send_deliveries(
    core: &Core,
    tx: &Tx,
    keys: Items<DeliveryKey>,
    batch: &mut Batch,
) -> Result<()> {
    let (newest, routes) = (queue::newest_forward(tx)?, routing::open(tx, &core.locks)?);
    for key in keys {
        let mut recovered = Recovered::default();
        for event in recovery::pick(tx, &still_dead([key]))? {
            recovery::queue(tx, &routes, event, &mut recovered, core.now())?;
        }
        batch.without_route += recovered.without_route;
        batch.without_payload += recovered.without_payload;
        if recovered.without_route + recovered.without_payload == 0 {
            batch.count(recovered.queued);
        }
    }
    batch.routes = queue::routes_after(tx, newest)?;
    Ok(())
}

fn discard_deliveries(
    _: &Core,
    tx: &Tx,
    keys: Items<DeliveryKey>,
    batch: &mut Batch,
) -> Result<()> {
    for key in keys {
        batch.count(deliveries::discard(tx, key)?);
    }
    Ok(())
}

fn still_dead(keys: impl IntoIterator<Item = DeliveryKey>) -> DeliveryFilter {
    let keys = Some(keys.into_iter().collect());
    DeliveryFilter { keys, dead: Some(true), ..DeliveryFilter::default() }
}
