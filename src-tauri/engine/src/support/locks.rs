//! Who does what among the processes that share a data folder. The system frees a file lock when
//! its process dies, so no lock is ever stale.

use std::{
    collections::HashSet,
    fs::{File, TryLockError},
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use super::{Clock, lock, permissions};
use crate::domain::{AccountId, EndpointId, Error, Result, RouteId, SetupId};

/// How soon another process takes over a freed lock.
const TAKEOVER_INTERVAL: Duration = Duration::from_millis(500);
/// `EMFILE`, which has no stable `io::ErrorKind`.
const TOO_MANY_OPEN_FILES: i32 = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Duty {
    Poll(EndpointId),
    Send(RouteId),
    /// Shared by the runs that named a route with `-f`. It takes events while any of them lives.
    Listen(RouteId),
    /// Between asking for new credentials and saving them.
    Rotate(EndpointId),
    SetUp(SetupId),
    Requeue(AccountId),
    /// Held by the run with this row, for as long as it lasts.
    Run(i64),
    /// Held for as long as that task cannot write to the database.
    Failing(Worker),
    /// Held while the window has the focus.
    Focus,
    /// Held by whoever works on the bulk job with this row.
    Job(i64),
    /// Shared by all bulk work that is under way.
    Bulk,
    /// Applying the retention.
    Tidy,
    /// Asking whether anybody has a shared duty.
    Ask,
    Migrate,
    /// Looking for the master key, and making it if there is none.
    MasterKey,
}

/// The task that takes in an endpoint's events, or the one that sends on a route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Worker {
    Endpoint(EndpointId),
    Route(RouteId),
}

impl Worker {
    pub(crate) fn duty(self) -> Duty {
        match self {
            Self::Endpoint(id) => Duty::Poll(id),
            Self::Route(id) => Duty::Send(id),
        }
    }
}

type Duties = Arc<Mutex<HashSet<Duty>>>;

/// Held until dropped.
pub(crate) struct Lock {
    file: File,
    listed: Option<(Duty, Duties)>,
}

impl From<File> for Lock {
    fn from(file: File) -> Self {
        Self { file, listed: None }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if let Some((duty, ours)) = &self.listed {
            lock(ours).remove(duty);
        }
        // Windows may keep the lock of a closed file for a while.
        self.file.unlock().ok();
    }
}

#[derive(Clone)]
pub(crate) struct Locks {
    folder: PathBuf,
    /// What this engine has got from [`Self::take`]. Asking the system takes four calls for each
    /// duty, which adds up for a process at rest.
    ours: Duties,
}

impl Locks {
    pub(crate) fn open(folder: PathBuf) -> Result<Self> {
        permissions::create_folder(&folder).map_err(Error::storage)?;
        Ok(Self { folder, ours: Duties::default() })
    }

    /// Waits for the duty to be free, and takes it.
    pub(crate) async fn take(&self, duty: Duty, clock: &dyn Clock) -> Result<Lock> {
        let file = self.file(duty)?;
        while !acquired(file.try_lock())? {
            clock.sleep(TAKEOVER_INTERVAL).await;
        }
        lock(&self.ours).insert(duty);
        Ok(Lock { file, listed: Some((duty, self.ours.clone())) })
    }

    pub(crate) fn take_blocking(&self, duty: Duty) -> Result<Lock> {
        let file = self.file(duty)?;
        file.lock().map_err(Error::storage)?;
        Ok(file.into())
    }

    /// Takes a duty that is shared. It waits only for the moment in which another process checks it.
    pub(crate) fn join(&self, duty: Duty) -> Result<Lock> {
        let file = self.file(duty)?;
        file.lock_shared().map_err(Error::storage)?;
        Ok(file.into())
    }

    /// Whether this engine has the duty from [`Self::take`].
    pub(crate) fn is_ours(&self, duty: Duty) -> bool {
        lock(&self.ours).contains(&duty)
    }

    pub(crate) fn is_taken(&self, duty: Duty) -> Result<bool> {
        if self.is_ours(duty) {
            return Ok(true);
        }
        // Whoever takes a duty makes its file first.
        if !self.path(duty).try_exists().map_err(Error::storage)? {
            return Ok(false);
        }
        let file = self.file(duty)?;
        // Two processes that ask at once must not see each other's check. A shared lock can be
        // detected only with an exclusive one, so for those they take turns.
        let (attempt, _turn) = match duty {
            Duty::Listen(_) | Duty::Bulk => {
                let turn = self.take_blocking(Duty::Ask)?;
                (file.try_lock(), Some(turn))
            }
            _ => (file.try_lock_shared(), None),
        };
        drop(Lock::from(file));
        Ok(!acquired(attempt)?)
    }

    /// Writes over the start of the duty's note. If an earlier note was as long, neither this nor
    /// taking the duty needs room on the disk.
    pub(crate) fn write_note(&self, duty: Duty, note: &str) -> Result<()> {
        self.file(duty)?;
        open(&self.note_path(duty))?.write_all(note.as_bytes()).map_err(Error::storage)
    }

    pub(crate) fn read_note(&self, duty: Duty) -> Option<String> {
        std::fs::read_to_string(self.note_path(duty)).ok()
    }

    /// For a duty that will never be taken again.
    pub(crate) fn forget(&self, duty: Duty) {
        std::fs::remove_file(self.path(duty)).ok();
    }

    fn file(&self, duty: Duty) -> Result<File> {
        open(&self.path(duty))
    }

    /// A file of its own, because on Windows only its holder can read or write a locked file.
    fn note_path(&self, duty: Duty) -> PathBuf {
        self.path(duty).with_added_extension("note")
    }

    fn path(&self, duty: Duty) -> PathBuf {
        let name = match duty {
            Duty::Poll(endpoint) => format!("{endpoint}.poll"),
            Duty::Send(route) => format!("{route}.send"),
            Duty::Listen(route) => format!("{route}.listen"),
            Duty::Rotate(endpoint) => format!("{endpoint}.rotate"),
            Duty::SetUp(setup) => setup.to_string(),
            Duty::Requeue(account) => format!("{account}.requeue"),
            Duty::Run(id) => format!("run_{id}"),
            Duty::Failing(Worker::Endpoint(endpoint)) => format!("{endpoint}.failing"),
            Duty::Failing(Worker::Route(route)) => format!("{route}.failing"),
            Duty::Job(id) => format!("job_{id}"),
            Duty::Focus => "focus".to_owned(),
            Duty::Bulk => "bulk".to_owned(),
            Duty::Tidy => "tidy".to_owned(),
            Duty::Ask => "ask".to_owned(),
            Duty::Migrate => "migrate".to_owned(),
            Duty::MasterKey => "master-key".to_owned(),
        };
        self.folder.join(name)
    }
}

fn open(path: &Path) -> Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.open(path).map_err(|error| match error.raw_os_error() {
        Some(TOO_MANY_OPEN_FILES) if cfg!(unix) => Error {
            next_step: "Raise the limit on open files (ulimit -n), and start Creel again.".into(),
            ..Error::storage(error)
        },
        _ => Error::storage(error),
    })
}

fn acquired(attempt: Result<(), TryLockError>) -> Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(Error::storage(error)),
    }
}
