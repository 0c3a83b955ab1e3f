//! A real engine that fills its data folder from the server.

use std::{
    path::Path,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use creel_engine::{
    Credentials, Engine, EventFilter, KeyStore, Options, ProviderKind, RouteId, RouteSettings, Run,
    RunPlan, Secret, Seek,
};

use crate::{Result, server::Server};

const PATIENCE: Duration = Duration::from_mins(30);

pub(crate) struct Inbox {
    pub(crate) engine: Engine,
    pub(crate) server: Arc<Server>,
    route: RouteId,
    run: Run,
}

impl Inbox {
    pub(crate) async fn open(folder: &Path, total: u64) -> Result<Self> {
        let server = Server::start(total).await?;
        let mut options = Options::new(Some(folder.into()))?;
        (options.key_store, options.clock) = (Some(KeyStore::File), server.clone());
        let engine = Engine::open(options).await?;
        for name in ["shop", "billing", "warehouse"] {
            let credentials = Credentials {
                provider: ProviderKind::Hookbase,
                url: format!("{}/poll/{name}", server.origin),
                token: Secret::new("whpoll_benchmark"),
                signing_secret: Some(Secret::new(&Server::secret())),
                options: Default::default(),
            };
            engine.add_endpoint(name, credentials).await?;
        }
        let mut settings = RouteSettings::new(format!("{}/hook", server.origin));
        settings.max_attempts = 1;
        let route = engine.add_route(settings.into()).await?.id;
        engine.pause_route(route).await?;
        let run = engine.start(RunPlan::default()).await?;
        Ok(Self { engine, server, route, run })
    }

    pub(crate) fn stored(&self) -> u64 {
        self.server.published.load(Relaxed)
    }

    /// Says how long they took to be pulled, verified, stored and queued.
    pub(crate) async fn store(&self, count: u64) -> Result<Duration> {
        let (began, total) = (Instant::now(), self.stored() + count);
        let mut changes = self.engine.changes();
        self.server.published.store(total, Relaxed);
        for endpoint in self.engine.endpoints().await? {
            self.engine.poll_now(endpoint.id).await?;
        }
        while !self.has_stored(total).await? {
            // Hints come at most ten times a second, which is too coarse for the last pages.
            match began.elapsed() < Duration::from_secs(5) {
                true => tokio::time::sleep(Duration::from_millis(1)).await,
                false => drop(tokio::time::timeout(PATIENCE, changes.next()).await?),
            }
        }
        Ok(began.elapsed())
    }

    /// A count would read every event that is not indexed yet, and so slow down what is timed.
    async fn has_stored(&self, total: u64) -> Result<bool> {
        let newest = self.engine.events(EventFilter::default(), Seek::Newest, 1).await?;
        Ok(newest.first().is_some_and(|event| event.key.to_string() == format!("cr_{total}")))
    }

    pub(crate) async fn forward_all(&self) -> Result<()> {
        self.engine.resume_route(self.route).await?;
        let began = Instant::now();
        while self.engine.count_events(EventFilter::query("forward:queued")).await? > 0 {
            assert!(began.elapsed() < PATIENCE, "the queue does not empty");
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Ok(self.engine.pause_route(self.route).await?)
    }

    /// Leaves a folder that polls nothing.
    pub(crate) async fn close(self) -> Result<()> {
        self.run.stop().await;
        Ok(self.engine.pause_all(true).await?)
    }
}
