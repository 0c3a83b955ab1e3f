//! The runs that processes have started.

use rusqlite::{Connection, params};

use crate::{
    domain::{EndpointId, Result, RouteId, Timestamp},
    store::db::{Json, Queries, Topic, Tx, json},
};

pub(crate) struct RunRow {
    pub(crate) id: i64,
    pub(crate) process_id: u32,
    pub(crate) started_at: Timestamp,
    pub(crate) endpoints: Option<Vec<EndpointId>>,
    pub(crate) routes: Vec<RouteId>,
}

/// Adds a run of this process, and returns its id.
pub(crate) fn insert(
    tx: &Tx,
    now: Timestamp,
    endpoints: Option<Vec<EndpointId>>,
    routes: Vec<RouteId>,
) -> Result<i64> {
    tx.touch(Topic::Status);
    tx.value(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?) RETURNING id",
        params![std::process::id(), now, Json(endpoints), Json(routes)],
    )
}

/// Some of them may have ended.
pub(crate) fn all(db: &Connection) -> Result<Vec<RunRow>> {
    db.all("SELECT * FROM runs ORDER BY id", [], |row| {
        Ok(RunRow {
            id: row.get("id")?,
            process_id: row.get("process_id")?,
            started_at: row.get("started_at")?,
            endpoints: json(row, "endpoints")?,
            routes: json(row, "routes")?,
        })
    })
}

pub(crate) fn delete(tx: &Tx, id: i64) -> Result<()> {
    tx.run("DELETE FROM runs WHERE id = ?", [id]).map(drop)
}
