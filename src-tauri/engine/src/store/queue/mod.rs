//! The routes and their queues. This file has the forwards, as they join a queue and leave it.

pub(crate) mod answers;
pub(crate) mod attempts;
pub(crate) mod dead_letters;
pub(crate) mod jobs;
pub(crate) mod live;
pub(crate) mod replays;
pub(crate) mod routes;
mod webhook;

use std::collections::BTreeMap;

use rusqlite::{Connection, Row, params};
pub(crate) use webhook::{Basis, Webhook, webhook};

use crate::{
    domain::{EndpointId, EventKey, ForwardId, Places, Result, RouteId, Skip, Timestamp, Waiting},
    store::{
        db::{Json, Queries, Slice, Topic, Tx},
        deliveries,
        events::{self, HOME, requests},
    },
};

/// The queued forwards and the dead letters. Each is written exactly as in its partial index.
const UNFINISHED: [&str; 2] = ["state = 'queued'", "state = 'dead' AND latest"];

/// Why an event joins a queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// It was stored a moment ago, so it has no other forward on the route.
    Arrival,
    /// A corrected secret let it through. It takes its reserved place, if there is one.
    Verdict(Option<Places>),
    /// The user picked this event, so the route's age limit does not apply.
    Request,
}

/// A forward with everything that is needed to send it.
pub(crate) struct Queued {
    pub(crate) id: ForwardId,
    pub(crate) event: EventKey,
    pub(crate) happened_at: Timestamp,
    pub(crate) requested: bool,
    pub(crate) failures: u32,
    pub(crate) first_tried_at: Option<Timestamp>,
    pub(crate) retry_at: Option<Timestamp>,
    pub(crate) webhook: Webhook,
}

/// A length of a queue, which is reached at either of these.
#[derive(Clone, Copy, Default)]
pub(crate) struct Amount {
    pub(crate) forwards: usize,
    /// Of their bodies.
    pub(crate) bytes: usize,
}

/// Where a forward goes after its turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    Done,
    Again { at: Timestamp, failures: u32, first_tried_at: Timestamp },
    Dead,
    TooOld,
}

pub(crate) fn push(
    tx: &Tx,
    route: RouteId,
    event: EventKey,
    cause: Cause,
    now: Timestamp,
) -> Result<ForwardId> {
    if cause != Cause::Arrival {
        // This also resolves the dead letters of earlier replays to the same target, whatever their
        // secret was.
        tx.run(
            "UPDATE forwards SET latest = 0 WHERE event_key = ?1 AND latest AND route_id IN (
                 SELECT id FROM routes WHERE id = ?2 OR removed
                     OR (for_replays AND target = (SELECT target FROM routes WHERE id = ?2)))",
            params![event, route],
        )?;
    }
    let tail = next_position(tx)?;
    let position = match cause {
        Cause::Verdict(Some(places)) => places.of(event).unwrap_or(tail),
        _ => tail,
    };
    routes::count_queued(tx, route, 1)?;
    insert(tx, (route, event), cause == Cause::Request, position, now)
}

/// As [`push`] with [`Cause::Arrival`] for each of `arrivals`, in their order.
pub(crate) fn push_arrivals(
    tx: &Tx,
    arrivals: &[(RouteId, EventKey)],
    now: Timestamp,
) -> Result<()> {
    if arrivals.is_empty() {
        return Ok(());
    }
    let (first, mut counts) = (take_positions(tx, arrivals.len() as i64)?, BTreeMap::new());
    for (&(route, event), position) in arrivals.iter().zip(first..) {
        insert(tx, (route, event), false, position, now)?;
        *counts.entry(route).or_default() += 1;
    }
    counts.into_iter().try_for_each(|(route, count)| routes::count_queued(tx, route, count))
}

fn insert(
    tx: &Tx,
    (route, event): (RouteId, EventKey),
    is_requested: bool,
    position: i64,
    now: Timestamp,
) -> Result<ForwardId> {
    tx.run(
        "INSERT INTO forwards (route_id, event_key, state, requested, position, queued_at)
         VALUES (?, ?, 'queued', ?, ?, ?)",
        params![route, event, is_requested, position, now],
    )?;
    Ok(ForwardId(tx.last_insert_rowid()))
}

/// Takes a place at the tail for every event that is stored now.
pub(crate) fn reserve_places(tx: &Tx) -> Result<Places> {
    let last_key = events::newest(tx)?;
    tx.run("UPDATE counters SET queue_position = queue_position + ?", [last_key])?;
    Ok(Places { last_key, last_position: last_position(tx)? })
}

/// No queued forward has a later position.
pub(crate) fn last_position(db: &Connection) -> Result<i64> {
    db.value("SELECT queue_position FROM counters", [])
}

/// Takes the place at the tail.
pub(crate) fn next_position(tx: &Tx) -> Result<i64> {
    take_positions(tx, 1)
}

/// Takes `count` places at the tail, and returns the first.
fn take_positions(tx: &Tx, count: i64) -> Result<i64> {
    tx.touch(Topic::Queue);
    tx.touch(Topic::Forwards);
    tx.run("UPDATE counters SET queue_position = queue_position + ?", [count])?;
    Ok(last_position(tx)? - count + 1)
}

/// Returns the start of a route's queue, without those in `except`. That is the `wanted` amount,
/// but `at_least` so many forwards if the queue has them. It stops before a forward that an
/// unfinished job still has to process.
pub(crate) fn head(
    db: &Connection,
    route: RouteId,
    except: &[ForwardId],
    at_least: usize,
    wanted: Amount,
) -> Result<Vec<Queued>> {
    // Holding an event takes it out of every queue. `hold IS NULL` is the second line of defence.
    let mut statement = db.prepare_cached(&format!(
        "SELECT f.id, e.happened_at, f.requested, f.failures, f.first_tried_at, f.retry_at,
                f.sent_as, f.position, f.replay_id, e.endpoint_id, e.source, e.key, {}
         FROM forwards f JOIN events e ON e.key = f.event_key JOIN contents c USING (event_key) {}
         WHERE f.route_id = ? AND f.state = 'queued' AND NOT f.live AND e.hold IS NULL
             AND f.id NOT IN (SELECT value FROM json_each(?))
         ORDER BY f.position",
        Webhook::columns(),
        requests::JOIN,
    ))?;
    let (mut rows, jobs) = (statement.query(params![route, ids(except)])?, jobs::all(db)?);
    let (mut head, mut bytes) = (Vec::new(), 0);
    while head.len() < at_least || (head.len() < wanted.forwards && bytes < wanted.bytes) {
        let Some(row) = rows.next()? else { break };
        let waiting = Waiting {
            route,
            position: row.get(7)?,
            replay: row.get(8)?,
            endpoint: row.get(9)?,
            source: row.get(10)?,
        };
        if jobs.iter().any(|(_, job)| job.blocks(&waiting)) {
            break;
        }
        let webhook = Webhook::from_row(row)?.under(row.get(6)?);
        bytes += webhook.body.len();
        head.push(Queued {
            id: row.get(0)?,
            event: row.get(11)?,
            happened_at: row.get(1)?,
            requested: row.get(2)?,
            failures: row.get(3)?,
            first_tried_at: row.get(4)?,
            retry_at: row.get(5)?,
            webhook,
        });
    }
    Ok(head)
}

/// Returns whether the step was taken. A forward that was cleared while in flight stays skipped,
/// unless the handler accepted it.
pub(crate) fn advance(tx: &Tx, id: ForwardId, step: Step, now: Timestamp) -> Result<bool> {
    tx.touch(Topic::Forwards);
    // With OR FAIL, SQLite keeps no copy of each page to undo this one statement. After an error
    // the whole write is undone anyway.
    let finish = |state: &str, skip: Option<Skip>| {
        let sql =
            "UPDATE OR FAIL forwards SET state = ?, skip = ?, retry_at = NULL, finished_at = ?
                   WHERE id = ? AND state = 'queued'";
        tx.run(sql, params![state, skip, now, id])
    };
    let changed = match step {
        Step::Done => {
            deliveries::handled(tx, id)?;
            match finish("ok", None)? {
                0 => accept_withdrawn(tx, id, now)?,
                changed => changed,
            }
        }
        Step::Dead => finish("dead", None)?,
        Step::TooOld => finish("skipped", Some(Skip::TooOld))?,
        Step::Again { at, failures, first_tried_at } => tx.run(
            "UPDATE forwards SET retry_at = ?, failures = ?, first_tried_at = ?
             WHERE id = ? AND state = 'queued'",
            params![at, failures, first_tried_at, id],
        )?,
    };
    Ok(changed > 0)
}

/// If the handler accepted a forward while it was being skipped, it becomes the event's latest
/// forward again.
fn accept_withdrawn(tx: &Tx, id: ForwardId, now: Timestamp) -> Result<u64> {
    tx.run(
        "UPDATE forwards INDEXED BY forwards_of_event SET latest = (id = ?1) WHERE (event_key, route_id)
             = (SELECT event_key, route_id FROM forwards f WHERE id = ?1
             AND (skip = 'cancelled' OR (state = 'skipped' AND id = (
                 SELECT max(id) FROM forwards later INDEXED BY forwards_of_event
                 WHERE (later.event_key, later.route_id) = (f.event_key, f.route_id)))))",
        [id],
    )?;
    let sql = "UPDATE forwards SET state = 'ok', skip = NULL, retry_at = NULL, finished_at = ? WHERE id = ?";
    tx.run(sql, params![now, id])
}

/// Returns the length of the queue, its first event, and since when that has waited.
pub(crate) fn depth(
    db: &Connection,
    route: RouteId,
) -> Result<(u32, Option<(EventKey, Timestamp)>)> {
    let count = db.value("SELECT queued_count FROM routes WHERE id = ?", [route])?;
    let first = db.first(
        "SELECT event_key, queued_at FROM forwards WHERE route_id = ? AND state = 'queued'
         ORDER BY position LIMIT 1",
        [route],
        |row| Ok((row.get(0)?, row.get(1)?)),
    )?;
    Ok((count, first))
}

/// Skips the route's forwards up to the position `through`, and returns them.
pub(crate) fn clear(
    tx: &Tx,
    slice: &Slice,
    route: RouteId,
    through: i64,
    now: Timestamp,
) -> Result<Vec<ForwardId>> {
    routes::note_withdrawal(tx, route)?;
    let sql = "SELECT id FROM forwards WHERE route_id = ? AND state = 'queued' AND position <= ?
               AND NOT live ORDER BY position LIMIT ?";
    let queued = tx.all(sql, params![route, through, Slice::LIMIT], |row: &Row| row.get(0))?;
    slice.take(queued).map(|id| skip(tx, id, Skip::Cleared, now).map(|()| id)).collect()
}

/// The event's first forward in the route's queue.
pub(crate) fn find(db: &Connection, route: RouteId, event: EventKey) -> Result<Option<ForwardId>> {
    let sql = "SELECT id FROM forwards INDEXED BY forwards_of_event
               WHERE event_key = ? AND route_id = ? AND state = 'queued' ORDER BY position";
    db.first(sql, params![event, route], |row| row.get(0))
}

/// Skips one forward at the user's request.
pub(crate) fn pass(tx: &Tx, route: RouteId, id: ForwardId, now: Timestamp) -> Result<()> {
    routes::note_withdrawal(tx, route)?;
    skip(tx, id, Skip::Passed, now)
}

/// Those of `forwards` that are skipped.
pub(crate) fn skipped_among(db: &Connection, forwards: &[ForwardId]) -> Result<Vec<ForwardId>> {
    let sql = "SELECT id FROM forwards WHERE id IN (SELECT value FROM json_each(?)) AND state = 'skipped'";
    db.all(sql, [ids(forwards)], |row| row.get(0))
}

/// A parameter for `json_each`.
fn ids(forwards: &[ForwardId]) -> Json<Vec<i64>> {
    Json(forwards.iter().map(|id| id.0).collect())
}

/// Resets the attempts of the forwards at the head of the queue, which are the only ones that can
/// have failed.
pub(crate) fn forget_failures(tx: &Tx, route: RouteId) -> Result<()> {
    tx.touch(Topic::Forwards);
    tx.run(
        "UPDATE forwards SET failures = 0, first_tried_at = NULL, retry_at = NULL
         WHERE retry_at IS NOT NULL AND id IN (
             SELECT id FROM forwards WHERE route_id = ? AND state = 'queued' ORDER BY position LIMIT 1000)",
        [route],
    )?;
    Ok(())
}

pub(crate) fn is_passed(db: &Connection, id: ForwardId) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM forwards WHERE id = ? AND skip = 'passed')", [id])
}

/// Whether the forward's place is before all that is queued on its route.
pub(crate) fn is_ahead_of_queue(db: &Connection, id: ForwardId) -> Result<bool> {
    let sql = "SELECT NOT EXISTS (SELECT 1 FROM forwards q WHERE q.route_id = f.route_id
                   AND q.state = 'queued' AND q.position < f.position) FROM forwards f WHERE id = ?";
    db.value(sql, [id])
}

pub(crate) fn is_waiting(db: &Connection, id: ForwardId) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM forwards WHERE id = ? AND state = 'queued')", [id])
}

pub(crate) fn discard(tx: &Tx, id: ForwardId, now: Timestamp) -> Result<u64> {
    let count = skip_where(tx, "id = ? AND state = 'dead' AND latest", id, Skip::Discarded, now)?
        .len() as u64;
    // Otherwise it would be listed again at once, as a failed delivery.
    tx.run(
        "UPDATE deliveries SET discarded = 1 WHERE ? AND status = 'failed'
             AND event_key = (SELECT event_key FROM forwards WHERE id = ?)",
        params![count, id],
    )?;
    Ok(count)
}

/// Skips the queued forwards and the dead letters of removed routes.
pub(crate) fn empty_removed_routes(tx: &Tx, slice: &Slice, now: Timestamp) -> Result<()> {
    for unfinished in UNFINISHED {
        let sql = format!(
            "SELECT id FROM forwards
             WHERE route_id IN (SELECT id FROM routes WHERE removed) AND {unfinished} LIMIT ?"
        );
        for id in slice.take(tx.all(&sql, [Slice::LIMIT], |row: &Row| row.get(0))?) {
            skip(tx, id, Skip::RouteRemoved, now)?;
        }
    }
    Ok(())
}

pub(crate) fn count_on_removed_routes(db: &Connection) -> Result<u64> {
    db.value("SELECT coalesce(sum(queued_count + dead_count), 0) FROM routes WHERE removed", [])
}

/// Takes an event that is now held out of every queue, and out of the dead letters.
pub(crate) fn withdraw(tx: &Tx, event: EventKey, now: Timestamp) -> Result<()> {
    let unfinished = "event_key = ? AND (state = 'queued' OR (state = 'dead' AND latest))";
    skip_where(tx, unfinished, event, Skip::Held, now).map(drop)
}

pub(crate) fn skip(tx: &Tx, id: ForwardId, why: Skip, now: Timestamp) -> Result<()> {
    skip_where(tx, "id = ?", id, why, now).map(drop)
}

fn skip_where(
    tx: &Tx,
    condition: &'static str,
    value: impl rusqlite::ToSql,
    why: Skip,
    now: Timestamp,
) -> Result<Vec<ForwardId>> {
    tx.touch(Topic::Settings);
    tx.touch(Topic::Forwards);
    // When a replay to another target is given up, it no longer decides the state of an event that
    // has a route.
    let sql = format!(
        "UPDATE forwards AS f SET state = 'skipped', skip = ?, retry_at = NULL, finished_at = ?,
             latest = latest AND NOT ((SELECT for_replays FROM routes r WHERE r.id = f.route_id)
                 AND EXISTS (SELECT 1 FROM forwards other INDEXED BY forwards_of_event
                     WHERE other.event_key = f.event_key AND other.latest AND other.route_id <> f.route_id))
         WHERE {condition} RETURNING id"
    );
    tx.all(&sql, params![why, now, value], |row| row.get(0))
}

pub(crate) fn has_queued(db: &Connection, route: RouteId, event: EventKey) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM forwards INDEXED BY forwards_of_event
                              WHERE event_key = ? AND route_id = ? AND state = 'queued')";
    db.value(sql, params![event, route])
}

/// Whether the route has a forward of the event that was not withdrawn.
pub(crate) fn has_had(db: &Connection, route: RouteId, event: EventKey) -> Result<bool> {
    db.value(
        "SELECT EXISTS (SELECT 1 FROM forwards
                        WHERE event_key = ? AND route_id = ? AND latest AND skip IS NOT 'held')",
        params![event, route],
    )
}

/// A route's queued forwards and dead letters in their order, each with its event's endpoint.
pub(crate) fn unfinished(
    db: &Connection,
    route: RouteId,
) -> Result<Vec<(ForwardId, Option<EndpointId>)>> {
    let mut found = Vec::new();
    for unfinished in UNFINISHED {
        let sql = format!(
            "SELECT id, (SELECT {HOME} FROM events e WHERE key = event_key) FROM forwards
             WHERE route_id = ? AND {unfinished} ORDER BY position"
        );
        found.extend(db.all(&sql, [route], |row: &Row| <(_, _)>::try_from(row))?);
    }
    Ok(found)
}

/// Gives a forward to another route, where it keeps its position.
pub(crate) fn hand_over(tx: &Tx, id: ForwardId, from: RouteId, to: RouteId) -> Result<u64> {
    tx.touch(Topic::Settings);
    tx.touch(Topic::Forwards);
    tx.run("UPDATE forwards SET route_id = ? WHERE id = ? AND route_id = ?", params![to, id, from])
}

pub(crate) fn newest_forward(db: &Connection) -> Result<ForwardId> {
    db.value("SELECT coalesce(max(id), 0) FROM forwards", [])
}

/// The routes of the forwards that were made after `forward`.
pub(crate) fn routes_after(db: &Connection, forward: ForwardId) -> Result<Vec<RouteId>> {
    let sql = "SELECT DISTINCT route_id FROM forwards NOT INDEXED WHERE id > ?";
    db.all(sql, [forward], |row| row.get(0))
}
