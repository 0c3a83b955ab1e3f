//! Sends each route's queue to its handler.

pub(crate) mod control;
mod curl;
mod direct;
mod exchange;
mod forgery;
pub(crate) mod live;
mod policy;
mod probe;
mod record;
mod repeats;
mod request;
mod retry;
mod sender;
mod settings;
mod setup;
mod signing;
mod standalone;

pub(crate) mod withdrawal;

use std::sync::Arc;

pub(crate) use direct::{Direct, Target, signable_webhook};
pub(crate) use forgery::sample;
pub(crate) use retry::Retry;
use sender::Sender;
pub(crate) use settings::{check, check_secret};
pub(crate) use standalone::Standalone;
use tokio_util::sync::CancellationToken;

use crate::{
    domain::{Error, ErrorCode, Private, Result, RouteId},
    store::{Durability, queue::routes},
    support::locks::{Duty, Worker},
    work::core::{
        Core,
        write_failure::{WRITE_RETRY_INTERVAL, WriteFailure},
    },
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
    let mut failure = WriteFailure::prepare(core.clone(), Worker::Route(id));
    let send =
        async { Sender::new(core.clone(), id, unsaved).await?.run(&stop, &mut failure).await };
    let result = tokio::select! {
        biased;
        result = send => result,
        () = live::watch_for_abandoned(&core, id) => Ok(()),
    };
    let Err(error) = result else { return Ok(()) };

    while let Err(unwritten) = store_problem(&core, id, error.clone()).await {
        if unwritten.code == ErrorCode::NotFound || stop.is_cancelled() {
            break;
        }
        failure.report(unwritten);
        stop.run_until_cancelled(core.clock.sleep(WRITE_RETRY_INTERVAL)).await;
    }
    Err(error)
}

/// Stores why the sender has stopped. A paused route keeps its own explanation.
async fn store_problem(core: &Core, id: RouteId, error: Error) -> Result<()> {
    let now = core.now();
    let write = core.store.write_as(Durability::Unsynced, move |tx| match routes::get(tx, id)? {
        route if route.paused => Ok(()),
        route => routes::set_problem(tx, id, Some(&error.continuing(&route.problem, now))),
    });
    write.await
}
