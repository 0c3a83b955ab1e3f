//! The method, path and query of the events that came as whole requests, and what their senders
//! were answered.

use rusqlite::{Connection, params};

use crate::{
    domain::{AnsweredBy, EventKey, Request, Result},
    store::db::{Named, Queries, Topic, Tx},
};

/// Joins the table as `r` to `events e`.
pub(crate) const JOIN: &str = "LEFT JOIN requests r ON r.event_key = e.key";
/// What [`from_row`] reads.
pub(crate) const COLUMNS: &str =
    "r.method, r.path, r.query, r.public_url, r.is_guarded IS TRUE AS is_guarded,
     r.let_through IS TRUE AS let_through, r.token";
/// Whether the event must be treated as a stranger's.
pub(crate) const IS_UNVERIFIED: &str =
    "(r.is_guarded IS TRUE AND e.signature <> 'valid' AND e.released_at IS NULL)";

pub(crate) fn from_row(row: &Named) -> rusqlite::Result<Request> {
    Ok(Request {
        method: row.get("method")?,
        path: row.get("path")?,
        query: row.get("query")?,
        public_url: row.get("public_url")?,
        is_guarded: row.get("is_guarded")?,
        was_let_through: row.get("let_through")?,
        token: row.get("token")?,
    })
}

/// Of an existing row, only the public URL and the two flags can change.
pub(crate) fn put(tx: &Tx, key: EventKey, request: &Request) -> Result<()> {
    let Request { method, path, query, public_url, is_guarded, was_let_through, token } = request;
    tx.run(
        "INSERT INTO requests VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, NULL, NULL)
         ON CONFLICT DO UPDATE SET public_url = ?5, is_guarded = ?6, let_through = ?7",
        params![key, method, path, query, public_url, is_guarded, was_let_through, token],
    )
    .map(drop)
}

pub(crate) fn set_answer(
    tx: &Tx,
    key: EventKey,
    status: Option<u16>,
    by: AnsweredBy,
) -> Result<()> {
    tx.touch(Topic::Forwards);
    let sql = "UPDATE requests SET answer_status = ?, answered_by = ? WHERE event_key = ?";
    tx.run(sql, params![status, by, key]).map(drop)
}

pub(crate) fn any_has_token(db: &Connection) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM requests WHERE token IS NOT NULL)", [])
}
