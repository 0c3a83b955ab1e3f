//! Forgets the ids of deleted events once their provider can no longer serve them.

use std::{sync::Arc, time::Duration};

use crate::{
    domain::{EndpointRow, Result, Source, Timestamp},
    provider::ProviderKind,
    store::{
        Connection, Lane, Tx,
        endpoints::{self, rewind},
        events::receipts,
    },
    work::{bulk, core::Core},
};

/// So that a long-neglected database is not read into memory at once.
const MAX_AT_ONCE: usize = 100_000;

/// The provider's clock may disagree with this computer's.
const CLOCK_MARGIN: Duration = Duration::from_hours(24);

pub(super) async fn forget_expired_ids(core: &Arc<Core>) -> Result<()> {
    for endpoint in core.store.read(endpoints::all).await? {
        let mut has_more = true;
        while has_more {
            let (endpoint, now) = (endpoint.clone(), core.now());
            let read =
                core.store.read_in(Lane::Bulk, move |db| match horizon(db, &endpoint, now)? {
                    Some(moment) => receipts::older_than(db, endpoint.id, moment, MAX_AT_ONCE),
                    None => Ok(Vec::new()),
                });
            let expired = read.await?;
            has_more = expired.len() == MAX_AT_ONCE;
            let forget = |_: &Core, tx: &Tx, receipt| receipts::delete(tx, receipt);
            bulk::sum(core, "Forgetting the ids of old events", expired, forget).await?;
        }
    }
    Ok(())
}

/// No event that arrived before this moment can be served again. `None` if any could be.
fn horizon(db: &Connection, endpoint: &EndpointRow, now: Timestamp) -> Result<Option<Timestamp>> {
    let Some(repeats_within) = ProviderKind::of(endpoint)?.descriptor().repeats_within else {
        return Ok(None);
    };
    // Until a poll has caught up, even an old page may be unacknowledged.
    let settled = match endpoint.source {
        Source::Push => Some(now),
        _ => endpoint.status.caught_up_to.filter(|_| endpoint.rewound.is_none()),
    };
    let oldest_rewind_point = rewind::points(db, endpoint.id)?.pop().map(|point| point.at);
    let horizon = settled.map(|moment| moment.min(now) - repeats_within - CLOCK_MARGIN);
    Ok(horizon.map(|moment| oldest_rewind_point.map_or(moment, |point| point.min(moment))))
}
