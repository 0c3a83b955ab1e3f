//! Sends each route's queue to its handler.

pub(crate) mod control;
mod curl;
mod direct;
mod exchange;
mod policy;
mod probe;
pub(crate) mod problems;
mod record;
mod request;
mod sender;
mod settings;
mod setup;
pub(crate) mod target;
pub(crate) mod type_pattern;
pub(crate) mod withdrawal;

use std::{sync::Arc, time::Duration};

pub(crate) use direct::{Direct, Target, vouched_for};
pub(crate) use exchange::{Exchange, Fault};
pub(crate) use policy::DEAD_STREAK_LIMIT;
pub(crate) use request::check_header;
use sender::Sender;
pub(crate) use settings::check;
pub(crate) use setup::Private;
use tokio_util::sync::CancellationToken;

use crate::{
    Error, ErrorCode, Result, RouteId,
    core::Core,
    locks::{Duty, Worker},
    store::{Durability, routes},
    write_failure::WriteFailure,
};

/// The time between tries at a write that the database has refused.
const WRITE_AGAIN: Duration = Duration::from_secs(1);

/// Sends on the route whenever no other process does, until `stop`.
pub(crate) async fn keep_sending(
    core: Arc<Core>,
    id: RouteId,
    unsaved: Option<Private>,
    stop: CancellationToken,
) -> Result<()> {
    let duty = stop.run_until_cancelled(core.locks.take(Duty::Send(id), &*core.clock)).await;
    let Some(_duty) = duty.transpose()? else { return Ok(()) };
    let mut failure = WriteFailure::prepare(core.clone(), Worker::Route(id));
    let send =
        async { Sender::new(core.clone(), id, unsaved).await?.run(&stop, &mut failure).await };
    let Err(error) = send.await else { return Ok(()) };

    while let Err(unwritten) = store_problem(&core, id, error.clone()).await {
        if unwritten.code == ErrorCode::NotFound || stop.is_cancelled() {
            break;
        }
        failure.report(unwritten);
        stop.run_until_cancelled(core.clock.sleep(WRITE_AGAIN)).await;
    }
    Err(error)
}

/// Stores why the sender has stopped. A paused route keeps its own explanation.
async fn store_problem(core: &Core, id: RouteId, error: Error) -> Result<()> {
    let now = core.now();
    let write = core.store.write_as(Durability::Unsynced, move |tx| match routes::get(tx, id)? {
        route if route.paused => Ok(()),
        route => routes::set_problem(tx, id, Some(&error.lasting(&route.problem, now))),
    });
    write.await
}
