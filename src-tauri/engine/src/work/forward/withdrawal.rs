//! Counts what really left a queue when the user cleared it, skipped an event or cancelled a replay.
//!
//! A sender reads ahead of the table and records behind it, so the handler may still accept a
//! forward that the table shows as skipped. The count is known once the sender has caught up.

use std::time::Duration;

use crate::{
    domain::{Error, ForwardId, ReplayId, Result, RouteId, RouteRow},
    store::{
        Connection,
        queue::{self, replays, routes},
    },
    support::locks::Duty,
    work::core::Core,
};

/// How long a request in flight gets to finish before it is left out of the count.
const ANSWER_GRACE: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Counts those of `withdrawn`, which were just skipped on `routes`, that no handler has accepted
/// or is processing.
pub(crate) async fn count_skipped(
    core: &Core,
    routes: Vec<RouteId>,
    withdrawn: Vec<ForwardId>,
) -> Result<u64> {
    let unsettled = async || {
        let mut rows = unsettled(core, core.store.read(routes::all).await?)?;
        rows.retain(|row| routes.contains(&row.id));
        Ok::<_, Error>(rows)
    };
    let settled = async {
        while unsettled().await.is_ok_and(|rows| !rows.is_empty()) {
            core.clock.sleep(CHECK_INTERVAL).await;
        }
    };
    core.clock.within(ANSWER_GRACE, settled).await;

    let in_flight: Vec<_> =
        unsettled().await?.into_iter().flat_map(|row| row.withdrawals.unanswered).collect();
    let skipped = core.store.read(move |db| queue::skipped_among(db, &withdrawn)).await?;
    Ok(skipped.iter().filter(|id| !in_flight.contains(id)).count() as u64)
}

/// How many of a replay's skipped forwards are, or may be, in flight.
pub(crate) fn count_in_flight(core: &Core, db: &Connection, replay: ReplayId) -> Result<u64> {
    let mut count = 0;
    for RouteRow { id, withdrawals, settings, .. } in unsettled(core, routes::all(db)?)? {
        if withdrawals.made != withdrawals.seen {
            let has_skipped = replays::has_skipped_on(db, replay, id)?;
            count += if has_skipped { settings.concurrency.into() } else { 0 };
            continue;
        }
        for forward in queue::skipped_among(db, &withdrawals.unanswered)? {
            count += u64::from(replays::has_forward(db, replay, forward)?);
        }
    }
    Ok(count)
}

/// Those whose sender has not caught up. A route without a sender has nothing in flight.
fn unsettled(core: &Core, routes: Vec<RouteRow>) -> Result<Vec<RouteRow>> {
    let mut found = Vec::new();
    for route in routes.into_iter().filter(|route| !route.withdrawals.are_settled()) {
        if core.locks.is_taken(Duty::Send(route.id))? {
            found.push(route);
        }
    }
    Ok(found)
}
