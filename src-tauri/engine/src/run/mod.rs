//! A run: the polling, sending and notifying that one process has taken on.

mod drain;
mod feed;
mod handover;
mod heartbeat;
mod scope;
mod secrets;
mod supervisor;
mod surroundings;

use std::{sync::Arc, time::Duration};

pub use feed::{Activity, Feed};
use futures_util::{FutureExt, future::BoxFuture};
pub(crate) use scope::{Scope, others};
pub(crate) use secrets::{KeySource, intended_secrets};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use crate::{
    DeliveryFilter, Endpoint, EndpointId, ProviderKind, Recovered, Result, Route, RouteDraft,
    bulk::job,
    core::Core,
    locks::Lock,
    notify, replay, retention,
    store::{attempts, events, lock},
    view,
};

/// What a run does. The default polls every saved endpoint and sends on the saved routes.
#[derive(Debug, Clone, Default)]
pub struct RunPlan {
    /// `None` is all saved endpoints, now and later.
    pub endpoints: Option<Vec<EndpointId>>,
    /// Routes for this run, in place of the saved ones; a saved route's target means that route.
    /// They cover the run's endpoints, whatever their own settings name.
    pub forward_to: Vec<RouteDraft>,
    /// The idle time between polls, in place of the provider's suggestion.
    pub interval: Option<Duration>,
    /// Raises desktop notifications, by the data folder's settings.
    pub notify: bool,
    /// Keeps what [`Engine::attend`](crate::Engine::attend) names fresh, for every account.
    pub read_accounts: bool,
    /// Polls nothing, so that draining waits for the queues alone.
    pub send_only: bool,
}

/// Work in the background, until it is stopped or dropped.
pub struct Run {
    scope: Arc<Scope>,
    start: feed::Position,
    tasks: TaskTracker,
    stop: DropGuard,
    notifies: bool,
    /// It keeps the run listed for other processes.
    _presence: Lock,
}

impl Run {
    pub(crate) async fn start(core: Arc<Core>, plan: RunPlan) -> Result<Self> {
        let newest = core.store.read(|db| Ok((events::newest(db)?, attempts::newest(db)?)));
        let (event, attempt) = newest.await?;
        let RunPlan { interval, notify, .. } = plan;
        let scope = Arc::new(Scope::open(core, plan).await?);
        // Now that the run's routes are open, they get what a secret in the environment releases.
        let borrowed: Vec<_> = lock(&scope.core.borrowed).keys().copied().collect();
        for id in borrowed {
            scope.core.judge_if_needed(id).await?;
        }

        let presence = scope.register().await?;
        let (tasks, stop) = (TaskTracker::new(), CancellationToken::new());
        let spawn = |task: BoxFuture<'static, ()>| {
            drop(tasks.spawn(stop.clone().run_until_cancelled_owned(task)))
        };
        tasks.spawn(supervisor::supervise(scope.clone(), interval, tasks.clone(), stop.clone()));
        spawn(job::keep_taking_over(scope.core.clone()).boxed());
        if scope.polls {
            spawn(heartbeat::beat(scope.clone()).boxed());
            spawn(surroundings::watch(scope.core.clone()).boxed());
            spawn(retention::keep_applying(scope.core.clone()).boxed());
        }
        if notify {
            spawn(notify::keep_telling_of_events(scope.clone(), event).boxed());
            spawn(notify::keep_telling_of_trouble(scope.clone()).boxed());
        }
        let start = feed::Position { event, attempt };
        Ok(Self {
            scope,
            start,
            tasks,
            stop: stop.drop_guard(),
            notifies: notify,
            _presence: presence,
        })
    }

    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let scope = self.scope.clone();
        let read = self.scope.core.store.read(move |db| {
            let rows = scope.endpoints(db)?.into_iter();
            rows.map(|row| view::endpoint(&scope.core, db, row)).collect()
        });
        read.await
    }

    /// Those of its endpoints that mirror a delivery log.
    pub async fn logs(&self) -> Result<Vec<Endpoint>> {
        let scope = self.scope.clone();
        let read = self.scope.core.store.read(move |db| {
            let rows = scope.endpoints(db)?.into_iter();
            let logs = rows.filter(|row| row.provider == ProviderKind::DeliveryLog);
            logs.map(|row| view::endpoint(&scope.core, db, row)).collect()
        });
        read.await
    }

    pub async fn routes(&self) -> Result<Vec<Route>> {
        let scope = self.scope.clone();
        let read = self.scope.core.store.read(move |db| {
            scope.routes(db)?.into_iter().map(|row| view::route(&scope.core, db, row)).collect()
        });
        read.await
    }

    /// As [`Engine::forward_unhandled`](crate::Engine::forward_unhandled), on this run's routes alone.
    pub async fn forward_unhandled(&self, filter: DeliveryFilter) -> Result<Recovered> {
        let scope = self.scope.clone();
        let ours = self.scope.core.store.read(move |db| scope.routes(db)).await?;
        let is_ours = move |id| ours.iter().any(|route| route.id == id);
        replay::forward_unhandled(&self.scope.core, filter, is_ours).await
    }

    /// What has happened on this run's endpoints and routes since it started, in any process.
    pub fn feed(&self) -> Feed {
        Feed::new(self.scope.clone(), self.start)
    }

    /// Waits until the run's endpoints are caught up and acknowledged and its queues are empty.
    /// Fails when that needs the user, or a provider or a handler stays away for `patience`.
    pub async fn drain(&self, patience: Duration) -> Result<()> {
        drain::drain(&self.scope, patience).await
    }

    /// Gives requests in flight a moment to finish, and records them.
    pub async fn stop(self) {
        drop(self.stop);
        self.tasks.close();
        self.tasks.wait().await;
        if self.notifies {
            notify::tell_the_rest(&self.scope, self.start.event).await;
        }
        self.scope.close();
        tracing::info!("A run has ended.");
    }
}
