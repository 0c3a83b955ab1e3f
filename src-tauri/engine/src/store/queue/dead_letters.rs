use std::collections::BTreeSet;

use rusqlite::{Connection, Row, params};

use super::attempts;
use crate::{
    domain::{
        DeadLetter, EndpointId, EventKey, Fault, ForwardId, Headers, Result, RouteId, Timestamp,
        body::reply_text, excerpt, masked_url,
    },
    store::{
        db::{Json, Queries, Topic, Tx, json},
        events,
    },
};

/// Newest first.
pub(crate) fn all(db: &Connection) -> Result<Vec<DeadLetter>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT f.id, f.route_id, a.url AS target, f.event_key, f.finished_at, a.status, a.fault, a.error,
                {} AS headers, substr(a.response_body, 1, 2048) AS body
         FROM forwards f INDEXED BY forwards_dead
         JOIN attempts a ON a.id = (SELECT max(id) FROM attempts WHERE forward_id = f.id)
         WHERE f.state = 'dead' AND f.latest ORDER BY f.finished_at DESC, f.id DESC",
        attempts::headers("a"),
    ))?;
    let rows = statement.query_and_then([], |row| {
        let (reason, last_answer) = reason_and_answer(row)?;
        Ok(DeadLetter {
            forward_id: row.get("id")?,
            route_id: row.get("route_id")?,
            target: row.get("target")?,
            event: events::get(db, row.get::<_, EventKey>("event_key")?)?,
            dead_since: row.get("finished_at")?,
            reason,
            last_answer: Some(excerpt(&last_answer)).filter(|line| !line.is_empty()),
        })
    })?;
    rows.collect()
}

fn reason_and_answer(row: &Row) -> rusqlite::Result<(String, String)> {
    let (_, headers): (Headers, Headers) = json(row, "headers")?;
    let body: Option<Vec<u8>> = row.get("body")?;
    Ok(match (row.get::<_, Option<u16>>("status")?, headers.get("location")) {
        (Some(300..400), Some(to)) => {
            ("Handler redirected".into(), format!("Location: {}", masked_url(to)))
        }
        (Some(status @ (..200 | 300..)), _) => (
            format!("Handler answered {status}"),
            reply_text(&body.unwrap_or_default(), &headers, 2048).0,
        ),
        _ => (row.get::<_, Fault>("fault")?.reason().into(), row.get("error")?),
    })
}

pub(crate) fn count_on_route(db: &Connection, route: RouteId) -> Result<u32> {
    db.value("SELECT dead_count FROM routes WHERE id = ?", [route])
}

pub(crate) fn count_of_endpoint(db: &Connection, endpoint: EndpointId) -> Result<u32> {
    db.value(
        "SELECT count(*) FROM forwards f INDEXED BY forwards_dead
         CROSS JOIN events e ON e.key = f.event_key
         WHERE f.state = 'dead' AND f.latest AND e.endpoint_id = ?",
        [endpoint],
    )
}

/// Queues a dead letter again, at `position` or else at the position that it has. Returns its
/// route, if it was still a dead letter.
pub(crate) fn queue_again(
    tx: &Tx,
    id: ForwardId,
    position: Option<i64>,
    now: Timestamp,
) -> Result<Option<RouteId>> {
    tx.touch(Topic::Settings);
    tx.touch(Topic::Forwards);
    tx.first(
        "UPDATE forwards SET state = 'queued', requested = 1, position = coalesce(?, position),
             queued_at = ?, failures = 0, first_tried_at = NULL, finished_at = NULL
         WHERE id = ? AND state = 'dead' AND latest RETURNING route_id",
        params![position, now, id],
        |row| row.get(0),
    )
}

/// Those of `ids` that are still dead letters, with their events, in the order first queued.
pub(crate) fn among(db: &Connection, ids: &[ForwardId]) -> Result<Vec<(ForwardId, EventKey)>> {
    let sql = "SELECT id, event_key FROM forwards NOT INDEXED
               WHERE id IN (SELECT value FROM json_each(?)) AND state = 'dead' AND latest ORDER BY id";
    db.all(sql, [Json(ids.iter().map(|id| id.0).collect::<Vec<_>>())], |row| row.try_into())
}

/// Gives dead forwards the places before the head of their route's queue, for when they are retried.
/// One that a replay has superseded gets a place too, because cancelling the replay brings it back.
pub(crate) fn reserve_head(tx: &Tx, route: RouteId, ids: &[ForwardId]) -> Result<()> {
    let head: i64 = tx.value(
        "SELECT coalesce(min(position), 0) FROM forwards WHERE route_id = ? AND state = 'queued'",
        [route],
    )?;
    for (id, ahead) in BTreeSet::from_iter(ids).into_iter().rev().zip(1..) {
        let sql = "UPDATE forwards SET position = ? WHERE id = ? AND state = 'dead'";
        tx.run(sql, params![head - ahead, id])?;
    }
    Ok(())
}
