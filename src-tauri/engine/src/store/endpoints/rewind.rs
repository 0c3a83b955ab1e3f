//! Earlier checkpoints, and going back to one.

use std::time::Duration;

use rusqlite::{Connection, params};

use crate::{
    domain::{EndpointId, Error, Result, RewindPoint, RewindPointId, Timestamp, millis},
    store::{
        db::{Queries, Topic, Tx},
        endpoints,
    },
};

const MINUTE: Duration = Duration::from_mins(1);
const HOUR: Duration = Duration::from_hours(1);
const DAY: Duration = Duration::from_hours(24);

/// For each pair: of the points older than the first duration, one is kept for each period of the
/// second. That leaves about 200 for each endpoint.
const THINNING: [(Duration, Duration); 2] = [(HOUR, HOUR), (Duration::from_hours(48), DAY)];
const MAX_AGE: Duration = Duration::from_hours(90 * 24);

/// Keeps the checkpoint that a page with messages followed, at most one a minute.
pub(crate) fn keep_point(
    tx: &Tx,
    endpoint: EndpointId,
    checkpoint: &str,
    now: Timestamp,
) -> Result<()> {
    let added = tx.run(
        "INSERT INTO rewind_points (endpoint_id, at, checkpoint) SELECT ?1, ?2, ?3
         WHERE NOT EXISTS (SELECT 1 FROM rewind_points WHERE endpoint_id = ?1 AND at BETWEEN ?4 AND ?2)",
        params![endpoint, now, checkpoint, now - MINUTE],
    )?;
    if added == 0 {
        return Ok(());
    }
    tx.run(
        "DELETE FROM rewind_points WHERE endpoint_id = ? AND at < ?",
        params![endpoint, now - MAX_AGE],
    )?;
    for (age, step) in THINNING {
        tx.run(
            "DELETE FROM rewind_points WHERE endpoint_id = ?1 AND at < ?2 AND id NOT IN (
                 SELECT min(id) FROM rewind_points WHERE endpoint_id = ?1 GROUP BY at / ?3)",
            params![endpoint, now - age, millis(step)],
        )?;
    }
    Ok(())
}

/// Newest first.
pub(crate) fn points(db: &Connection, endpoint: EndpointId) -> Result<Vec<RewindPoint>> {
    let sql = "SELECT id, at FROM rewind_points WHERE endpoint_id = ? ORDER BY id DESC";
    db.all(sql, [endpoint], |row| Ok(RewindPoint { id: row.get(0)?, at: row.get(1)? }))
}

pub(crate) fn begin(tx: &Tx, endpoint: EndpointId, point: RewindPointId) -> Result<()> {
    let sql = "SELECT checkpoint FROM rewind_points WHERE id = ? AND endpoint_id = ?";
    let checkpoint: Option<String> = tx.first(sql, params![point, endpoint], |row| row.get(0))?;
    let checkpoint = checkpoint.ok_or_else(|| Error::gone("point"))?;
    endpoints::set_checkpoint(tx, endpoint, Some(&checkpoint))?;
    set_progress(tx, endpoint, Some(0))?;
    endpoints::update(tx, endpoint, &endpoints::Update::default())
}

/// `None` ends the rewind.
pub(crate) fn set_progress(tx: &Tx, endpoint: EndpointId, restored: Option<u64>) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE endpoints SET rewound = ? WHERE id = ?", params![restored, endpoint]).map(drop)
}

/// For a checkpoint that the provider has refused.
pub(crate) fn forget_point(tx: &Tx, endpoint: EndpointId, checkpoint: &str) -> Result<()> {
    let sql = "DELETE FROM rewind_points WHERE endpoint_id = ? AND checkpoint = ?";
    tx.run(sql, params![endpoint, checkpoint]).map(drop)
}

/// Ends a rewind, and deletes every point.
pub(crate) fn forget_all(tx: &Tx, endpoint: EndpointId) -> Result<()> {
    tx.run("DELETE FROM rewind_points WHERE endpoint_id = ?", [endpoint])?;
    set_progress(tx, endpoint, None)
}
