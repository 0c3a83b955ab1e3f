//! The rate budget. It lives in the database, so it holds across restarts and processes.

use std::time::Duration;

use rusqlite::{Connection, params};

use crate::{
    domain::{RateLimit, Result, Timestamp},
    store::db::{Queries, Tx},
};

/// The provider counts a request when it arrives, which is a little after Creel counted it.
const MARGIN: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy)]
pub(crate) struct PollId(i64);

pub(crate) enum Reservation {
    Granted(PollId),
    NotBefore(Timestamp),
}

pub(crate) fn reserve(
    tx: &Tx,
    identity: &str,
    limit: RateLimit,
    now: Timestamp,
) -> Result<Reservation> {
    // After the clock is set back, earlier requests are moved to now. Otherwise they would count
    // until the clock catches up.
    tx.run("UPDATE polls SET at = ?2 WHERE identity = ?1 AND at > ?2", params![identity, now])?;
    let expired = now - limit.window - MARGIN;
    tx.run("DELETE FROM polls WHERE identity = ? AND at <= ?", params![identity, expired])?;

    let free_at = free_at(tx, identity, limit, now)?;
    if free_at > now {
        return Ok(Reservation::NotBefore(free_at));
    }
    tx.run("INSERT INTO polls (identity, at) VALUES (?, ?)", params![identity, now])?;
    Ok(Reservation::Granted(PollId(tx.last_insert_rowid())))
}

/// Dates a request by its answer, the latest moment at which the provider can have counted it.
pub(crate) fn answered(tx: &Tx, poll: PollId, at: Timestamp) -> Result<()> {
    tx.run("UPDATE polls SET at = ? WHERE id = ?", params![at, poll.0]).map(drop)
}

/// For a request that never left this computer.
pub(crate) fn refund(tx: &Tx, poll: PollId) -> Result<()> {
    tx.run("DELETE FROM polls WHERE id = ?", [poll.0]).map(drop)
}

/// A new key for the same endpoint does not bring a new budget.
pub(crate) fn carry_over(tx: &Tx, from: &str, to: &str) -> Result<()> {
    tx.run("UPDATE polls SET identity = ? WHERE identity = ?", [to, from]).map(drop)
}

/// The first moment from `now` on at which one more request is within the limit.
pub(crate) fn free_at(
    db: &Connection,
    identity: &str,
    limit: RateLimit,
    now: Timestamp,
) -> Result<Timestamp> {
    let sql = "SELECT at FROM polls WHERE identity = ? ORDER BY at DESC LIMIT 1 OFFSET ?";
    let oldest: Option<Timestamp> =
        db.first(sql, params![identity, limit.requests - 1], |row| row.get(0))?;
    Ok(oldest.map_or(now, |at| now.max(at.min(now) + limit.window + MARGIN)))
}

pub(crate) fn used(
    db: &Connection,
    identity: &str,
    limit: RateLimit,
    now: Timestamp,
) -> Result<u32> {
    let sql = "SELECT count(*) FROM polls WHERE identity = ? AND at > ?";
    db.value(sql, params![identity, now - limit.window])
}
