//! Opens and migrates the database. It has one connection for writing, and a pool for reading.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Duration,
};

use rusqlite::{Connection, config::DbConfig};
use rusqlite_migration::{M, Migrations};
use tokio::{sync::Semaphore, task::spawn_blocking};
use tokio_util::sync::CancellationToken;

use super::{
    Queries, Watch,
    answers::Answers,
    damage, functions,
    indexing::Indexing,
    topics::{News, Revisions},
    writer::{Queue, Writer},
};
use crate::{
    domain::{Error, Result},
    support::{bell::Bell, lock, permissions, with_low_priority},
};

const MIGRATIONS: &[M] = &[
    M::up(include_str!("../../../migrations/001_inbox.sql")),
    M::up(include_str!("../../../migrations/002_dashboard.sql")),
    M::up(include_str!("../../../migrations/003_deliveries.sql")),
    M::up(include_str!("../../../migrations/004_workbench.sql")),
    M::up(include_str!("../../../migrations/005_desktop.sql")),
    M::up(include_str!("../../../migrations/006_providers.sql")),
    M::up(include_str!("../../../migrations/007_listings.sql")),
    M::up(include_str!("../../../migrations/008_totals_and_jobs.sql")),
    M::up(include_str!("../../../migrations/009_whole_requests.sql")),
    M::up(include_str!("../../../migrations/010_indexing_behind.sql")),
    M::up(include_str!("../../../migrations/011_streams.sql")),
];
pub(super) const FORMAT: usize = MIGRATIONS.len();
/// How long a write waits for a write in another process.
const BUSY: Duration = Duration::from_secs(10);
/// How often it tries during that wait. SQLite's own waits grow to 100 ms, and would miss the
/// pauses of a bulk job.
const BUSY_RETRY: Duration = Duration::from_millis(1);
/// The size at which the write-ahead log is moved into the database, unless it is set lower.
const MAX_LOG_BYTES: u64 = 16 << 20;

/// Reads of one kind never wait for those of another. All but the quick ones have a low priority.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    /// What polling and sending need, and all else that is quick.
    Quick,
    /// A page of a search, which may have to read every body.
    List,
    /// Reads that go through every match.
    Bulk,
}
const READERS: [usize; 3] = [4, 3, 3];

#[derive(Clone)]
pub(crate) struct Store(pub(super) Arc<Connections>);

pub(super) struct Connections {
    path: PathBuf,
    /// This kind of lock is fair, so that a checkpoint gets its turn among the writes.
    pub(super) writer: tokio::sync::Mutex<Writer>,
    pub(super) queue: Mutex<Queue>,
    pub(super) indexing: Indexing,
    answers: Answers,
    pub(super) idle_readers: Mutex<Vec<Connection>>,
    reader_slots: [Arc<Semaphore>; 3],
    pub(super) news: Arc<News>,
    pub(super) bell: Bell,
    /// SQLite's `data_version` when the revisions were last read. It changes when another connection
    /// has written.
    noticed_version: Mutex<Option<i64>>,
    pub(super) damage: damage::Damage,
}

impl Store {
    /// Blocks, and must not race another process that opens the same file for the first time.
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        damage::refuse_if_emptied(&path)?;
        // The folder may be one that others can read. SQLite's side files take this one's mode.
        if !path.exists() {
            permissions::private().create_new(true).open(&path).map_err(Error::storage)?;
        }
        let answers = Answers::default();
        let mut writer = connect(&path, &answers)?;
        damage::keep_log_on_close(&writer, true)?;
        // macOS is not durable without `fullfsync`. The cache is large enough for all that one page
        // of events changes.
        writer.execute_batch(
            "PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA cache_size = -5000",
        )?;
        writer.busy_handler(Some(wait_for_other_writer))?;
        limit_log(&writer, MAX_LOG_BYTES)?;
        // Skipped when it can be, so that opening never waits for another process's write.
        if damage::needs_migrating(&writer, FORMAT)? {
            // `auto_vacuum` counts only before the first table.
            writer.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")?;
            Migrations::from_slice(MIGRATIONS).to_latest(&mut writer).map_err(migration_error)?;
        }
        // What a savepoint needs to undo a write is small. This comes after the migrations, which
        // may sort more than fits in memory.
        writer.execute_batch("PRAGMA temp_store = MEMORY")?;
        let news = Arc::new(News::since(Revisions::read(&writer)?));
        damage::keep_log_on_close(&writer, false)?;
        Ok(Self(Arc::new(Connections {
            bell: Bell::new(path.with_extension("db-bell")),
            path,
            indexing: Indexing::watching(&mut writer)?,
            answers,
            writer: Writer::new(writer).into(),
            queue: Mutex::default(),
            idle_readers: Mutex::default(),
            reader_slots: READERS.map(|slots| Arc::new(Semaphore::new(slots))),
            news,
            noticed_version: Mutex::default(),
            damage: Default::default(),
        })))
    }

    /// Runs `query` on one snapshot.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.read_in(Lane::Quick, query).await
    }

    /// Dropping the future stops the query.
    pub(crate) async fn read_in<T: Send + 'static>(
        &self,
        lane: Lane,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        const STEPS_BETWEEN_LOOKS: i32 = 1000;
        let (shared, unwanted) = (self.0.clone(), CancellationToken::new());
        let _wanted = unwanted.clone().drop_guard();
        let slots = shared.reader_slots[lane as usize].clone();
        let slot = slots.acquire_owned().await.map_err(Error::internal)?;
        spawn_blocking(move || {
            let idle = lock(&shared.idle_readers).pop();
            let mut reader = idle.map_or_else(|| connect(&shared.path, &shared.answers), Ok)?;
            reader.progress_handler(STEPS_BETWEEN_LOOKS, Some(move || unwanted.is_cancelled()))?;
            let read = || query(&*reader.transaction()?);
            let result = match lane {
                Lane::Quick => read(),
                Lane::List | Lane::Bulk => with_low_priority(read),
            };
            lock(&shared.idle_readers).push(reader);
            drop(slot);
            result
        })
        .await?
        .inspect_err(|error| self.0.damage.note(error))
    }

    /// Moves the write-ahead log into the database, which is when freed pages leave the disk.
    pub(crate) async fn checkpoint(&self) -> Result<()> {
        let shared = self.0.clone();
        spawn_blocking(move || {
            let writer = &mut shared.writer.blocking_lock().db;
            shared.damage.check()?;
            // The first checkpoint copies while other processes keep writing. The second blocks
            // them while it waits for readers, so it waits only briefly.
            writer.value::<bool>("PRAGMA wal_checkpoint(PASSIVE)", [])?;
            ask_within(writer, Duration::from_millis(25), "PRAGMA wal_checkpoint(TRUNCATE)")
                .map(drop)
        })
        .await?
    }

    /// Keeps this process's writes from growing the write-ahead log much past `bytes`.
    pub(crate) async fn limit_log(&self, bytes: u64) -> Result<()> {
        let (shared, bytes) = (self.0.clone(), bytes.min(MAX_LOG_BYTES));
        spawn_blocking(move || limit_log(&shared.writer.blocking_lock().db, bytes)).await?
    }

    /// A number that rises whenever any process writes something that others may watch for.
    pub(crate) async fn revision(&self) -> Result<i64> {
        self.read(Revisions::read).await.map(Revisions::sum)
    }

    /// Of the database and its write-ahead log.
    pub(crate) fn bytes_on_disk(&self) -> u64 {
        let files = [self.0.path.clone(), self.0.path.with_extension("db-wal")];
        files.iter().filter_map(|path| path.metadata().ok()).map(|file| file.len()).sum()
    }

    /// Reports changes from now on.
    pub(crate) fn watch(&self) -> Watch {
        Watch::new(self.0.news.clone())
    }

    /// Tells the watchers what other processes have written since the last call, and returns whether
    /// they may have written anything.
    pub(crate) async fn notice_other_processes(&self) -> Result<bool> {
        // Waking another thread would cost more than this question does.
        let version =
            ask_within(&mut self.0.writer.lock().await.db, Duration::ZERO, "PRAGMA data_version")
                .ok();
        let has_changed = version.is_none() || version != *lock(&self.0.noticed_version);
        if has_changed {
            self.0.news.announce(self.read(Revisions::read).await?);
            *lock(&self.0.noticed_version) = version;
        }
        Ok(has_changed)
    }

    /// It rings when any process has written something that others may watch for.
    pub(crate) fn bell(&self) -> &Bell {
        &self.0.bell
    }
}

pub(crate) fn stored_bytes(db: &Connection) -> Result<u64> {
    db.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", [])
}

pub(crate) fn connect(path: &Path, answers: &Answers) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(BUSY)?;
    connection.set_prepared_statement_cache_capacity(128);
    // Otherwise SQLite plans many a statement again for each new value, at ten times its cost.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    functions::register(&connection)?;
    answers.register(&connection)?;
    Ok(connection)
}

/// Runs a pragma that waits only `patience` for other connections, and returns its first number.
fn ask_within(writer: &mut Connection, patience: Duration, pragma: &str) -> Result<i64> {
    writer.busy_timeout(patience)?;
    let answer = writer.value(pragma, []);
    writer.busy_handler(Some(wait_for_other_writer))?;
    answer
}

/// Returns whether to try again. It runs on a blocking thread, inside SQLite.
fn wait_for_other_writer(tries: i32) -> bool {
    std::thread::sleep(BUSY_RETRY);
    BUSY_RETRY * tries.unsigned_abs() < BUSY
}

fn limit_log(writer: &Connection, bytes: u64) -> Result<()> {
    let pages = bytes / functions::PAGE_BYTES;
    let sql = format!("PRAGMA wal_autocheckpoint = {pages}; PRAGMA journal_size_limit = {bytes}");
    Ok(writer.execute_batch(&sql)?)
}

fn migration_error(error: rusqlite_migration::Error) -> Error {
    match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        other => Error::storage(other),
    }
}
