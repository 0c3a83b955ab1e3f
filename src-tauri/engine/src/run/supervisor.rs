//! Keeps one task going for each of a run's endpoints, routes and accounts, as those come and go.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::Scope;
use crate::{
    AccountId, EndpointId, Error, ErrorCode, Result, RouteId,
    account::keep_reading,
    forward::keep_sending,
    poll::{acknowledge_while_paused, keep_polling},
    provider::Source,
    receive::{keep_receiving, port_of},
    store::{Topic, accounts},
};

/// After an error that a task could not deal with, or a panic.
const RESTART: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Poll(EndpointId),
    /// For a paused endpoint, whose last page may not be acknowledged yet.
    Acknowledge(EndpointId),
    /// With its port, so that another port is another job.
    Receive(EndpointId, u16),
    Send(RouteId),
    Read(AccountId),
}

pub(super) async fn supervise(
    scope: Arc<Scope>,
    interval: Option<Duration>,
    tasks: TaskTracker,
    stop: CancellationToken,
) {
    let core = &scope.core;
    let mut watch = core.store.watch();
    let mut running: HashMap<Job, DropGuard> = HashMap::new();
    while !stop.is_cancelled() {
        let jobs = match jobs(scope.clone()).await {
            Ok(jobs) => jobs,
            Err(error) => {
                tracing::warn!("cannot read the endpoints and routes: {error}");
                stop.run_until_cancelled(core.clock.sleep(RESTART)).await;
                continue;
            }
        };
        running.retain(|job, _| jobs.contains(job));
        for job in jobs {
            running.entry(job).or_insert_with(|| {
                let stop = stop.child_token();
                tasks.spawn(keep_going(scope.clone(), job, interval, stop.clone()));
                stop.drop_guard()
            });
        }
        stop.run_until_cancelled(watch.changed(&[Topic::Settings])).await;
    }
}

async fn jobs(scope: Arc<Scope>) -> Result<Vec<Job>> {
    let store = scope.core.store.clone();
    let read = store.read(move |db| {
        let endpoints = scope.endpoints(db)?.into_iter().filter(|_| scope.polls);
        // A paused route keeps its sender, which may have a request in flight.
        let routes = scope.routes(db)?.into_iter().map(|route| Job::Send(route.id));
        let accounts = accounts::all(db)?.into_iter().filter(|_| scope.reads_accounts);
        let accounts = accounts.map(|account| Job::Read(account.id));
        let endpoints =
            endpoints.filter_map(|row| match (row.provider.profile().source, row.paused) {
                (Source::Push, false) => Some(Job::Receive(row.id, port_of(&row.url)?)),
                (_, false) => Some(Job::Poll(row.id)),
                (Source::Queue, true) => Some(Job::Acknowledge(row.id)),
                (_, true) => None,
            });
        Ok(endpoints.chain(routes).chain(accounts).collect())
    });
    read.await
}

async fn keep_going(
    scope: Arc<Scope>,
    job: Job,
    interval: Option<Duration>,
    stop: CancellationToken,
) {
    while !stop.is_cancelled() {
        // A task of its own, so that a panic ends here.
        let ended = tokio::spawn(work(scope.clone(), job, interval, stop.clone())).await;
        match ended.unwrap_or_else(|panic| Err(Error::from(panic))) {
            Err(error) if error.code != ErrorCode::NotFound => {
                tracing::warn!("{job:?} restarts: {error}")
            }
            _ => {}
        }
        stop.run_until_cancelled(scope.core.clock.sleep(RESTART)).await;
    }
}

async fn work(
    scope: Arc<Scope>,
    job: Job,
    interval: Option<Duration>,
    stop: CancellationToken,
) -> Result<()> {
    let core = scope.core.clone();
    match job {
        Job::Poll(id) => keep_polling(core, id, interval, stop).await,
        Job::Acknowledge(id) => acknowledge_while_paused(core, id, stop).await,
        Job::Receive(id, port) => keep_receiving(core, id, port, stop).await,
        Job::Read(id) => stop.run_until_cancelled(keep_reading(core, id)).await.unwrap_or(Ok(())),
        Job::Send(id) => {
            keep_sending(core, id, scope.named_routes.get(&id).cloned().flatten(), stop).await
        }
    }
}
