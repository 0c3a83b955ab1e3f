//! Queues the deliveries that failed at their provider and were never handled here.

use super::{
    Tx, deliveries,
    queue::{self, Cause},
    routing,
};
use crate::{DeliveryFilter, Recovered, Result, RouteId, Standing, Timestamp, locks::Locks};

/// Oldest first, on those of their routes that are `wanted`.
pub(crate) fn queue(
    tx: &Tx,
    locks: &Locks,
    filter: &DeliveryFilter,
    wanted: impl Fn(RouteId) -> bool,
    now: Timestamp,
) -> Result<Recovered> {
    let mut picked = Vec::new();
    deliveries::each(tx, filter, |delivery| {
        if delivery.standing == Standing::NeverHandled {
            picked.push(delivery.event.filter(|event| event.hold.is_none()));
        }
        Ok(())
    })?;

    let mut routes = routing::open(tx, locks)?;
    routes.retain(|route| wanted(route.id));
    let mut recovered = Recovered::default();
    for event in picked {
        let Some(event) = event else {
            recovered.without_payload += 1;
            continue;
        };
        let (mut has_route, mut is_queued_now) = (false, false);
        for route in routing::assign(tx, &routes, &[(&event).into()], now)?.concat() {
            has_route = true;
            if !queue::has_queued(tx, route, event.key)? {
                queue::push(tx, route, event.key, Cause::Request, now)?;
                is_queued_now = true;
            }
        }
        *match (has_route, is_queued_now) {
            (false, _) => &mut recovered.without_route,
            (true, false) => &mut recovered.already_queued,
            (true, true) => &mut recovered.queued,
        } += 1;
    }
    Ok(recovered)
}
