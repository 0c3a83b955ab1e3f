use rusqlite::{Connection, Row, params};

use crate::{
    domain::{
        Attempt, AttemptId, Error, EventKey, Exchange, Forward, ForwardId, ForwardState,
        HandlerFigures, Outcome, RECORDED_REPLY_BYTES, Result, RouteId, Signer, body::reply_text,
        millis,
    },
    store::db::{Queries, Topic, Tx, json, packing},
};

/// The headers of an attempt's request and reply, as a pair. It needs `forwards f` of its event.
pub(super) fn headers(attempt: &str) -> String {
    format!(
        "iif({attempt}.packed_headers IS NULL,
             concat('[', {attempt}.request_headers, ',', {attempt}.response_headers, ']'),
             unpack_headers({attempt}.packed_headers,
                            (SELECT headers FROM contents WHERE event_key = f.event_key)))"
    )
}

/// Selects what [`attempt`] reads, and then `more`. It goes on after the tables `a` and `f`.
fn select(more: &str, rest: &str) -> String {
    format!(
        "SELECT a.id, a.method, a.request_url, a.url, a.started_at, a.duration_ms, a.outcome, a.status,
                a.error, {}, a.response_body, a.response_truncated, {more}
         FROM attempts a CROSS JOIN forwards f ON f.id = a.forward_id {rest}",
        headers("a"),
    )
}

/// Does nothing if the event was deleted while the request was in flight.
pub(crate) fn insert(
    tx: &Tx,
    route: RouteId,
    forward: ForwardId,
    exchange: &Exchange,
    outcome: Outcome,
    gave_up: bool,
) -> Result<()> {
    tx.touch(Topic::Forwards);
    let (fault, error) = exchange.fault.as_ref().map(|(kind, words)| (kind, words)).unzip();
    let headers = serde_json::to_vec(&(&exchange.request_headers, &exchange.response_headers))
        .map_err(Error::internal)?;
    let sql = "SELECT headers FROM forwards JOIN contents USING (event_key) WHERE id = ?";
    let pack = |row: &Row| Ok(packing::pack(&headers, row.get_ref(0)?.as_bytes()?));
    let Some(headers) = tx.first(sql, [forward], pack)? else { return Ok(()) };
    tx.run(
        "INSERT INTO attempts (forward_id, url, started_at, duration_ms, outcome, gave_up, status,
             fault, error, request_headers, response_headers, packed_headers, response_truncated,
             response_body, route_id, signer, method, request_url)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', ?, ?, ?, ?, ?, ?, ?)",
        params![
            forward,
            exchange.url,
            exchange.started_at,
            millis(exchange.ended_at.since(exchange.started_at)),
            outcome,
            gave_up,
            exchange.status,
            fault,
            error,
            headers,
            exchange.response_truncated,
            exchange.response_body,
            route,
            exchange.signer,
            Some(&exchange.method).filter(|method| *method != "POST"),
            Some(&exchange.request_url).filter(|url| **url != exchange.url),
        ],
    )?;
    Ok(())
}

/// An event's forwards with their attempts, oldest first.
pub(crate) fn history(db: &Connection, event: EventKey) -> Result<Vec<Forward>> {
    let mut forwards = db.all(
        "SELECT f.id, f.route_id, r.target, f.state, f.skip, f.latest, f.queued_at, f.retry_at,
                f.sent_as
         FROM forwards f JOIN routes r ON r.id = f.route_id WHERE f.event_key = ? ORDER BY f.id",
        [event],
        |row| {
            Ok(Forward {
                id: row.get(0)?,
                route_id: row.get(1)?,
                target: row.get(2)?,
                state: row.get(3)?,
                skip: row.get(4)?,
                latest: row.get(5)?,
                queued_at: row.get(6)?,
                retry_at: row.get(7)?,
                sent_as: row.get(8)?,
                advice: None,
                not_signed: None,
                change: None,
                attempts: Vec::new(),
            })
        },
    )?;
    for forward in &mut forwards {
        let sql = select("NULL", "WHERE a.forward_id = ? ORDER BY a.id");
        forward.attempts = db.all(&sql, [forward.id], attempt)?;
        if let Some(last) =
            forward.attempts.last().filter(|_| forward.state != ForwardState::Queued)
        {
            forward.target.clone_from(&last.url);
        }
    }
    Ok(forwards)
}

/// Whose secret Creel signed it with, if it did.
pub(crate) fn signer(db: &Connection, id: AttemptId) -> Result<Option<Signer>> {
    db.value("SELECT signer FROM attempts WHERE id = ?", [id])
}

pub(crate) struct Recorded {
    pub(crate) attempt: Attempt,
    pub(crate) route: RouteId,
    pub(crate) event: EventKey,
    pub(crate) gave_up: bool,
}

/// Oldest first.
pub(crate) fn after(db: &Connection, id: AttemptId, limit: u32) -> Result<Vec<Recorded>> {
    db.all(
        &select("a.route_id, f.event_key, a.gave_up", "WHERE a.id > ? ORDER BY a.id LIMIT ?"),
        params![id, limit],
        |row| {
            Ok(Recorded {
                attempt: attempt(row)?,
                route: row.get(12)?,
                event: row.get(13)?,
                gave_up: row.get(14)?,
            })
        },
    )
}

pub(crate) fn get(db: &Connection, id: AttemptId) -> Result<Option<Attempt>> {
    db.first(&select("NULL", "WHERE a.id = ?"), [id], attempt)
}

/// A route's latest attempt, and the current state of its forward.
pub(crate) struct Latest {
    pub(crate) attempt: Attempt,
    pub(crate) event: EventKey,
    pub(crate) event_type: Option<String>,
    pub(crate) is_queued: bool,
    pub(crate) is_dead_letter: bool,
    pub(crate) failures: u32,
}

/// Ignores the attempts that Creel itself cancelled.
pub(crate) fn latest(db: &Connection, route: RouteId) -> Result<Option<Latest>> {
    db.first(
        &select(
            "f.event_key, f.failures, f.state = 'queued' AS is_queued,
             f.state = 'dead' AND f.latest AS is_dead_letter,
             (SELECT type FROM events WHERE key = f.event_key) AS event_type",
            "WHERE a.id = (SELECT id FROM attempts INDEXED BY attempts_of_route
                           WHERE route_id = ? AND fault IS NOT 'interrupted' ORDER BY id DESC)",
        ),
        [route],
        |row| {
            Ok(Latest {
                attempt: attempt(row)?,
                event: row.get("event_key")?,
                event_type: row.get("event_type")?,
                is_queued: row.get("is_queued")?,
                is_dead_letter: row.get("is_dead_letter")?,
                failures: row.get("failures")?,
            })
        },
    )
}

/// Counts the attempts that went to `target`. Ignores those that found the handler starting, and
/// those that Creel itself cancelled.
pub(crate) fn figures(
    db: &Connection,
    route: RouteId,
    target: &str,
) -> Result<Option<HandlerFigures>> {
    let latest: Vec<(Outcome, Option<u64>)> = db.all(
        "SELECT outcome, iif(status IS NULL, NULL, duration_ms) FROM (
             SELECT outcome, status, duration_ms, url FROM attempts
             WHERE route_id = ? AND outcome <> 'starting' AND fault IS NOT 'interrupted'
             ORDER BY id DESC LIMIT 200)
         WHERE url = ?",
        params![route, target],
        |row| Ok((row.get(0)?, row.get(1)?)),
    )?;
    let mut times: Vec<u64> = latest.iter().filter_map(|&(_, time)| time).collect();
    times.sort_unstable();
    let percentile =
        |share: usize| times.get((times.len() * share).div_ceil(100).checked_sub(1)?).copied();
    Ok((!latest.is_empty()).then(|| HandlerFigures {
        attempts: latest.len() as u32,
        succeeded: latest.iter().filter(|(outcome, _)| *outcome == Outcome::Ok).count() as u32,
        median_ms: percentile(50),
        p95_ms: percentile(95),
    }))
}

pub(crate) fn newest(db: &Connection) -> Result<AttemptId> {
    db.value("SELECT coalesce(max(id), 0) FROM attempts", [])
}

fn attempt(row: &Row) -> rusqlite::Result<Attempt> {
    let (url, (request_headers, response_headers)): (String, _) = (row.get(3)?, json(row, 9)?);
    let (response_body, is_partial) =
        reply_text(row.get_ref(10)?.as_blob()?, &response_headers, RECORDED_REPLY_BYTES);
    Ok(Attempt {
        id: row.get(0)?,
        method: row.get::<_, Option<_>>(1)?.unwrap_or_else(|| "POST".into()),
        request_url: row.get::<_, Option<_>>(2)?.unwrap_or_else(|| url.clone()),
        url,
        started_at: row.get(4)?,
        duration_ms: row.get(5)?,
        outcome: row.get(6)?,
        request_headers,
        status: row.get(7)?,
        error: row.get(8)?,
        response_headers,
        response_body,
        response_truncated: is_partial || row.get(11)?,
    })
}
