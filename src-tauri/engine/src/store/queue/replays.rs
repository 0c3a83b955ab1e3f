//! A replay is the forwards that were queued under its id.

use std::collections::BTreeSet;

use rusqlite::{Connection, params};

use super::{Cause, routes};
use crate::{
    domain::{EventKey, ForwardId, ForwardState, ReplayId, Result, RouteId, Skip, Timestamp},
    store::{
        db::{Queries, Slice, Tx},
        queue,
    },
};

pub(crate) fn begin(tx: &Tx) -> Result<ReplayId> {
    tx.value("INSERT INTO replays DEFAULT VALUES RETURNING id", [])
}

pub(crate) fn push(
    tx: &Tx,
    replay: ReplayId,
    (route, event): (RouteId, EventKey),
    sent_as: Option<&str>,
    now: Timestamp,
) -> Result<()> {
    let forward = queue::push(tx, route, event, Cause::Request, now)?;
    let sql = "UPDATE forwards SET replay_id = ?, sent_as = ? WHERE id = ?";
    tx.run(sql, params![replay, sent_as, forward]).map(drop)
}

/// Marks the route as one for replays, and makes it ready to send.
pub(crate) fn prepare_route(tx: &Tx, id: RouteId) -> Result<()> {
    let sql = "UPDATE routes SET for_replays = 1, paused = 0, dead_streak = '[]', problem = NULL,
                   warning = NULL WHERE id = ?";
    tx.run(sql, [id]).map(drop)
}

pub(crate) fn count(db: &Connection, replay: ReplayId, state: ForwardState) -> Result<u64> {
    let sql = "SELECT count(*) FROM forwards INDEXED BY forwards_of_replay WHERE replay_id = ? AND state = ?";
    db.value(sql, params![replay, state])
}

pub(crate) fn has_forward(db: &Connection, replay: ReplayId, id: ForwardId) -> Result<bool> {
    db.value(
        "SELECT EXISTS (SELECT 1 FROM forwards WHERE id = ? AND replay_id = ?)",
        params![id, replay],
    )
}

pub(crate) fn has_skipped_on(db: &Connection, replay: ReplayId, route: RouteId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM forwards INDEXED BY forwards_of_replay
               WHERE replay_id = ? AND state = 'skipped' AND route_id = ?)";
    db.value(sql, params![replay, route])
}

/// Returns the routes on which the replay still has something queued.
pub(crate) fn busy_routes(db: &Connection, replay: ReplayId) -> Result<Vec<RouteId>> {
    let sql = "SELECT DISTINCT route_id FROM forwards INDEXED BY forwards_of_replay
               WHERE replay_id = ? AND state = 'queued'
                   AND route_id NOT IN (SELECT id FROM routes WHERE removed)";
    db.all(sql, [replay], |row| row.get(0))
}

/// Oldest first.
pub(crate) fn forwards(
    db: &Connection,
    replay: ReplayId,
    after: ForwardId,
    limit: u32,
) -> Result<Vec<(ForwardId, EventKey)>> {
    let sql =
        "SELECT id, event_key FROM forwards WHERE replay_id = ? AND id > ? ORDER BY id LIMIT ?";
    db.all(sql, params![replay, after, limit], |row| row.try_into())
}

/// Whether a replay waits on the route. On a replay's own route, a retry counts as one.
pub(crate) fn has_work(db: &Connection, route: RouteId) -> Result<bool> {
    let sql = "SELECT 1 FROM forwards INDEXED BY forwards_in_queue WHERE route_id = ?1 AND state = 'queued'
                   AND (replay_id IS NOT NULL OR (SELECT for_replays FROM routes WHERE id = ?1))
               ORDER BY position DESC";
    Ok(db.first(sql, [route], |_: &rusqlite::Row| Ok(()))?.is_some())
}

/// Returns the forwards that it skipped. Each event gets its earlier state back, so a dead letter
/// that was not sent is still a dead letter.
pub(crate) fn cancel(
    tx: &Tx,
    slice: &Slice,
    replay: ReplayId,
    now: Timestamp,
) -> Result<Vec<ForwardId>> {
    let sql = "SELECT id, event_key, route_id, latest FROM forwards INDEXED BY forwards_of_replay
               WHERE replay_id = ? AND state = 'queued' ORDER BY id LIMIT ?";
    let queued: Vec<(ForwardId, EventKey, RouteId, bool)> =
        tx.all(sql, params![replay, Slice::LIMIT], |row| row.try_into())?;
    let (mut skipped, mut affected) = (Vec::new(), BTreeSet::new());
    for (id, event, route, was_latest) in slice.take(queued) {
        tx.run("UPDATE forwards SET latest = 0 WHERE id = ?", [id])?;
        queue::skip(tx, id, Skip::Cancelled, now)?;
        if was_latest {
            tx.run(
                "UPDATE forwards SET latest = 1 WHERE id = (
                     SELECT max(f.id) FROM forwards f JOIN routes r ON r.id = f.route_id
                     WHERE f.event_key = ?1 AND f.skip IS NOT 'cancelled' AND (r.id = ?2
                         OR (r.for_replays AND r.target = (SELECT target FROM routes WHERE id = ?2))))",
                params![event, route],
            )?;
        }
        skipped.push(id);
        affected.insert(route);
    }
    affected.into_iter().try_for_each(|route| routes::note_withdrawal(tx, route))?;
    Ok(skipped)
}
