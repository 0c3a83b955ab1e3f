//! Keeps one task running for each of a run's endpoints, routes and accounts, as they are added and
//! removed.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::Services;
use crate::{
    domain::{AccountId, EndpointId, Error, ErrorCode, Result, RouteId, Source, port_of},
    store::{Topic, accounts},
    work::{
        account::keep_reading,
        forward::keep_sending,
        poll::{acknowledge_while_paused, keep_polling},
        receive::{Socket, keep_receiving},
        scope::Scope,
    },
};

/// The delay before a task starts again after an error or a panic.
const RESTART_DELAY: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Task {
    Poll(EndpointId),
    /// For a paused endpoint, whose last page may not be acknowledged yet.
    Acknowledge(EndpointId),
    /// The socket is included, so that changing it starts a new task.
    Receive(EndpointId, Socket),
    Send(RouteId),
    Read(AccountId),
}

pub(super) async fn supervise(
    scope: Arc<Scope>,
    services: Services,
    interval: Option<Duration>,
    tasks: TaskTracker,
    stop: CancellationToken,
) {
    let core = &scope.core;
    let mut watch = core.store.watch();
    let mut running: HashMap<Task, DropGuard> = HashMap::new();
    while !stop.is_cancelled() {
        let wanted = match wanted_tasks(scope.clone()).await {
            Ok(wanted) => wanted,
            Err(error) => {
                tracing::warn!("cannot read the endpoints and routes: {error}");
                stop.run_until_cancelled(core.clock.sleep(RESTART_DELAY)).await;
                continue;
            }
        };
        running.retain(|task, _| wanted.contains(task));
        for task in wanted {
            running.entry(task).or_insert_with(|| {
                let stop = stop.child_token();
                tasks.spawn(restart_on_failure(
                    scope.clone(),
                    services.clone(),
                    task,
                    interval,
                    stop.clone(),
                ));
                stop.drop_guard()
            });
        }
        stop.run_until_cancelled(watch.changed(&[Topic::Settings])).await;
    }
}

async fn wanted_tasks(scope: Arc<Scope>) -> Result<Vec<Task>> {
    let store = scope.core.store.clone();
    let read = store.read(move |db| {
        let endpoints = scope.endpoints(db)?.into_iter().filter(|_| scope.polls);
        // A paused route keeps its sender, which may have a request in flight.
        let routes = scope.routes(db)?.into_iter().map(|route| Task::Send(route.id));
        let accounts = accounts::all(db)?.into_iter().filter(|_| scope.reads_accounts);
        let accounts = accounts.map(|account| Task::Read(account.id));
        let endpoints = endpoints.filter_map(|row| match (row.source, row.paused) {
            (Source::Push, false) => {
                let socket =
                    Socket { port: port_of(&row.url)?, bind: scope.core.reception(&row).bind };
                Some(Task::Receive(row.id, socket))
            }
            (_, false) => Some(Task::Poll(row.id)),
            (Source::Queue, true) => Some(Task::Acknowledge(row.id)),
            (_, true) => None,
        });
        Ok(endpoints.chain(routes).chain(accounts).collect())
    });
    read.await
}

async fn restart_on_failure(
    scope: Arc<Scope>,
    services: Services,
    task: Task,
    interval: Option<Duration>,
    stop: CancellationToken,
) {
    while !stop.is_cancelled() {
        // It runs as a separate task, so that a panic stops here.
        let ended =
            tokio::spawn(work(scope.clone(), services.clone(), task, interval, stop.clone())).await;
        match ended.unwrap_or_else(|panic| Err(Error::from(panic))) {
            Err(error) if error.code != ErrorCode::NotFound => {
                tracing::warn!("{task:?} restarts: {error}")
            }
            _ => {}
        }
        stop.run_until_cancelled(scope.core.clock.sleep(RESTART_DELAY)).await;
    }
}

async fn work(
    scope: Arc<Scope>,
    services: Services,
    task: Task,
    interval: Option<Duration>,
    stop: CancellationToken,
) -> Result<()> {
    let core = scope.core.clone();
    match task {
        Task::Poll(id) => keep_polling(core, services.network, id, interval, stop).await,
        Task::Acknowledge(id) => acknowledge_while_paused(core, services.network, id, stop).await,
        Task::Receive(id, socket) => {
            keep_receiving(core, (id, socket), scope.named_routes.clone(), stop).await
        }
        Task::Read(id) => {
            let read = keep_reading(core, services.attention.subscribe(), id);
            stop.run_until_cancelled(read).await.unwrap_or(Ok(()))
        }
        Task::Send(id) => {
            keep_sending(core, id, scope.named_routes.get(&id).cloned().flatten(), stop).await
        }
    }
}
