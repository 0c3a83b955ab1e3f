//! The runs that processes have taken on.

use rusqlite::{Connection, params};

use super::{
    Queries, Topic, Tx,
    columns::{Json, json},
};
use crate::{
    EndpointId, Result, RouteId, Timestamp,
    locks::{Duty, Lock, Locks},
};

pub(crate) struct RunRow {
    pub(crate) process_id: u32,
    pub(crate) started_at: Timestamp,
    pub(crate) endpoints: Option<Vec<EndpointId>>,
    pub(crate) routes: Vec<RouteId>,
}

/// Also clears away those that have ended.
pub(crate) fn insert(
    tx: &Tx,
    locks: &Locks,
    now: Timestamp,
    endpoints: Option<Vec<EndpointId>>,
    routes: Vec<RouteId>,
) -> Result<Lock> {
    for id in tx.all("SELECT id FROM runs", [], |row| row.get(0))? {
        if !locks.is_taken(Duty::Run(id))? {
            tx.run("DELETE FROM runs WHERE id = ?", [id])?;
            locks.forget(Duty::Run(id));
        }
    }
    tx.touch(Topic::Status);
    let id = tx.value(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?) RETURNING id",
        params![std::process::id(), now, Json(endpoints), Json(routes)],
    )?;
    locks.take_blocking(Duty::Run(id))
}

pub(crate) fn live(db: &Connection, locks: &Locks) -> Result<Vec<RunRow>> {
    let rows = db.all("SELECT * FROM runs ORDER BY id", [], |row| {
        let run = RunRow {
            process_id: row.get("process_id")?,
            started_at: row.get("started_at")?,
            endpoints: json(row, "endpoints")?,
            routes: json(row, "routes")?,
        };
        Ok((row.get("id")?, run))
    })?;
    let mut live = Vec::new();
    for (id, run) in rows {
        live.extend(locks.is_taken(Duty::Run(id))?.then_some(run));
    }
    Ok(live)
}
