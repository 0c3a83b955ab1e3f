//! An endpoint's signing secrets: its general one, and one for each of any number of schemes.

use rusqlite::{Connection, params};

use super::{Update, update};
use crate::{
    domain::{EndpointId, Result, Scheme, Sealed, Timestamp},
    store::{
        db::{Queries, Tx},
        state::schemes,
    },
};

/// Oldest first. There are several only during a rotation.
pub(crate) fn general(db: &Connection, id: EndpointId) -> Result<Vec<Sealed>> {
    let sql =
        "SELECT sealed FROM signing_secrets WHERE endpoint_id = ? AND scheme IS NULL ORDER BY id";
    db.all(sql, [id], |row| row.get(0))
}

pub(crate) fn add_general(tx: &Tx, id: EndpointId, secret: &Sealed, now: Timestamp) -> Result<()> {
    let sql = "INSERT INTO signing_secrets (endpoint_id, sealed, added_at) VALUES (?, ?, ?)";
    tx.run(sql, params![id, secret, now]).map(drop)
}

/// Deletes all general secrets but the newest.
pub(crate) fn retire_old(tx: &Tx, id: EndpointId) -> Result<()> {
    tx.run(
        "DELETE FROM signing_secrets WHERE endpoint_id = ?1 AND scheme IS NULL
             AND id < (SELECT max(id) FROM signing_secrets WHERE endpoint_id = ?1 AND scheme IS NULL)",
        [id],
    )?;
    update(tx, id, &Update::default())
}

pub(crate) fn of_schemes(db: &Connection, id: EndpointId) -> Result<Vec<(Scheme, Sealed)>> {
    let sql = format!(
        "SELECT {}, sealed FROM signing_secrets e
         WHERE endpoint_id = ? AND scheme IS NOT NULL ORDER BY scheme",
        schemes::OF_EVENT
    );
    db.all(&sql, [id], |row| row.try_into())
}

/// `None` removes the secret.
pub(crate) fn set_of_scheme(
    tx: &Tx,
    id: EndpointId,
    scheme: Scheme,
    secret: Option<&Sealed>,
    now: Timestamp,
) -> Result<()> {
    tx.run(
        "DELETE FROM signing_secrets WHERE endpoint_id = ? AND scheme = ?",
        params![id, scheme],
    )?;
    let sql = "INSERT INTO signing_secrets (endpoint_id, scheme, sealed, added_at)
               SELECT ?1, ?2, ?3, ?4 WHERE ?3 IS NOT NULL";
    tx.run(sql, params![id, scheme, secret, now]).map(drop)
}
