//! The database, the lock on its folder, and the settings that belong to no provider.

use std::{
    fs::{self, File, TryLockError},
    path::Path,
};

use parking_lot::Mutex;
use rusqlite::{
    Connection, OptionalExtension, ToSql, Transaction,
    types::{FromSql, FromSqlError, FromSqlResult, ToSqlOutput, ValueRef},
};
use rusqlite_migration::{M, Migrations};
use serde::{Serialize, de::DeserializeOwned};

use crate::Error;

const MIGRATIONS: &[M] = &[
    M::up(include_str!("../migrations/001_polling.sql")),
    M::up(include_str!("../migrations/002_management.sql")),
    M::up(include_str!("../migrations/003_delivery_log.sql")),
    M::up(include_str!("../migrations/004_feeds.sql")),
    M::up(include_str!("../migrations/005_vendor_settings.sql")),
    M::up(include_str!("../migrations/006_mailboxes_and_streams.sql")),
];

/// Empty once closed: handles may outlive their sandbox, and must not keep its folder busy.
pub(crate) struct Store(Mutex<Option<Database>>);

struct Database {
    // Fields drop in order, so the file is closed before another sandbox can open it.
    connection: Connection,
    _lock: Option<FolderLock>,
}

pub(crate) struct Start {
    /// 1 for a new state.
    pub(crate) count: i64,
    pub(crate) traffic: bool,
}

impl Store {
    pub(crate) fn open(folder: Option<&Path>) -> Result<Self, Error> {
        let lock = folder.map(FolderLock::take).transpose()?;
        let mut connection = match folder {
            Some(folder) => Connection::open(folder.join("sandbox.db"))?,
            None => Connection::open_in_memory()?,
        };
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        connection.pragma_update(None, "foreign_keys", true)?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut connection)?;
        Ok(Self(Mutex::new(Some(Database { connection, _lock: lock }))))
    }

    pub(crate) fn close(&self) {
        *self.0.lock() = None;
    }

    pub(crate) fn transact<T>(
        &self,
        work: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T, Error> {
        let mut database = self.0.lock();
        let transaction = database.as_mut().ok_or(Error::Stopped)?.connection.transaction()?;
        let value = work(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    pub(crate) fn last_port(&self) -> Result<Option<u16>, Error> {
        self.transact(|db| db.query_row("SELECT port FROM sandbox", [], |r| r.get(0)).optional())
    }

    pub(crate) fn record_start(&self, port: u16, traffic_if_new: bool) -> Result<Start, Error> {
        self.transact(|db| {
            db.query_row(
                "INSERT INTO sandbox (only_row, starts, port, traffic) VALUES (1, 1, ?1, ?2)
                 ON CONFLICT DO UPDATE SET starts = starts + 1, port = ?1
                 RETURNING starts, traffic",
                (port, traffic_if_new),
                |row| Ok(Start { count: row.get(0)?, traffic: row.get(1)? }),
            )
        })
    }

    pub(crate) fn save_traffic(&self, on: bool) -> Result<(), Error> {
        self.transact(|db| db.execute("UPDATE sandbox SET traffic = ?1", [on]).map(drop))
    }
}

struct FolderLock(File);

impl FolderLock {
    fn take(folder: &Path) -> Result<Self, Error> {
        let unusable = |source| Error::Folder { path: folder.to_owned(), source };
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(unusable)?;
        let file = File::create(folder.join("sandbox.lock")).map_err(unusable)?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => Err(Error::AlreadyRunning),
            Err(TryLockError::Error(source)) => Err(unusable(source)),
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // Closing is not enough while a child process, between fork and exec, shares the file.
        if let Err(error) = self.0.unlock() {
            tracing::warn!(%error, "the sandbox could not unlock its folder");
        }
    }
}

/// A value kept in a column as JSON text.
pub(crate) struct JsonColumn<T>(pub(crate) T);

impl<T: Serialize> ToSql for JsonColumn<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        serde_json::to_string(&self.0)
            .map(ToSqlOutput::from)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl<T: DeserializeOwned> FromSql for JsonColumn<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
