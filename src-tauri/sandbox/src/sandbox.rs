use std::{path::PathBuf, sync::Arc, time::Duration};

use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    ApiCall, Clock, DeliveryLog, Endpoint, Error, Fault, GitHub, GitHubApp, Hookdeck, Pusher,
    Stripe, StripeList, Svix, SvixPlay, SystemClock,
    context::Context,
    control, delivery_log,
    error::or_panic,
    handler,
    hookbase::{self, Account, Api, demo},
    push,
    seed::Seed,
    server,
    shop::Shop,
    store::Store,
    traffic::Traffic,
    vendors::Vendors,
};

/// A running sandbox. It stops serving when dropped.
pub struct Sandbox {
    context: Arc<Context>,
    account: Arc<Account>,
    api: Arc<Api>,
    log: DeliveryLog,
    vendors: Vendors,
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
    /// Whether a new state has a history: more endpoints, a backlog, dead letters and logged
    /// deliveries.
    pub demo: bool,
    pub clock: Arc<dyn Clock>,
}

impl Options {
    /// In memory, on any port, with no traffic, no demo and the system clock.
    pub fn new(seed: [u8; 32]) -> Self {
        Self {
            seed,
            folder: None,
            port: None,
            traffic: false,
            demo: false,
            clock: Arc::new(SystemClock),
        }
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
        let api = Arc::new(Api::new(account.clone()));
        let log = DeliveryLog::open(context.clone())?;
        let vendors = Vendors::open(&context)?;

        let traffic = Arc::new(Traffic::new(context.clone(), start.traffic));
        let mut shop = Shop::new(context.new_rng());
        if start.count == 1 && options.demo {
            demo::add_demo_data(&account, &mut shop)?;
            delivery_log::demo::add_demo_data(&log)?;
        }
        if start.count == 1 && start.traffic {
            let events = shop.recent_events(context.clock.now());
            account.broadcast(&events)?;
            log.broadcast(&events)?;
            vendors.broadcast(&events)?;
        }

        let handler = handler::router(account.clone(), log.clone(), vendors.clone(), &context);
        let router = hookbase::router(api.clone())
            .merge(vendors.router(delivery_log::router(log.clone())))
            .merge(control::router(
                api.clone(),
                log.clone(),
                vendors.clone(),
                traffic.clone(),
                handler,
            ));
        let (stopping, tasks) = (CancellationToken::new(), TaskTracker::new());
        tasks.spawn(server::serve(listener, router, context.clock.clone(), stopping.clone()));
        let trade = traffic.clone().run(shop, account.clone(), log.clone(), vendors.clone());
        tasks.spawn(stopping.clone().run_until_cancelled_owned(trade));
        tasks.spawn(stopping.clone().run_until_cancelled_owned(log.clone().churn_while_on()));
        tasks.close();
        Ok(Self { context, account, api, log, vendors, traffic, stopping, tasks })
    }

    /// Closes every connection, and returns once the port and the folder are free.
    pub async fn stop(self) {
        self.stopping.cancel();
        self.tasks.wait().await;
    }

    /// `http://127.0.0.1:PORT`, which is also the management API's base.
    pub fn base_url(&self) -> String {
        self.context.base_url.clone()
    }

    /// The sample handler, which checks requests against every signing secret of the sandbox.
    pub fn handler_url(&self) -> String {
        format!("{}{}", self.context.base_url, handler::PATH)
    }

    /// Where to POST a body for the default endpoint. Add `?type=` and the event type.
    pub fn publish_url(&self) -> String {
        format!("{}{}", self.context.base_url, control::PUBLISH_PATH)
    }

    /// The default Hookbase endpoint, which is subscribed to all the shop's event types.
    ///
    /// If it is deleted through the API, its polls get 404, and the next start makes a new one.
    pub fn hookbase(&self) -> Endpoint {
        self.account.default_endpoint()
    }

    /// One more Hookbase endpoint, with no subscriptions.
    ///
    /// # Panics
    /// If the database fails. This is a switch for tests.
    #[track_caller]
    pub fn add_endpoint(&self) -> Endpoint {
        or_panic(self.account.add_endpoint())
    }

    /// Any endpoint of the account, such as one created through the API.
    pub fn endpoint(&self, id: &str) -> Option<Endpoint> {
        self.account.endpoint(id)
    }

    /// The key to the management API, `whr_…`.
    pub fn api_key(&self) -> String {
        self.account.api_key()
    }

    /// The account's one application, which holds every endpoint.
    pub fn application_id(&self) -> String {
        self.account.application_id()
    }

    pub fn delivery_log(&self) -> DeliveryLog {
        self.log.clone()
    }

    pub fn svix(&self) -> Svix {
        self.vendors.svix.clone()
    }

    pub fn stripe(&self) -> Stripe {
        self.vendors.stripe.clone()
    }

    pub fn github(&self) -> GitHub {
        self.vendors.github.clone()
    }

    /// The connected accounts of [`Self::stripe`], with their ids.
    pub fn stripe_accounts(&self) -> Vec<(&'static str, StripeList)> {
        self.vendors.stripe_accounts.clone()
    }

    pub fn stripe_thin_events(&self) -> StripeList {
        self.vendors.stripe_thin.clone()
    }

    pub fn github_app(&self) -> GitHubApp {
        self.vendors.github_app.clone()
    }

    pub fn svix_play(&self) -> SvixPlay {
        self.vendors.svix_play.clone()
    }

    pub fn hookdeck(&self) -> Hookdeck {
        self.vendors.hookdeck.clone()
    }

    /// The vendors that push. The sample handler takes each one's path below its own.
    pub fn pushers(&self) -> Vec<Pusher> {
        Pusher::all(&self.context)
    }

    /// Sends a request from each of [`Self::pushers`] as soon as that port of 127.0.0.1 is open,
    /// and then one every few seconds while the traffic is on. It runs until it is dropped.
    pub async fn push_in_turn(&self, port: u16) {
        push::send_in_turn(&self.context, &self.traffic, port).await;
    }

    pub fn traffic(&self) -> bool {
        self.traffic.is_on()
    }

    /// Starts or stops the shop, for later runs too. Once stopped, it publishes nothing more.
    pub fn set_traffic(&self, on: bool) -> Result<(), Error> {
        self.traffic.set(on)
    }
}

/// Switches for tests of the management API. They last until the sandbox stops.
impl Sandbox {
    /// Answers the next `times` matching calls with the fault, instead of carrying them out.
    ///
    /// # Panics
    /// If the fault's status or headers are not valid HTTP.
    #[track_caller]
    pub fn inject_api(&self, method: &str, path_contains: &str, fault: Fault, times: usize) {
        or_panic(self.api.inject(method, path_contains, fault, times));
    }

    /// Carries out the next `times` matching calls, then drops their connections unanswered.
    pub fn lose_api_reply(&self, method: &str, path_contains: &str, times: usize) {
        self.api.lose_reply(method, path_contains, times);
    }

    /// The latest 10,000 calls, oldest first, refused ones included.
    pub fn api_calls(&self) -> Vec<ApiCall> {
        self.api.calls()
    }

    /// `None` lifts the limit.
    pub fn set_api_rate_limit(&self, calls_a_minute: Option<u32>) {
        self.api.set_rate_limit(calls_a_minute);
    }

    /// How long a message waits to be pulled, and then how long it stays in the DLQ.
    ///
    /// # Panics
    /// If the database fails.
    #[track_caller]
    pub fn set_retention(&self, period: Duration) {
        or_panic(self.account.set_retention(period));
    }

    /// Whether a retried message stays in the DLQ.
    pub fn set_keeps_retried(&self, on: bool) {
        self.api.set_keeps_retried(on);
    }

    /// Booleans as 0 and 1, `examplePayload` and `schema` in strings, and a bare `pollToken`.
    pub fn set_odd_shapes(&self, on: bool) {
        self.api.set_odd_shapes(on);
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.stopping.cancel();
        self.context.store.close();
    }
}
