//! Sends the deliveries that failed at their provider and were never handled here.

use std::sync::Arc;

use crate::{
    DeliveryFilter, Recovered, Result, RouteId,
    bulk::Bulk,
    core::Core,
    store::{Lane, recovery, routing},
};

/// Queues them oldest first, on those of their routes that are `wanted`.
pub(crate) async fn forward_unhandled(
    core: &Arc<Core>,
    filter: DeliveryFilter,
    wanted: impl Fn(RouteId) -> bool + Send + Sync + 'static,
) -> Result<Recovered> {
    let picked = core.store.read_in(Lane::Bulk, move |db| recovery::pick(db, &filter)).await?;
    let bulk = Bulk::listed(core, "Queueing failed deliveries", Some(picked.len() as u64));
    let queue = bulk.each(picked, Recovered::default(), move |core, tx, picked, recovered| {
        let mut routes = routing::open(tx, &core.locks)?;
        routes.retain(|route| wanted(route.id));
        for event in picked {
            recovery::queue(tx, &routes, event, recovered, core.now())?;
        }
        Ok(())
    });
    queue.await
}
