//! Queues the deliveries that failed at their provider and were never handled here.

use std::sync::Arc;

use crate::{
    domain::{DeliveryFilter, EventKey, Recovered, Result, RouteId, RouteRow, Standing, Timestamp},
    store::{
        Connection, Lane, Tx, deliveries, events,
        queue::{self, Cause},
    },
    work::{bulk::Bulk, core::Core, ingest::routing},
};

/// Queues them oldest first, on those of their routes that are `wanted`.
pub(crate) async fn forward_unhandled(
    core: &Arc<Core>,
    filter: DeliveryFilter,
    wanted: impl Fn(RouteId) -> bool + Send + Sync + 'static,
) -> Result<Recovered> {
    let picked = core.store.read_in(Lane::Bulk, move |db| pick(db, &filter)).await?;
    let bulk = Bulk::listed(core, "Queueing failed deliveries", Some(picked.len() as u64));
    let work = bulk.each(picked, Recovered::default(), move |core, tx, picked, recovered| {
        let mut routes = routing::open(tx, &core.locks)?;
        routes.retain(|route| wanted(route.id));
        for event in picked {
            queue(tx, &routes, event, recovered, core.now())?;
        }
        Ok(())
    });
    work.await
}

/// The event of each, oldest first. It is `None` where it has been deleted.
pub(crate) fn pick(db: &Connection, filter: &DeliveryFilter) -> Result<Vec<Option<EventKey>>> {
    let mut picked = Vec::new();
    deliveries::each(db, filter, |delivery| {
        if delivery.standing == Standing::NeverHandled {
            picked.push(delivery.event.map(|event| event.key));
        }
        Ok(())
    })?;
    Ok(picked)
}

/// Queues one that was picked on those of `routes` that take it, and counts it in `recovered`.
pub(crate) fn queue(
    tx: &Tx,
    routes: &[RouteRow],
    picked: Option<EventKey>,
    recovered: &mut Recovered,
    now: Timestamp,
) -> Result<()> {
    let event = picked.map(|key| events::find(tx, key)).transpose()?.flatten();
    let Some(event) = event.filter(|event| event.hold.is_none()) else {
        recovered.without_payload += 1;
        return Ok(());
    };
    // A handler may have accepted it since it was picked.
    let is_handled = deliveries::is_handled(tx, event.key)?;
    let (mut has_route, mut is_queued_now) = (false, false);
    for route in routing::assign(tx, routes, &[(&event).into()], now)?.concat() {
        has_route = true;
        if !is_handled && !queue::has_queued(tx, route, event.key)? {
            queue::push(tx, route, event.key, Cause::Request, now)?;
            is_queued_now = true;
        }
    }
    *match (has_route, is_queued_now) {
        (false, _) => &mut recovered.without_route,
        (true, false) => &mut recovered.already_queued,
        (true, true) => &mut recovered.queued,
    } += 1;
    Ok(())
}
