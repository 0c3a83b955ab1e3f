//! A run: the polling, sending and notifying that one process has taken on.

mod drain;
mod feed;
mod heartbeat;
mod supervisor;
mod wake_watch;

use std::{sync::Arc, time::Duration};

pub use feed::Feed;
use futures_util::{FutureExt, future::BoxFuture};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use crate::{
    domain::{Attention, DeliveryFilter, EndpointRow, Recovered, Result, Route, RunPlan, Source},
    store::{events, queue::attempts},
    support::{Network, lock, locks::Lock},
    work::{
        core::Core,
        deliveries::recovery,
        indexing, jobs,
        notify::{self, ClickSender},
        retention,
        scope::Scope,
        status::{self, Endpoint},
    },
};

/// What some tasks need beyond the [`Core`]. Each task is given only its own part.
#[derive(Clone)]
pub(super) struct Services {
    pub(super) network: Arc<Network>,
    /// The screen that the user has open.
    pub(super) attention: tokio::sync::watch::Sender<Attention>,
    pub(super) clicks: ClickSender,
}

/// Work in the background, until it is stopped or dropped.
pub struct Run {
    scope: Arc<Scope>,
    start: feed::Position,
    tasks: TaskTracker,
    stop: DropGuard,
    /// Set if the run raises notifications.
    clicks: Option<ClickSender>,
    /// It keeps the run listed for other processes.
    _presence: Lock,
}

impl Run {
    pub(super) async fn start(core: Arc<Core>, services: Services, plan: RunPlan) -> Result<Self> {
        let newest = core.store.read(|db| Ok((events::newest(db)?, attempts::newest(db)?)));
        let (event, attempt) = newest.await?;
        let RunPlan { interval, notify, .. } = plan;
        let scope = Arc::new(Scope::open(core, plan).await?);
        // The run's routes are open now, so they get the events that a secret in the environment
        // releases.
        let borrowed: Vec<_> = lock(&scope.core.borrowed).keys().copied().collect();
        for id in borrowed {
            jobs::judge_if_needed(&scope.core, id).await?;
        }

        let presence = scope.register().await?;
        let (tasks, stop) = (TaskTracker::new(), CancellationToken::new());
        let spawn = |task: BoxFuture<'static, ()>| {
            drop(tasks.spawn(stop.clone().run_until_cancelled_owned(task)))
        };
        tasks.spawn(supervisor::supervise(
            scope.clone(),
            services.clone(),
            interval,
            tasks.clone(),
            stop.clone(),
        ));
        spawn(jobs::take_over_abandoned_jobs(scope.core.clone()).boxed());
        if scope.polls {
            tasks.spawn(indexing::keep_indexing(scope.core.clone(), stop.clone()));
            spawn(heartbeat::send_heartbeats(scope.clone()).boxed());
            spawn(wake_watch::watch(services.network).boxed());
            spawn(retention::keep_applying(scope.core.clone()).boxed());
        }
        if notify {
            spawn(notify::notify_of_events(scope.clone(), services.clicks.clone(), event).boxed());
            spawn(notify::notify_of_trouble(scope.clone(), services.clicks.clone()).boxed());
        }
        let start = feed::Position { event, attempt };
        Ok(Self {
            scope,
            start,
            tasks,
            stop: stop.drop_guard(),
            clicks: notify.then_some(services.clicks),
            _presence: presence,
        })
    }

    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        self.endpoints_where(|_| true).await
    }

    /// Returns those of its endpoints that are delivery logs.
    pub async fn logs(&self) -> Result<Vec<Endpoint>> {
        self.endpoints_where(|row| row.source == Source::Log).await
    }

    async fn endpoints_where(&self, is_wanted: fn(&EndpointRow) -> bool) -> Result<Vec<Endpoint>> {
        let scope = self.scope.clone();
        let read = self.scope.core.read(move |core, db| {
            let rows = scope.endpoints(db)?.into_iter().filter(is_wanted);
            rows.map(|row| status::endpoint(core, db, row)).collect()
        });
        read.await
    }

    pub async fn routes(&self) -> Result<Vec<Route>> {
        let scope = self.scope.clone();
        let read = self.scope.core.store.read(move |db| {
            scope.routes(db)?.into_iter().map(|row| status::route(&scope.core, db, row)).collect()
        });
        read.await
    }

    /// As [`Engine::forward_unhandled`](crate::Engine::forward_unhandled), on this run's routes alone.
    pub async fn forward_unhandled(&self, filter: DeliveryFilter) -> Result<Recovered> {
        let scope = self.scope.clone();
        let ours = self.scope.core.store.read(move |db| scope.routes(db)).await?;
        let is_ours = move |id| ours.iter().any(|route| route.id == id);
        recovery::forward_unhandled(&self.scope.core, filter, is_ours).await
    }

    /// Reports what happens on this run's endpoints and routes from its start, in any process.
    pub fn feed(&self) -> Feed {
        Feed::new(self.scope.clone(), self.start)
    }

    /// Waits until the run's endpoints are caught up and acknowledged and its queues are empty.
    /// Fails if that needs the user, or if a provider or a handler is unavailable for longer than
    /// `patience`.
    pub async fn drain(&self, patience: Duration) -> Result<()> {
        drain::drain(&self.scope, patience).await
    }

    /// Gives requests in flight a moment to finish, and records them.
    pub async fn stop(self) {
        drop(self.stop);
        self.tasks.close();
        self.tasks.wait().await;
        if let Some(clicks) = &self.clicks {
            notify::send_pending(&self.scope, clicks, self.start.event).await;
        }
        self.scope.close();
        tracing::info!("A run has ended.");
    }
}
