use std::path::Path;

use rusqlite::{Connection, params};

use crate::{
    domain::{EventKey, KeyHome, ProjectRecord, Result, Sealed, Settings},
    store::db::{Json, Queries, Topic, Tx, json},
};

pub(crate) fn key_home(db: &Connection) -> Result<Option<KeyHome>> {
    db.first("SELECT value FROM facts WHERE name = 'key_home'", [], |row| json(row, 0))
}

pub(crate) fn set_key_home(tx: &Tx, home: &KeyHome) -> Result<()> {
    tx.run("INSERT INTO facts VALUES ('key_home', ?)", params![Json(home)])?;
    tx.touch(Topic::Status);
    Ok(())
}

/// The sandbox's seed, which is `fresh` if there was none.
pub(crate) fn sandbox_seed(tx: &Tx, fresh: &Sealed) -> Result<Sealed> {
    tx.run("INSERT OR IGNORE INTO facts VALUES ('sandbox_seed', ?)", [fresh])?;
    tx.value("SELECT value FROM facts WHERE name = 'sandbox_seed'", [])
}

pub(crate) fn settings(db: &Connection) -> Result<Settings> {
    let stored =
        db.first("SELECT value FROM facts WHERE name = 'settings'", [], |row| json(row, 0))?;
    Ok(stored.unwrap_or_default())
}

pub(crate) fn set_settings(tx: &Tx, settings: &Settings) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("INSERT OR REPLACE INTO facts VALUES ('settings', ?)", [Json(settings)]).map(drop)
}

/// The newest event that the user has had in view.
pub(crate) fn read_through(db: &Connection) -> Result<EventKey> {
    db.value("SELECT coalesce(max(value), 0) FROM facts WHERE name = 'read_through'", [])
}

pub(crate) fn set_read_through(tx: &Tx, key: EventKey) -> Result<()> {
    if read_through(tx)? < key {
        tx.touch(Topic::Status);
        tx.run("INSERT OR REPLACE INTO facts VALUES ('read_through', ?)", [key])?;
    }
    Ok(())
}

/// What is remembered of the project file at `path`.
pub(crate) fn project(db: &Connection, path: &Path) -> Result<ProjectRecord> {
    let sql = "SELECT value FROM facts WHERE name = 'project ' || ?";
    Ok(db.first(sql, [path.to_string_lossy()], |row| json(row, 0))?.unwrap_or_default())
}

pub(crate) fn set_project(tx: &Tx, path: &Path, record: &ProjectRecord) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO facts VALUES ('project ' || ?, ?)";
    tx.run(sql, params![path.to_string_lossy(), Json(record)]).map(drop)
}
