//! Records what the user has been notified of, so that no process repeats it.

use std::collections::HashMap;

use rusqlite::{Connection, params};

use crate::{
    domain::{EndpointId, EventKey, Result, RouteId, Timestamp},
    store::db::{Queries, Tx},
};

/// Each one's level, and when that last rose.
pub(crate) fn all(db: &Connection) -> Result<HashMap<String, (i64, Timestamp)>> {
    let rows =
        db.all("SELECT * FROM incidents", [], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
    Ok(rows.into_iter().collect())
}

pub(crate) fn raise(tx: &Tx, name: &str, level: i64, at: Timestamp) -> Result<()> {
    tx.run("INSERT OR REPLACE INTO incidents VALUES (?, ?, ?)", params![name, level, at]).map(drop)
}

pub(crate) fn end(tx: &Tx, name: &str) -> Result<()> {
    tx.run("DELETE FROM incidents WHERE name = ?", [name]).map(drop)
}

/// The newest event that is held for its signature.
pub(crate) fn last_failed_signature(
    db: &Connection,
    endpoint: EndpointId,
) -> Result<Option<EventKey>> {
    let sql =
        "SELECT key FROM events INDEXED BY events_held WHERE endpoint_id = ? AND hold IS NOT NULL
                   AND signature IN ('invalid', 'stale') ORDER BY key DESC";
    db.first(sql, [endpoint], |row| row.get(0))
}

/// The last attempt of the route's latest dead letter, and its event's endpoint.
pub(crate) fn last_dead_letter(
    db: &Connection,
    route: RouteId,
) -> Result<Option<(i64, Option<EndpointId>)>> {
    db.first(
        "SELECT (SELECT max(id) FROM attempts WHERE forward_id = f.id),
                (SELECT endpoint_id FROM events WHERE key = f.event_key)
         FROM forwards f INDEXED BY forwards_dead
         WHERE route_id = ? AND state = 'dead' AND latest ORDER BY finished_at DESC, id DESC",
        [route],
        |row| row.try_into(),
    )
}

pub(crate) fn notified_through(db: &Connection, endpoint: EndpointId) -> Result<EventKey> {
    db.value("SELECT coalesce(max(notified_through), 0) FROM endpoints WHERE id = ?", [endpoint])
}

/// `None` is every endpoint.
pub(crate) fn set_notified_through(
    tx: &Tx,
    endpoint: Option<EndpointId>,
    key: EventKey,
) -> Result<()> {
    let sql = "UPDATE endpoints SET notified_through = ?1 WHERE notified_through < ?1 AND coalesce(id = ?2, TRUE)";
    tx.run(sql, params![key, endpoint]).map(drop)
}
