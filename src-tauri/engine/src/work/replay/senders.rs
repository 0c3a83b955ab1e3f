//! Sends on a route for as long as a replay waits on it, so that a replay needs no run.

use std::{sync::Arc, time::Duration};

use tokio_util::sync::CancellationToken;

use crate::{
    domain::{Private, ReplayId, Result, RouteId},
    store::{
        Topic,
        queue::{replays, routes},
    },
    support::lock,
    work::{core::Core, forward::keep_sending, jobs},
};

const MIN_INTERVAL: Duration = Duration::from_millis(100);
const RESTART_DELAY: Duration = Duration::from_secs(5);

pub(crate) async fn start_senders(core: &Arc<Core>, id: ReplayId) -> Result<()> {
    for route in core.store.read(move |db| replays::busy_routes(db, id)).await? {
        start_sender(core, route).await?;
    }
    Ok(())
}

/// Does nothing unless a replay waits on the route. Another process that sends on it has priority.
pub(crate) async fn start_sender(core: &Arc<Core>, id: RouteId) -> Result<()> {
    let read = core
        .store
        .read(move |db| replays::has_work(db, id)?.then(|| routes::get(db, id)).transpose());
    let Some(route) = read.await? else { return Ok(()) };
    let unsaved = lock(&core.replay_senders.given).get(&id).cloned();
    // Only the process that was given a route's secret and headers can send on it.
    if unsaved.is_some() || !route.has_unsaved_parts() {
        start(core, id, unsaved);
    }
    Ok(())
}

fn start(core: &Arc<Core>, id: RouteId, unsaved: Option<Private>) {
    lock(&core.replay_senders.at_work).entry(id).or_insert_with(|| {
        let stop = CancellationToken::new();
        (stop.clone(), tokio::spawn(work(core.clone(), id, unsaved, stop)))
    });
}

async fn work(core: Arc<Core>, id: RouteId, unsaved: Option<Private>, stop: CancellationToken) {
    let has_work =
        async || core.store.read(move |db| replays::has_work(db, id)).await.unwrap_or(false);
    let done = stop.child_token();
    let send = async {
        // The route itself shows why a sender failed.
        while keep_sending(core.clone(), id, unsaved.clone(), done.clone()).await.is_err()
            && !done.is_cancelled()
        {
            done.run_until_cancelled(core.clock.sleep(RESTART_DELAY)).await;
        }
    };
    let watch = done.run_until_cancelled(async {
        let mut watch = core.store.watch();
        // A request that was in flight when its replay was cancelled still gets its answer.
        let is_unsettled = async || {
            let route = core.store.read(move |db| routes::get(db, id)).await;
            route.is_ok_and(|route| !route.withdrawals.are_settled())
        };
        while has_work().await || is_unsettled().await {
            watch.changed(&[Topic::Forwards, Topic::Settings]).await;
            core.clock.sleep(MIN_INTERVAL).await;
        }
        done.cancel();
    });
    // An interrupted job can hold up the queue, and there may be no run to finish it.
    let jobs = done.run_until_cancelled(jobs::take_over_abandoned_jobs(core.clone()));
    tokio::join!(send, watch, jobs);

    if !stop.is_cancelled() {
        lock(&core.replay_senders.at_work).remove(&id);
        // Events that were queued while this sender was ending did not start a new one.
        if has_work().await {
            start(&core, id, unsaved);
        }
    }
}
