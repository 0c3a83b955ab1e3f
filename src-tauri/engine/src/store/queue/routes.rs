use rusqlite::{Connection, Row, params};

use crate::{
    domain::{
        EndpointId, Error, ForwardId, Problem, Result, RouteId, RouteRow, RouteSettings,
        SealedParts, Timestamp, Withdrawals,
    },
    store::{
        db::{Json, Named, Queries, Topic, Tx},
        endpoints,
    },
};

const SELECT: &str = "SELECT *, (SELECT json_group_array(endpoint_id) FROM route_endpoints
                                 WHERE route_id = routes.id) AS endpoints
                      FROM routes WHERE NOT removed";

pub(crate) fn all(db: &Connection) -> Result<Vec<RouteRow>> {
    db.all(&format!("{SELECT} ORDER BY id"), [], from_row)
}

pub(crate) fn get(db: &Connection, id: RouteId) -> Result<RouteRow> {
    db.first(&format!("{SELECT} AND id = ?"), [id], from_row)?.ok_or_else(|| Error::gone("route"))
}

/// Writes the route `id`, or a new one.
pub(crate) fn put(
    tx: &Tx,
    id: Option<RouteId>,
    saved: bool,
    settings: &RouteSettings,
    sealed: &SealedParts,
) -> Result<RouteId> {
    let id = tx.value(
        "INSERT INTO routes (id, saved, target, all_endpoints, event_types, skip_verify,
             allow_remote, timeout_ms, max_attempts, concurrency, max_age_ms, headers, secret,
             fingerprint, query, keep_path, signed_url, streams)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)
         ON CONFLICT (id) DO UPDATE SET (target, all_endpoints, event_types, skip_verify,
             allow_remote, timeout_ms, max_attempts, concurrency, max_age_ms, headers, secret,
             fingerprint, query, keep_path, signed_url, streams)
             = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18)
         RETURNING id",
        params![
            id,
            saved,
            settings.target,
            settings.endpoints.is_none(),
            Json(&settings.event_types),
            settings.skip_verify,
            settings.allow_remote,
            settings.timeout_ms,
            settings.max_attempts,
            settings.concurrency,
            settings.max_age_ms,
            sealed.headers,
            sealed.secret,
            sealed.fingerprint,
            settings.query,
            settings.keep_path,
            settings.signed_url,
            Json(&settings.streams),
        ],
    )?;
    tx.run("DELETE FROM route_endpoints WHERE route_id = ?", [id])?;
    for &endpoint in settings.endpoints.iter().flatten() {
        endpoints::get(tx, endpoint)?;
        tx.run("INSERT INTO route_endpoints VALUES (?, ?)", params![id, endpoint])?;
    }
    tx.touch(Topic::Settings);
    Ok(id)
}

pub(crate) fn set_query(tx: &Tx, id: RouteId, query: &str) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("UPDATE routes SET query = ? WHERE id = ?", params![query, id]).map(drop)
}

pub(crate) fn set_fingerprint(tx: &Tx, id: RouteId, fingerprint: u32) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("UPDATE routes SET fingerprint = ? WHERE id = ?", params![fingerprint, id]).map(drop)
}

pub(crate) fn set_passed_over(tx: &Tx, id: RouteId, count: Option<u64>) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE routes SET passed_over = ? WHERE id = ?", params![count, id]).map(drop)
}

pub(crate) fn set_too_old(tx: &Tx, id: RouteId, count: u64) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE routes SET too_old = ? WHERE id = ?", params![count, id]).map(drop)
}

/// Call this in each transaction in which the user removes forwards from the route's queue.
pub(crate) fn note_withdrawal(tx: &Tx, id: RouteId) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("UPDATE routes SET withdrawals = withdrawals + 1 WHERE id = ?", [id]).map(drop)
}

pub(crate) fn set_withdrawals_seen(tx: &Tx, id: RouteId, seen: &Withdrawals) -> Result<()> {
    tx.touch(Topic::Forwards);
    let sql = "UPDATE routes SET withdrawals_seen = ?, unanswered = ? WHERE id = ?";
    tx.run(sql, params![seen.seen, Json(&seen.unanswered), id]).map(drop)
}

pub(crate) fn set_paused(tx: &Tx, id: RouteId, paused: bool) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("UPDATE routes SET paused = ?, step = NULL WHERE id = ?", params![paused, id]).map(drop)
}

/// Pauses the route, and lets the head of its queue have one attempt. False if there is none.
pub(crate) fn step(tx: &Tx, id: RouteId) -> Result<bool> {
    tx.touch(Topic::Settings);
    tx.value(
        "UPDATE routes SET paused = 1, step = (
             SELECT id FROM forwards WHERE route_id = ?1 AND state = 'queued' AND NOT live
             ORDER BY position)
         WHERE id = ?1 RETURNING step IS NOT NULL",
        [id],
    )
}

pub(crate) fn end_step(tx: &Tx, id: RouteId, forward: ForwardId) -> Result<()> {
    tx.run("UPDATE routes SET step = NULL WHERE id = ? AND step = ?", params![id, forward])
        .map(drop)
}

pub(crate) fn cancel_requests(tx: &Tx, id: RouteId) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("UPDATE routes SET cancels = cancels + 1 WHERE id = ?", [id]).map(drop)
}

pub(crate) fn set_in_flight_since(tx: &Tx, id: RouteId, since: Option<Timestamp>) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE routes SET in_flight_since = ? WHERE id = ?", params![since, id]).map(drop)
}

pub(crate) fn set_problem(tx: &Tx, id: RouteId, problem: Option<&Problem>) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE routes SET problem = ? WHERE id = ?", params![problem.map(Json), id]).map(drop)
}

pub(crate) fn set_warning(tx: &Tx, id: RouteId, warning: Option<&Problem>) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE routes SET warning = ? WHERE id = ?", params![warning.map(Json), id]).map(drop)
}

pub(crate) fn tally(tx: &Tx, id: RouteId, forwarded: u64, dead_streak: &[ForwardId]) -> Result<()> {
    tx.touch(Topic::Status);
    let sql = "UPDATE routes SET forwarded = forwarded + ?, dead_streak = ? WHERE id = ?";
    tx.run(sql, params![forwarded, Json(dead_streak), id]).map(drop)
}

/// No trigger counts new forwards, because it would make each insert keep a copy of its pages.
pub(super) fn count_queued(tx: &Tx, id: RouteId, count: u64) -> Result<()> {
    tx.run("UPDATE routes SET queued_count = queued_count + ? WHERE id = ?", params![count, id])
        .map(drop)
}

/// Counts an accepted live request.
pub(crate) fn count_forwarded(tx: &Tx, id: RouteId) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE routes SET forwarded = forwarded + 1, too_old = 0 WHERE id = ?", [id]).map(drop)
}

/// Its history stays. A job must follow, to skip its undelivered events.
pub(crate) fn remove(tx: &Tx, id: RouteId) -> Result<()> {
    tx.touch(Topic::Settings);
    tx.run("UPDATE routes SET removed = 1, headers = NULL, secret = NULL WHERE id = ?", [id])?;
    tx.run("DELETE FROM route_endpoints WHERE route_id = ?", [id]).map(drop)
}

fn from_row(row: &Row) -> rusqlite::Result<RouteRow> {
    let row = Named::new(row);
    let endpoints: Vec<i64> = row.json("endpoints")?;
    let all_endpoints: bool = row.get("all_endpoints")?;
    Ok(RouteRow {
        id: row.get("id")?,
        settings: RouteSettings {
            target: row.get("target")?,
            endpoints: (!all_endpoints).then(|| endpoints.into_iter().map(EndpointId).collect()),
            event_types: row.json("event_types")?,
            query: row.get("query")?,
            streams: row.json("streams")?,
            skip_verify: row.get("skip_verify")?,
            allow_remote: row.get("allow_remote")?,
            timeout_ms: row.get("timeout_ms")?,
            max_attempts: row.get("max_attempts")?,
            concurrency: row.get("concurrency")?,
            max_age_ms: row.get("max_age_ms")?,
            keep_path: row.get("keep_path")?,
            signed_url: row.get("signed_url")?,
        },
        saved: row.get("saved")?,
        sealed: SealedParts {
            headers: row.get("headers")?,
            secret: row.get("secret")?,
            fingerprint: row.get("fingerprint")?,
        },
        paused: row.get("paused")?,
        for_replays: row.get("for_replays")?,
        step: row.get("step")?,
        cancels: row.get("cancels")?,
        in_flight_since: row.get("in_flight_since")?,
        dead_streak: row.json("dead_streak")?,
        passed_over: row.get("passed_over")?,
        too_old: row.get("too_old")?,
        withdrawals: Withdrawals {
            made: row.get("withdrawals")?,
            seen: row.get("withdrawals_seen")?,
            unanswered: row.json("unanswered")?,
        },
        forwarded: row.get("forwarded")?,
        problem: row.json("problem")?,
        warning: row.json("warning")?,
    })
}
