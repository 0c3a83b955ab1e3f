use std::{path::PathBuf, sync::Arc};

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Clock, Endpoint, Error, SystemClock,
    context::Context,
    control,
    error::or_panic,
    handler,
    hookbase::{self, Account},
    seed::Seed,
    server,
    shop::Shop,
    store::Store,
    traffic::Traffic,
};

/// A running sandbox. It stops serving when dropped.
pub struct Sandbox {
    context: Arc<Context>,
    account: Arc<Account>,
    traffic: Arc<Traffic>,
    stopping: CancellationToken,
    tasks: TaskTracker,
}

#[derive(Clone)]
pub struct Options {
    /// Tokens and signing secrets are derived from it, so give a folder the same one each time.
    pub seed: [u8; 32],
    /// Where the state is kept. `None` keeps it in memory.
    pub folder: Option<PathBuf>,
    /// `None` takes the port that the folder used last if that is free, and otherwise any.
    pub port: Option<u16>,
    /// Whether a new state has shop traffic. An existing state keeps its own setting.
    pub traffic: bool,
    pub clock: Arc<dyn Clock>,
}

impl Options {
    /// In memory, on any port, with no traffic and the system clock.
    pub fn new(seed: [u8; 32]) -> Self {
        Self { seed, folder: None, port: None, traffic: false, clock: Arc::new(SystemClock) }
    }
}

impl Sandbox {
    /// Serves on 127.0.0.1, from tasks on the current Tokio runtime.
    pub async fn start(options: Options) -> Result<Self, Error> {
        let store = Store::open(options.folder.as_deref())?;
        let (listener, port) = match options.port {
            Some(port) => server::listen(port).await?,
            None => server::listen_preferring(store.last_port()?).await?,
        };
        let start = store.record_start(port, options.traffic)?;
        let context =
            Arc::new(Context::new(Seed(options.seed), options.clock, store, port, start.count));
        let account = Arc::new(Account::open(context.clone())?);
        let endpoint = account.default_endpoint();

        let traffic = Arc::new(Traffic::new(context.clone(), start.traffic));
        let mut shop = Shop::new(context.new_rng());
        if start.count == 1 && start.traffic {
            endpoint.try_publish_all(shop.recent_events(context.clock.now()))?;
        }

        let router = hookbase::router(account.clone()).merge(control::router(
            account.clone(),
            traffic.clone(),
            handler::routes(endpoint.clone(), context.clock.clone()),
        ));
        let (stopping, tasks) = (CancellationToken::new(), TaskTracker::new());
        tasks.spawn(server::serve(listener, router, context.clock.clone(), stopping.clone()));
        tasks
            .spawn(stopping.clone().run_until_cancelled_owned(traffic.clone().run(shop, endpoint)));
        tasks.close();
        Ok(Self { context, account, traffic, stopping, tasks })
    }

    /// Closes every connection, and returns once the port and the folder are free.
    pub async fn stop(self) {
        self.stopping.cancel();
        self.tasks.wait().await;
    }

    /// `http://127.0.0.1:PORT`
    pub fn base_url(&self) -> String {
        self.context.base_url.clone()
    }

    /// The sample handler, which checks requests against the default endpoint's secret.
    pub fn handler_url(&self) -> String {
        format!("{}{}", self.context.base_url, control::HANDLER_PATH)
    }

    /// Where to POST a body for the default endpoint. Add `?type=` and the event type.
    pub fn publish_url(&self) -> String {
        format!("{}{}", self.context.base_url, control::PUBLISH_PATH)
    }

    /// The default Hookbase endpoint, which receives the shop's traffic.
    pub fn hookbase(&self) -> Endpoint {
        self.account.default_endpoint()
    }

    /// One more Hookbase endpoint, with no traffic.
    ///
    /// # Panics
    /// If the database fails. This is a switch for tests.
    #[track_caller]
    pub fn add_endpoint(&self) -> Endpoint {
        or_panic(self.account.add_endpoint())
    }

    pub fn traffic(&self) -> bool {
        self.traffic.is_on()
    }

    /// Starts or stops the shop, for later runs too. Once stopped, it publishes nothing more.
    pub fn set_traffic(&self, on: bool) -> Result<(), Error> {
        self.traffic.set(on)
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.stopping.cancel();
        self.context.store.close();
    }
}
