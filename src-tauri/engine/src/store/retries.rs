//! Finds the routes on which a retry has queued something.

use rusqlite::Connection;

use super::{Queries, columns::Json};
use crate::{ForwardId, Result, RouteId};

/// The routes of those forwards that are still dead letters.
pub(crate) fn routes_of_dead(db: &Connection, ids: &[ForwardId]) -> Result<Vec<RouteId>> {
    let sql = "SELECT DISTINCT route_id FROM forwards NOT INDEXED
               WHERE id IN (SELECT value FROM json_each(?)) AND state = 'dead' AND latest";
    db.all(sql, [Json(ids.iter().map(|id| id.0).collect::<Vec<_>>())], |row| row.get(0))
}

pub(crate) fn newest_forward(db: &Connection) -> Result<ForwardId> {
    db.value("SELECT coalesce(max(id), 0) FROM forwards", [])
}

/// The routes of the forwards that were made after `forward`.
pub(crate) fn routes_after(db: &Connection, forward: ForwardId) -> Result<Vec<RouteId>> {
    let sql = "SELECT DISTINCT route_id FROM forwards NOT INDEXED WHERE id > ?";
    db.all(sql, [forward], |row| row.get(0))
}
