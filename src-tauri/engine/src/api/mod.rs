//! The engine's API. Its methods are grouped by subject in the files beside this one.

mod accounts;
mod compose;
mod dead_letters;
mod deliveries;
mod desktop;
mod endpoint_edits;
mod endpoints;
mod events;
mod inspect;
mod polling;
mod remote;
mod replay;
mod reread;
mod routes;
mod sandbox;
mod search;
mod secrets;
mod settings;
mod transfer;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

pub use accounts::HOOKBASE_API;
pub use desktop::Clicks;
pub use endpoints::ACKNOWLEDGEMENT_WARNING;
use rand::{SeedableRng, rngs::StdRng};
use rusqlite::Connection;
pub use secrets::HandlerSecret;

use crate::{
    Attention, BulkWork, Change, Clock, Error, KeyStore, Overview, Result, Run, RunPlan, Seek,
    SystemClock, Timestamp,
    core::Core,
    http::Clients,
    locks::{Duty, Locks},
    moment, private, run,
    store::{self, Lane, Store, Topic, Tx, Watch, facts, search::Search},
    vault::Vault,
    view,
};

/// How often to look for the writes of other processes.
const GLANCE: Duration = Duration::from_millis(200);
/// The least time between two change hints.
const HINT_GAP: Duration = Duration::from_millis(100);

#[non_exhaustive]
pub struct Options {
    pub data_dir: PathBuf,
    /// Where to put the master key if there is none yet. `None` prefers the keychain, and takes
    /// a file where there is no keychain.
    pub key_store: Option<KeyStore>,
    pub clock: Arc<dyn Clock>,
    /// Makes the engine's chance, but never its keys, repeatable.
    pub seed: Option<u64>,
}

impl Options {
    /// `None` is the platform's data folder. The key store comes from `CREEL_KEY_STORE`.
    pub fn new(data_dir: Option<PathBuf>) -> Result<Self> {
        let usual = || Some(directories::BaseDirs::new()?.data_local_dir().join("creel"));
        let data_dir = data_dir.or_else(usual).ok_or_else(|| {
            Error::invalid("This user has no home folder.", "Name a folder with --data-dir.")
        })?;
        let key_store = std::env::var("CREEL_KEY_STORE").ok().filter(|word| !word.is_empty());
        let key_store =
            key_store.map(|word| word.parse()).transpose().map_err(|error: Error| {
                Error::invalid("CREEL_KEY_STORE names no key store.", error.next_step)
            })?;
        Ok(Self { data_dir, key_store, clock: Arc::new(SystemClock), seed: None })
    }
}

/// A handle on one data folder. It polls and sends nothing until [`Engine::start`].
#[derive(Clone)]
pub struct Engine {
    core: Arc<Core>,
}

impl Engine {
    pub async fn open(options: Options) -> Result<Self> {
        let Options { data_dir, key_store, clock, seed } = options;
        let folder = data_dir.clone();
        let (locks, store) = tokio::task::spawn_blocking(move || open_folder(&folder)).await??;
        let core = Arc::new(Core {
            vault: Vault::new(data_dir.clone(), key_store, store.clone(), locks.clone()),
            random: Mutex::new(StdRng::seed_from_u64(seed.unwrap_or_else(rand::random))),
            data_dir,
            store,
            locks,
            clock,
            poll_clients: Clients::pooled(),
            account_clients: Clients::unpooled(),
            attention: tokio::sync::watch::Sender::new(Attention::Elsewhere),
            borrowed: Default::default(),
            wakes: Default::default(),
            clicks: tokio::sync::broadcast::Sender::new(8),
            focus: Default::default(),
            unstored: Default::default(),
            write_failures: Default::default(),
            tenders: Default::default(),
            board: Default::default(),
            hosts_sandbox: Default::default(),
        });
        tokio::spawn(watch_other_processes(Arc::downgrade(&core), core.clock.clone()));
        Ok(Self { core })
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
        Run::start(self.core.clone(), plan).await
    }

    /// States also change by ageing, and when a process dies. Neither gives a hint, so whoever
    /// shows this asks again every second or so.
    pub async fn overview(&self) -> Result<Overview> {
        self.read(|core, db| {
            let (endpoints, routes) = (view::endpoints(core, db)?, view::routes(core, db)?);
            let accounts = view::accounts(db)?;
            Ok(Overview {
                dead_letters: crate::dead_letters::count(&endpoints, &routes, &accounts),
                endpoints,
                routes,
                accounts,
                setups: view::setups(core, db)?,
                events: Search::default().count(db, Seek::Newest)?,
                views: view::saved_views(db)?,
                rule_problems: view::rule_problems(db)?,
                bulk_work: core.board.read(core.now()),
                runs: run::others(core, db)?,
                settings: facts::settings(db)?,
                unread: store::events::count_unread(db, facts::read_through(db)?)?,
                stored_bytes: store::stored_bytes(db)?,
                key_store: facts::key_home(db)?.map(|home| home.store()),
            })
        })
        .await
    }

    /// The long work that this engine is doing now. Work whose caller has passed a
    /// [`Progress`](crate::Progress) reports to that instead.
    pub fn bulk_work(&self) -> Vec<BulkWork> {
        self.core.board.read(self.now())
    }

    /// Hints of what changes from now on.
    pub fn changes(&self) -> Changes {
        Changes { watch: self.core.store.watch(), clock: self.core.clock.clone(), gap: None }
    }

    async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Core, &Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read_in(Lane::Quick, query).await
    }

    async fn read_in<T: Send + 'static>(
        &self,
        lane: Lane,
        query: impl FnOnce(&Core, &Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let core = self.core.clone();
        self.core.store.read_in(lane, move |db| query(&core, db)).await
    }

    async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Core, &Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let core = self.core.clone();
        self.core.store.write(move |tx| change(&core, tx)).await
    }
}

pub struct Changes {
    watch: Watch,
    clock: Arc<dyn Clock>,
    gap: Option<futures_util::future::BoxFuture<'static, ()>>,
}

impl Changes {
    /// Waits for a change, and merges all since the last call. At most ten a second.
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
        self.gap = Some(self.clock.sleep(HINT_GAP));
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

fn open_folder(folder: &Path) -> Result<(Locks, Store)> {
    private::create_folder(folder)
        .map_err(|error| Error::storage(format_args!("{}: {error}", folder.display())))?;
    private::close_contents(folder);

    let locks = Locks::open(folder.join("locks"))?;
    let _only_migrator = locks.take_blocking(Duty::Migrate)?;
    let store = Store::open(folder.join("creel.db"))?;
    Ok((locks, store))
}

/// Ends with the engine.
async fn watch_other_processes(core: Weak<Core>, clock: Arc<dyn Clock>) {
    loop {
        clock.sleep(GLANCE).await;
        let Some(core) = core.upgrade() else { return };
        if let Err(error) = core.store.notice_other_processes().await {
            tracing::debug!("cannot look for changes: {error}");
        }
    }
}
