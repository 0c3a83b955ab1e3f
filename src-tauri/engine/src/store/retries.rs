//! Finds the routes on which a retry has queued something.

use rusqlite::Connection;

use super::Queries;
use crate::{ForwardId, Result, RouteId};

pub(crate) fn newest_forward(db: &Connection) -> Result<ForwardId> {
    db.value("SELECT coalesce(max(id), 0) FROM forwards", [])
}

/// The routes of the forwards that were made after `forward`.
pub(crate) fn routes_after(db: &Connection, forward: ForwardId) -> Result<Vec<RouteId>> {
    let sql = "SELECT DISTINCT route_id FROM forwards NOT INDEXED WHERE id > ?";
    db.all(sql, [forward], |row| row.get(0))
}
