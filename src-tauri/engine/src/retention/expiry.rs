//! Forgets the ids of deleted events once their provider can no longer serve them.

use std::{sync::Arc, time::Duration};

use rusqlite::Connection;

use crate::{
    ProviderKind, Result, Timestamp, bulk,
    core::Core,
    store::{
        Lane, Tx,
        endpoints::{self, EndpointRow},
        receipts, rewind,
    },
};

/// So that a long-neglected database is not read into memory at once.
const MOST_AT_ONCE: usize = 100_000;

pub(super) async fn forget_expired_ids(core: &Arc<Core>) -> Result<()> {
    for endpoint in core.store.read(endpoints::all).await? {
        let mut has_more = true;
        while has_more {
            let (endpoint, now) = (endpoint.clone(), core.now());
            let read =
                core.store.read_in(Lane::Bulk, move |db| match horizon(db, &endpoint, now)? {
                    Some(moment) => receipts::older_than(db, endpoint.id, moment, MOST_AT_ONCE),
                    None => Ok(Vec::new()),
                });
            let expired = read.await?;
            has_more = expired.len() == MOST_AT_ONCE;
            let forget = |_: &Core, tx: &Tx, receipt| receipts::delete(tx, receipt);
            bulk::sum(core, "Forgetting the ids of old events", expired, forget).await?;
        }
    }
    Ok(())
}

/// No event that arrived before this moment can be served again. `None` if any could be.
fn horizon(db: &Connection, endpoint: &EndpointRow, now: Timestamp) -> Result<Option<Timestamp>> {
    // Each is a day more than the provider keeps an event, for clocks that disagree.
    let days = match endpoint.provider {
        // Its operator chooses how long it keeps rows, and does not tell.
        ProviderKind::DeliveryLog => return Ok(None),
        // Hookbase serves an acknowledged message only to a rewind, which goes back 90 days.
        ProviderKind::Hookbase | ProviderKind::Svix => 91,
        ProviderKind::Stripe => 31,
        // GitHub keeps a delivery for 3 days, and then its redelivery for 3 more. A sender's
        // retries are over by then too.
        ProviderKind::GitHub | ProviderKind::Local => 7,
    };
    // Until a poll has caught up, even an old page may be unacknowledged.
    let settled = match endpoint.provider {
        ProviderKind::Local => Some(now),
        _ => endpoint.status.caught_up_to.filter(|_| endpoint.rewound.is_none()),
    };
    let oldest_rewind_point = rewind::points(db, endpoint.id)?.pop().map(|point| point.at);
    let horizon = settled.map(|moment| moment.min(now) - Duration::from_hours(24) * days);
    Ok(horizon.map(|moment| oldest_rewind_point.map_or(moment, |point| point.min(moment))))
}
