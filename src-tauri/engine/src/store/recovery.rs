//! Queues the deliveries that failed at their provider and were never handled here.

use super::{
    Tx, deliveries,
    queue::{self, Cause},
    routes,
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

    let mut recovered = Recovered::default();
    for event in picked {
        let Some(event) = event else {
            recovered.without_payload += 1;
            continue;
        };
        let (mut has_route, mut is_queued_now) = (false, false);
        for route in routes::taking(tx, locks, &event)?.iter().filter(|route| wanted(route.id)) {
            has_route = true;
            if !queue::has_queued(tx, route.id, event.key)? {
                queue::push(tx, route.id, event.key, Cause::Request, now)?;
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
