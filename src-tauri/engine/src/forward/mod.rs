//! Sends each route's queue to its handler.

mod curl;
mod direct;
mod exchange;
mod policy;
mod probe;
mod problems;
mod record;
mod request;
mod sender;
mod settings;
mod setup;
pub(crate) mod target;

use std::sync::Arc;

pub(crate) use direct::{Direct, Target, vouched_for};
pub(crate) use exchange::{Exchange, Fault};
pub(crate) use request::check_header;
use sender::Sender;
pub(crate) use settings::check;
pub(crate) use setup::Private;
use tokio_util::sync::CancellationToken;

use crate::{
    Result, RouteId, Timestamp,
    core::Core,
    locks::Duty,
    store::{Durability, Tx, dead_letters, routes},
};

/// Sends on the route whenever no other process does, until `stop`.
pub(crate) async fn keep_sending(
    core: Arc<Core>,
    id: RouteId,
    unsaved: Option<Private>,
    stop: CancellationToken,
) -> Result<()> {
    let duty = stop.run_until_cancelled(core.locks.take(Duty::Send(id), &*core.clock)).await;
    let Some(_duty) = duty.transpose()? else { return Ok(()) };

    let send = async { Sender::new(core.clone(), id, unsaved).await?.run(&stop).await };
    let result = send.await;
    if let Err(error) = result.clone() {
        let now = core.now();
        let explain =
            core.store.write_as(Durability::Unsynced, move |tx| match routes::get(tx, id)? {
                route if route.paused => Ok(()),
                route => routes::set_problem(tx, id, Some(&error.lasting(&route.problem, now))),
            });
        // The first error is the one that matters, and it may be that nothing can be written.
        explain.await.ok();
    }
    result
}

/// Lets a paused route go on. If it paused itself, the dead letters that made it go first.
pub(crate) fn resume(tx: &Tx, id: RouteId, now: Timestamp) -> Result<()> {
    let route = routes::get(tx, id)?;
    if route.dead_streak.len() >= policy::DEAD_STREAK_LIMIT {
        let mut streak = route.dead_streak;
        streak.sort_unstable();
        dead_letters::retry_first(tx, id, &streak, now)?;
        routes::tally(tx, id, 0, &[])?;
    }
    if route.paused || !route.saved {
        routes::set_problem(tx, id, None)?;
    }
    routes::set_paused(tx, id, false)
}
