//! The engine's API. Its methods are grouped by subject in the files beside this one.

mod accounts;
mod agent;
mod agent_reading;
mod agent_sending;
mod compose;
mod dead_letters;
mod deliveries;
mod demos;
mod desktop;
mod diff;
mod doctor;
mod endpoint_edits;
mod endpoints;
mod events;
mod inspect;
mod local;
mod mailboxes;
mod overview;
mod polling;
mod project;
mod remote;
mod replay;
mod routes;
mod run;
mod samples;
mod scenarios;
mod schemes;
mod search;
mod secrets;
mod settings;
mod testing;
mod transfer;
mod types;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub use accounts::HOOKBASE_API;
pub use agent::Agent;
pub use agent_sending::AgentTarget;
pub use desktop::Clicks;
pub use overview::Overview;
use run::Services;
pub use run::{Feed, Run};
pub use secrets::HandlerSecret;

use crate::{
    domain::{Attention, BulkWork, Change, Error, KeyStore, Result, RunPlan, Timestamp, moment},
    store::{Topic, Watch},
    support::{Clock, Network, SystemClock, locks::Lock},
    work::{core::Core, notify::ClickSender, other_processes},
};

/// The least time between two change hints.
const MIN_HINT_INTERVAL: Duration = Duration::from_millis(100);

#[non_exhaustive]
pub struct Options {
    pub data_dir: PathBuf,
    /// Where to put the master key if there is none yet. `None` prefers the keychain, and takes
    /// a file where there is no keychain.
    pub key_store: Option<KeyStore>,
    pub clock: Arc<dyn Clock>,
    /// Makes the engine's random choices repeatable. Keys are always random.
    pub seed: Option<u64>,
}

impl Options {
    /// `None` is the platform's data folder. The key store comes from `CREEL_KEY_STORE`.
    pub fn new(data_dir: Option<PathBuf>) -> Result<Self> {
        let usual = || Some(directories::BaseDirs::new()?.data_local_dir().join("creel"));
        let data_dir = data_dir.or_else(usual).ok_or_else(|| {
            Error::invalid(
                "Creel cannot find a home folder for this user.",
                "Name a folder with --data-dir.",
            )
        })?;
        let key_store = std::env::var("CREEL_KEY_STORE").ok().filter(|word| !word.is_empty());
        let key_store =
            key_store.map(|word| word.parse()).transpose().map_err(|error: Error| {
                Error::invalid("CREEL_KEY_STORE is not the name of a key store.", error.next_step)
            })?;
        Ok(Self { data_dir, key_store, clock: Arc::new(SystemClock), seed: None })
    }
}

/// A handle on one data folder. It polls and sends nothing until [`Engine::start`].
#[derive(Clone)]
pub struct Engine {
    core: Arc<Core>,
    services: Services,
    /// The lock that is held while the window has the focus.
    focus: Arc<tokio::sync::Mutex<Option<Lock>>>,
}

impl Engine {
    pub async fn open(options: Options) -> Result<Self> {
        let Options { data_dir, key_store, clock, seed } = options;
        let core = Arc::new(Core::open(data_dir, key_store, clock.clone()).await?);
        let services = Services {
            network: Network::new(clock.clone(), seed).into(),
            attention: tokio::sync::watch::Sender::new(Attention::Elsewhere),
            clicks: ClickSender::new(8),
        };
        tokio::spawn(other_processes::keep_noticing(Arc::downgrade(&core), clock));
        Ok(Self { core, services, focus: Default::default() })
    }

    pub fn data_dir(&self) -> &Path {
        &self.core.data_dir
    }

    pub fn now(&self) -> Timestamp {
        self.core.now()
    }

    /// Reads `now`, a time ago such as `2h`, a local date with or without a time, or RFC 3339.
    pub fn moment(&self, text: &str) -> Result<Timestamp> {
        moment::parse(text, self.now())
    }

    /// Reads both ends as [`Self::moment`] does. The same date at both means that whole day.
    pub fn time_range(&self, since: &str, until: &str) -> Result<std::ops::Range<Timestamp>> {
        moment::parse_range(since, until, self.now())
    }

    pub async fn start(&self, plan: RunPlan) -> Result<Run> {
        Run::start(self.core.clone(), self.services.clone(), plan).await
    }

    /// The long work that this engine is doing now. Work whose caller has passed a
    /// [`Progress`](crate::Progress) reports to that instead.
    pub fn bulk_work(&self) -> Vec<BulkWork> {
        self.core.work_in_progress.read(self.now())
    }

    /// Returns a stream of hints about what changes from now on.
    pub fn changes(&self) -> Changes {
        Changes { watch: self.core.store.watch(), clock: self.core.clock.clone(), gap: None }
    }
}

pub struct Changes {
    watch: Watch,
    clock: Arc<dyn Clock>,
    gap: Option<futures_util::future::BoxFuture<'static, ()>>,
}

impl Changes {
    /// Waits for a change, and merges all changes since the last call. It returns at most ten times
    /// a second.
    pub async fn next(&mut self) -> Change {
        if let Some(gap) = &mut self.gap {
            gap.await;
            self.gap = None;
        }
        self.watch
            .pending(&[
                Topic::Settings,
                Topic::Status,
                Topic::Events,
                Topic::Forwards,
                Topic::Accounts,
                Topic::Deliveries,
            ])
            .await;
        self.gap = Some(self.clock.sleep(MIN_HINT_INTERVAL));
        Change {
            settings: self.watch.take(Topic::Settings),
            status: self.watch.take(Topic::Status),
            events: self.watch.take(Topic::Events),
            forwards: self.watch.take(Topic::Forwards),
            accounts: self.watch.take(Topic::Accounts),
            deliveries: self.watch.take(Topic::Deliveries),
        }
    }
}
