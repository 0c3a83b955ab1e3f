//! Reports a database that is damaged or from a newer Creel, and leaves it unchanged.

use std::{path::Path, sync::OnceLock};

use rusqlite::{Connection, config::DbConfig};

use super::{Queries, connections::Connections};
use crate::{
    domain::{Error, ErrorCode, Result},
    support::lock,
};

/// The first damage that this process has found. After that, it writes nothing.
#[derive(Default)]
pub(super) struct Damage(OnceLock<Error>);

impl Damage {
    pub(super) fn note(&self, error: &Error) {
        if is_damage(error) {
            self.0.get_or_init(|| error.clone());
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

pub(super) fn is_damage(error: &Error) -> bool {
    error.code == ErrorCode::Damaged
}

impl Drop for Connections {
    fn drop(&mut self) {
        if self.damage.check().is_err() {
            for connection in lock(&self.idle_readers).iter().chain([&self.writer.get_mut().db]) {
                keep_log_on_close(connection, true).ok();
            }
        }
    }
}

/// The last connection to close normally moves the write-ahead log into the database. This turns
/// that off.
pub(super) fn keep_log_on_close(connection: &Connection, spare: bool) -> Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, spare)?;
    Ok(())
}

/// SQLite treats a file of zero or one bytes as a new database, and deletes its log. That is
/// correct only after an interrupted first start, which leaves no other files.
pub(super) fn refuse_if_emptied(database: &Path) -> Result<()> {
    const SIGNS_OF_USE: [&str; 3] = ["creel.db-wal", "master.key", "logs"];
    let is_empty = database.metadata().is_ok_and(|file| file.len() <= 1);
    if is_empty && SIGNS_OF_USE.iter().any(|name| database.with_file_name(name).exists()) {
        return Err(Error::damaged("creel.db has been emptied"));
    }
    Ok(())
}

pub(super) fn needs_migrating(db: &Connection, latest_format: usize) -> Result<bool> {
    match db.value::<usize>("PRAGMA user_version", [])? {
        format if format <= latest_format => Ok(format < latest_format),
        _ => Err(Error::new(
            ErrorCode::Storage,
            "This data folder was written by a newer Creel, and has been left untouched.",
            "Update Creel, or choose another folder with --data-dir.",
        )),
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, NotADatabase};
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => Self::damaged(error),
            Some(DatabaseBusy) => Self::new(
                ErrorCode::Storage,
                "Another process has kept Creel's database locked for too long.",
                "Try again. If this continues, close the program that has creel.db open, such as \
                 a database browser or a suspended Creel.",
            ),
            _ => Self::storage(error),
        }
    }
}

/// What is wrong with the database's structure, if anything.
pub(crate) fn find_damage(db: &Connection) -> Result<Option<String>> {
    Ok(Some(db.value::<String>("PRAGMA quick_check(1)", [])?).filter(|verdict| verdict != "ok"))
}
