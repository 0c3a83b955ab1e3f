//! What nearly every job needs: the data folder, the clock, and this process's own state.

mod keys;
mod replay_senders;
mod vault;
mod work_in_progress;
pub(crate) mod write_failure;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, atomic::AtomicBool},
};

use replay_senders::ReplaySenders;
pub(crate) use vault::Vault;
pub(crate) use work_in_progress::Listing;
use work_in_progress::WorkInProgress;

use crate::{
    domain::{
        EndpointId, EndpointRow, Error, KeyStore, PollStatus, Problem, Reception, Result, Scheme,
        Secret, Timestamp,
    },
    store::{Connection, DATABASE_FILE, Lane, Store, Tx, endpoints},
    support::{
        Clock, lock,
        locks::{Duty, Locks, Worker},
        permissions,
    },
};

/// A job that needs more, such as the network or the desktop, is given that separately.
pub(crate) struct Core {
    pub(crate) data_dir: PathBuf,
    pub(crate) store: Store,
    pub(crate) locks: Locks,
    pub(crate) vault: Vault,
    pub(crate) clock: Arc<dyn Clock>,
    /// Credentials from the environment. They take priority over saved ones, and are never stored.
    pub(crate) borrowed: Mutex<HashMap<EndpointId, Borrowed>>,
    /// The secrets of single schemes, from the environment too.
    pub(crate) scheme_secrets: Mutex<Vec<(Scheme, Secret)>>,
    /// Statuses that the database refused, so that a full disk can still be reported.
    pub(crate) unstored: Mutex<HashMap<EndpointId, PollStatus>>,
    /// The errors behind this process's [`WriteFailure`](write_failure::WriteFailure)s.
    pub(crate) write_failures: Mutex<HashMap<Worker, Problem>>,
    pub(crate) replay_senders: ReplaySenders,
    pub(crate) work_in_progress: WorkInProgress,
    /// Whether this process serves the demo endpoints, and so is the one to poll them.
    pub(crate) hosts_demos: AtomicBool,
}

#[derive(Clone)]
pub(crate) struct Borrowed {
    pub(crate) token: Secret,
    pub(crate) signing_secret: Option<Secret>,
    /// Set for a port that is opened for this run only.
    pub(crate) reception: Option<Reception>,
}

impl Core {
    /// Creates the data folder if it is missing, and migrates it if it is old.
    pub(crate) async fn open(
        data_dir: PathBuf,
        key_store: Option<KeyStore>,
        clock: Arc<dyn Clock>,
    ) -> Result<Self> {
        let folder = data_dir.clone();
        let (locks, store) = tokio::task::spawn_blocking(move || open_folder(&folder)).await??;
        Ok(Self {
            vault: Vault::new(data_dir.clone(), key_store, store.clone(), locks.clone()),
            data_dir,
            store,
            locks,
            clock,
            borrowed: Default::default(),
            scheme_secrets: Default::default(),
            unstored: Default::default(),
            write_failures: Default::default(),
            replay_senders: Default::default(),
            work_in_progress: Default::default(),
            hosts_demos: Default::default(),
        })
    }

    /// This and the next two are the store's methods, for closures that also need the core.
    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(&Core, &Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read_in(Lane::Quick, query).await
    }

    pub(crate) async fn read_in<T: Send + 'static>(
        self: &Arc<Self>,
        lane: Lane,
        query: impl FnOnce(&Core, &Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let core = self.clone();
        self.store.read_in(lane, move |db| query(&core, db)).await
    }

    pub(crate) async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        change: impl FnOnce(&Core, &Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let core = self.clone();
        self.store.write(move |tx| change(&core, tx)).await
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(crate) async fn endpoint(&self, id: EndpointId) -> Result<EndpointRow> {
        self.store.read(move |db| endpoints::get(db, id)).await
    }

    pub(crate) async fn token(&self, endpoint: &EndpointRow) -> Result<Secret> {
        match (self.borrowed(endpoint.id), &endpoint.token) {
            (Some(borrowed), _) => Ok(borrowed.token),
            (None, Some(sealed)) => self.vault.unseal_secret(sealed).await,
            (None, None) => Err(Error::invalid(
                format!(
                    "The token of {} came from the environment and was not saved.",
                    endpoint.name
                ),
                "Set its variables again, or add the endpoint to save them.",
            )),
        }
    }

    pub(crate) fn borrowed(&self, id: EndpointId) -> Option<Borrowed> {
        lock(&self.borrowed).get(&id).cloned()
    }
}

fn open_folder(folder: &Path) -> Result<(Locks, Store)> {
    permissions::create_folder(folder)
        .map_err(|error| Error::storage(format_args!("{}: {error}", folder.display())))?;
    permissions::close_contents(folder);

    let locks = Locks::open(folder.join("locks"))?;
    let _only_migrator = locks.take_blocking(Duty::Migrate)?;
    let store = Store::open(folder.join(DATABASE_FILE))?;
    Ok((locks, store))
}
