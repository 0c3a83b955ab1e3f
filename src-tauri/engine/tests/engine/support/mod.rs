mod clock;
mod handler;
mod log;

use std::{sync::Arc, time::Duration};

pub use clock::TestClock;
use creel_engine::{
    AccountId, Credentials, Endpoint, EndpointEdit, EndpointId, EndpointState, Engine, Event,
    EventDetail, EventFilter, KeyStore, Options, ProviderKind, Rejudged, Route, RouteDraft,
    RouteId, RouteSettings, Run, RunPlan, Secret, Seek,
};
use creel_sandbox::{Fault, Message, Sandbox};
pub use handler::{Answer, Handler};
use tempfile::TempDir;

pub const OTHER_SECRET: &str = "whsec_b3RoZXIgc2VjcmV0LCB0aGlydHktdHdvIGJ5dGVzISE=";

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Waits for `probe` to give something.
pub async fn until<T>(what: &str, probe: impl AsyncFnMut() -> Option<T>) -> T {
    until_within(secs(20), what, probe).await
}

/// For the few waits that include heavy work.
pub async fn until_within<T>(
    limit: Duration,
    what: &str,
    mut probe: impl AsyncFnMut() -> Option<T>,
) -> T {
    let wait = async {
        loop {
            if let Some(found) = probe().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(limit, wait)
        .await
        .unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

/// A data folder with one saved endpoint, its provider, and a handler that is running.
pub struct World {
    pub engine: Engine,
    pub id: EndpointId,
    pub provider: creel_sandbox::Endpoint,
    pub handler: Handler,
    pub clock: Arc<TestClock>,
    pub sandbox: Sandbox,
    pub folder: TempDir,
}

impl World {
    pub async fn new() -> Self {
        Self::with(|_, _| {}).await
    }

    /// `adjust` comes before the endpoint is added.
    pub async fn with(adjust: impl FnOnce(&creel_sandbox::Endpoint, &mut Credentials)) -> Self {
        let (clock, folder) = (TestClock::new(), TempDir::new().unwrap());
        let options =
            creel_sandbox::Options { clock: clock.clone(), ..creel_sandbox::Options::new([7; 32]) };
        let sandbox = Sandbox::start(options).await.unwrap();
        let provider = sandbox.hookbase();
        // Idle polls then happen only when a test asks for one.
        provider.set_retry_after(3600);

        let engine = open(&folder, &clock).await.unwrap();
        let mut credentials = credentials(&provider);
        adjust(&provider, &mut credentials);
        let id = engine.add_endpoint("orders", credentials).await.unwrap().id;
        let mut handler = Handler::stopped(clock.clone());
        handler.start();
        Self { engine, id, provider, handler, clock, sandbox, folder }
    }

    /// Another engine on the same folder, as another process would be.
    pub async fn second_engine(&self) -> Engine {
        open(&self.folder, &self.clock).await.unwrap()
    }

    /// A connection of the test's own to the engine's database.
    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.folder.path().join("creel.db")).unwrap()
    }

    /// The key of the last event that is in the index.
    pub fn indexed_through(&self) -> usize {
        let sql = "SELECT indexed_through FROM counters";
        self.database().query_row(sql, [], |row| row.get(0)).unwrap()
    }

    /// Makes the database refuse to index any event with a later key.
    pub fn stop_indexing_after(&self, key: usize) {
        let trigger = format!(
            "CREATE TRIGGER unindexed BEFORE UPDATE OF indexed_through ON counters
             WHEN new.indexed_through > {key} BEGIN SELECT raise(FAIL, 'no room'); END"
        );
        self.database().execute_batch(&trigger).unwrap();
    }

    pub async fn run(&self) -> Run {
        self.engine.start(RunPlan::default()).await.unwrap()
    }

    pub async fn connect(&self) -> AccountId {
        self.sandbox.set_api_rate_limit(None);
        let (url, key) = (self.sandbox.base_url(), Secret::new(&self.sandbox.api_key()));
        self.engine.connect_account(Some(&url), key).await.unwrap().id
    }

    /// How many calls to the management API had this method and this text in their path.
    pub fn calls(&self, method: &str, path: &str) -> usize {
        self.sandbox
            .api_calls()
            .iter()
            .filter(|c| c.method == method && c.path.contains(path))
            .count()
    }

    pub fn refuse(&self, method: &str, path: &str, status: u16, times: usize) {
        self.sandbox.inject_api(method, path, Fault::Status { status, retry_after: None }, times);
    }

    /// As `creel listen -f` to the handler.
    pub fn listen(&self, endpoints: Option<Vec<EndpointId>>) -> RunPlan {
        let forward_to = vec![RouteSettings::new(self.handler.target()).into()];
        RunPlan {
            endpoints,
            forward_to,
            interval: Some(Duration::from_millis(20)),
            ..RunPlan::default()
        }
    }

    pub async fn route(&self, adjust: impl FnOnce(&mut RouteDraft)) -> RouteId {
        let mut draft = RouteSettings::new(self.handler.target()).into();
        adjust(&mut draft);
        self.engine.add_route(draft).await.unwrap().id
    }

    /// Publishes one `order.created` for each body.
    pub fn publish<T: ToString>(&self, bodies: impl IntoIterator<Item = T>) {
        let messages =
            bodies.into_iter().map(|body| Message::new("order.created", &body.to_string()));
        self.provider.publish_all(messages.collect());
    }

    /// Asks for polls until all that was published is stored and acknowledged.
    pub async fn pull(&self) {
        while self.provider.unacknowledged() > 0 {
            let before = self.endpoint().await.last_page_at;
            self.engine.poll_now(self.id).await.unwrap();
            self.endpoint_when(|e| e.last_page_at > before && e.state == EndpointState::Live).await;
        }
    }

    pub async fn endpoint(&self) -> Endpoint {
        self.engine.endpoints().await.unwrap().remove(0)
    }

    pub async fn endpoint_when(&self, condition: impl Fn(&Endpoint) -> bool) -> Endpoint {
        until("the endpoint", async || Some(self.endpoint().await).filter(&condition)).await
    }

    pub async fn endpoint_in(&self, state: EndpointState) -> Endpoint {
        self.endpoint_when(|endpoint| endpoint.state == state).await
    }

    /// Waits for the provider's `count`th poll to have been dealt with.
    pub async fn after_poll(&self, count: usize) -> Endpoint {
        let poll = until("a poll", async || self.provider.polls().into_iter().nth(count - 1)).await;
        self.endpoint_when(|endpoint| endpoint.last_poll_at >= Some(poll.at.into())).await
    }

    pub async fn route_when(&self, id: RouteId, condition: impl Fn(&Route) -> bool) -> Route {
        until("the route", async || {
            self.engine.routes().await.unwrap().into_iter().find(|r| r.id == id && condition(r))
        })
        .await
    }

    /// Oldest first.
    pub async fn events(&self) -> Vec<Event> {
        let mut events =
            self.engine.events(EventFilter::default(), Seek::Newest, u32::MAX).await.unwrap();
        events.reverse();
        events
    }

    pub async fn event_when(
        &self,
        index: usize,
        condition: impl Fn(&EventDetail) -> bool,
    ) -> EventDetail {
        until("the event", async || {
            let key = self.events().await.get(index)?.key;
            Some(self.engine.event(key).await.unwrap()).filter(&condition)
        })
        .await
    }

    pub async fn set_secret(&self, secret: &str) -> Rejudged {
        let edit = EndpointEdit { signing_secret: Some(Secret::new(secret)), ..Default::default() };
        self.engine.edit_endpoint(self.id, edit).await.unwrap()
    }
}

pub async fn open(folder: &TempDir, clock: &Arc<TestClock>) -> creel_engine::Result<Engine> {
    let mut options = Options::new(Some(folder.path().into())).unwrap();
    (options.key_store, options.clock, options.seed) =
        (Some(KeyStore::File), clock.clone(), Some(1));
    Engine::open(options).await
}

pub fn credentials(provider: &creel_sandbox::Endpoint) -> Credentials {
    Credentials {
        provider: ProviderKind::Hookbase,
        url: provider.poll_url(),
        token: Secret::new(&provider.token()),
        signing_secret: Some(Secret::new(&provider.signing_secret())),
        options: Default::default(),
    }
}

pub fn numbers(range: std::ops::Range<usize>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}
