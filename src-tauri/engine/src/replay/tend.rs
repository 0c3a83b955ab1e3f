//! Sends on a route for as long as a replay waits on it, so that a replay needs no run.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{
    ReplayId, Result, RouteId,
    bulk::job,
    core::Core,
    forward::{Private, keep_sending},
    store::{Topic, lock, replays, routes},
};

const LEAST_GAP: Duration = Duration::from_millis(100);
const RESTART: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Tenders {
    /// The secrets and headers that this engine was given for the targets of replays.
    given: Mutex<HashMap<RouteId, Private>>,
    at_work: Mutex<HashMap<RouteId, (CancellationToken, JoinHandle<()>)>>,
}

impl Tenders {
    pub(crate) fn remember(&self, route: RouteId, private: Private) {
        lock(&self.given).insert(route, private);
    }

    pub(crate) fn remembers(&self, route: RouteId) -> bool {
        lock(&self.given).contains_key(&route)
    }

    pub(crate) fn has(&self, route: RouteId) -> bool {
        lock(&self.at_work).contains_key(&route)
    }

    /// Gives requests in flight a moment to finish, and records them.
    pub(crate) async fn stop(&self) {
        let all = std::mem::take(&mut *lock(&self.at_work));
        all.values().for_each(|(stop, _)| stop.cancel());
        futures_util::future::join_all(all.into_values().map(|(_, task)| task)).await;
    }
}

pub(crate) async fn see_through(core: &Arc<Core>, id: ReplayId) -> Result<()> {
    for route in core.store.read(move |db| replays::busy_routes(db, id)).await? {
        tend(core, route).await?;
    }
    Ok(())
}

/// Does nothing unless a replay waits on the route. Another process that sends on it goes first.
pub(crate) async fn tend(core: &Arc<Core>, id: RouteId) -> Result<()> {
    let read = core
        .store
        .read(move |db| replays::has_work(db, id)?.then(|| routes::get(db, id)).transpose());
    let Some(route) = read.await? else { return Ok(()) };
    let unsaved = lock(&core.tenders.given).get(&id).cloned();
    // Only the process that was given a route's secret and headers can send on it.
    if unsaved.is_some() || !route.has_unsaved_parts() {
        start(core, id, unsaved);
    }
    Ok(())
}

fn start(core: &Arc<Core>, id: RouteId, unsaved: Option<Private>) {
    lock(&core.tenders.at_work).entry(id).or_insert_with(|| {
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
            done.run_until_cancelled(core.clock.sleep(RESTART)).await;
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
            core.clock.sleep(LEAST_GAP).await;
        }
        done.cancel();
    });
    // An interrupted job can hold up the queue, and there may be no run to finish it.
    let jobs = done.run_until_cancelled(job::keep_taking_over(core.clone()));
    tokio::join!(send, watch, jobs);

    if !stop.is_cancelled() {
        lock(&core.tenders.at_work).remove(&id);
        // What was queued while this one was ending found it still listed.
        if has_work().await {
            start(&core, id, unsaved);
        }
    }
}
