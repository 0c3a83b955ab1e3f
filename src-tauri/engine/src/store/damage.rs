//! A database that is damaged, or from a newer Creel, is reported and keeps its bytes.

use std::{path::Path, sync::OnceLock};

use rusqlite::{Connection, config::DbConfig};

use super::{Connections, Queries, lock};
use crate::{Error, ErrorCode, Result};

/// The first damage that this process has met. From then on it writes nothing.
#[derive(Default)]
pub(super) struct Damage(OnceLock<Error>);

impl Damage {
    pub(super) fn note(&self, error: &Error) {
        if error.code == ErrorCode::Damaged {
            self.0.get_or_init(|| error.clone());
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.0.get().cloned().map_or(Ok(()), Err)
    }
}

impl Drop for Connections {
    fn drop(&mut self) {
        if self.damage.check().is_err() {
            let (readers, writer) = (lock(&self.idle_readers), self.writer.try_lock());
            for connection in readers.iter().chain(writer.as_deref()) {
                spare_on_close(connection, true).ok();
            }
        }
    }
}

/// The last connection to close moves the write-ahead log into the database, unless it spares it.
pub(super) fn spare_on_close(connection: &Connection, spare: bool) -> Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, spare)?;
    Ok(())
}

/// SQLite takes a file of no bytes, or of one, for a new database, and deletes its log. That is
/// right only after a first start that was cut short, which leaves no sign of use.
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
