//! The signature schemes that the user has defined.

use rusqlite::{Connection, params};

use crate::{
    domain::{Result, Scheme},
    store::db::{Json, Queries, Topic, Tx},
};

/// The scheme of the event `e`, in the form that a [`Scheme`] is read from.
pub(crate) const OF_EVENT: &str =
    "coalesce((SELECT definition FROM schemes WHERE name = e.scheme), e.scheme)";

pub(crate) fn own(db: &Connection) -> Result<Vec<Scheme>> {
    db.all("SELECT definition FROM schemes WHERE NOT removed ORDER BY name", [], |row| row.get(0))
}

/// Finds a built-in scheme or one of the user's.
pub(crate) fn named(db: &Connection, name: &str) -> Result<Scheme> {
    Scheme::named(name, &own(db)?)
}

pub(crate) fn put(tx: &Tx, scheme: Scheme) -> Result<()> {
    tx.touch(Topic::Settings);
    let sql = "INSERT OR REPLACE INTO schemes VALUES (?, ?, FALSE)";
    tx.run(sql, params![scheme, Json(scheme.definition())]).map(drop)
}

/// Also deletes the secrets that endpoints have for it.
pub(crate) fn remove(tx: &Tx, scheme: Scheme) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("DELETE FROM signing_secrets WHERE scheme = ?", [scheme])?;
    tx.run("UPDATE schemes SET removed = TRUE WHERE name = ?", [scheme]).map(drop)
}
