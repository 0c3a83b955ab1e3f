//! A replay is the forwards that were queued under its id.

use rusqlite::{Connection, params};

use super::{
    Queries, Tx,
    queue::{self, Cause},
    routes::{self, SealedParts},
};
use crate::{
    EventKey, ForwardId, ForwardState, ReplayId, Result, RouteId, RouteSettings, Skip, Timestamp,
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

/// The route that stands for a target, ready to send. An earlier one is used again, so that a
/// replay which gets through settles the dead letter of one that did not.
pub(crate) fn route_to(
    tx: &Tx,
    settings: &RouteSettings,
    fingerprint: Option<u32>,
) -> Result<RouteId> {
    let mut earlier = routes::all(tx)?;
    earlier.retain(|route| route.for_replays && route.settings.target == settings.target);
    let mut reusable = None;
    for route in earlier {
        let is_same = route.settings == *settings && route.sealed.fingerprint == fingerprint;
        if is_same || (reusable.is_none() && queue::depth(tx, route.id)?.0 == 0) {
            reusable = Some(route.id);
        }
    }
    let id = routes::put(
        tx,
        reusable,
        false,
        settings,
        &SealedParts { fingerprint, ..Default::default() },
    )?;
    tx.run(
        "UPDATE routes SET for_replays = 1, paused = 0, dead_streak = '[]', problem = NULL,
             warning = NULL WHERE id = ?",
        [id],
    )?;
    Ok(id)
}

pub(crate) fn count(db: &Connection, replay: ReplayId, state: ForwardState) -> Result<u64> {
    let sql = "SELECT count(*) FROM forwards INDEXED BY forwards_of_replay WHERE replay_id = ? AND state = ?";
    db.value(sql, params![replay, state])
}

/// Those on which it still has something queued.
pub(crate) fn busy_routes(db: &Connection, replay: ReplayId) -> Result<Vec<RouteId>> {
    let sql = "SELECT DISTINCT route_id FROM forwards INDEXED BY forwards_of_replay
               WHERE replay_id = ? AND state = 'queued'";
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

pub(crate) fn cancel(tx: &Tx, replay: ReplayId, now: Timestamp) -> Result<u64> {
    queue::skip_where(tx, "replay_id = ? AND state = 'queued'", replay, Skip::Cancelled, now)
}
