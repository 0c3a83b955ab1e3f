use rusqlite::{Connection, params};

use super::{
    Queries, Topic, Tx,
    columns::{Json, json},
};
use crate::{
    Result,
    vault::{KeyHome, Sealed},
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
