//! The endpoints, with their settings, secrets and positions.

pub(crate) mod polls;
pub(crate) mod rewind;
pub(crate) mod samples;
pub(crate) mod secrets;

use std::time::Duration;

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{
        Address, Backlog, Credential, EndpointId, EndpointRow, Error, ErrorCode, PollStatus,
        Problem, Reception, Result, Sealed, Timestamp,
    },
    store::db::{Json, Named, Queries, Topic, Tx},
};

pub(crate) fn all(db: &Connection) -> Result<Vec<EndpointRow>> {
    db.all("SELECT * FROM endpoints WHERE NOT removed ORDER BY id", [], from_row)
}

pub(crate) fn get(db: &Connection, id: EndpointId) -> Result<EndpointRow> {
    db.first("SELECT * FROM endpoints WHERE id = ? AND NOT removed", [id], from_row)?
        .ok_or_else(|| Error::gone("endpoint"))
}

pub(crate) fn named(db: &Connection, name: &str) -> Result<Option<EndpointRow>> {
    db.first("SELECT * FROM endpoints WHERE name = ? AND NOT removed", [name], from_row)
}

/// Returns the endpoint at `address`. A demo is also found by its current URL.
pub(crate) fn at(db: &Connection, address: &Address) -> Result<Option<EndpointRow>> {
    let sql = "SELECT * FROM endpoints
         WHERE NOT removed AND (identity = ? OR (sandbox AND url = ? AND provider = ?))";
    db.first(sql, params![address.identity, address.url, address.provider], from_row)
}

pub(crate) fn insert(tx: &Tx, name: &str, address: &Address, now: Timestamp) -> Result<EndpointId> {
    check_name_is_free(tx, name, None)?;
    let Address { provider, source, url, identity, options, is_demo } = address;
    tx.run(
        "INSERT INTO endpoints (name, provider, handover, url, identity, options, sandbox, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        params![name, provider, source, url, identity, Json(options), is_demo, now],
    )?;
    tx.touch(Topic::Settings);
    // An account's list says which of its endpoints are pulled.
    tx.touch(Topic::Accounts);
    Ok(EndpointId(tx.last_insert_rowid()))
}

pub(crate) fn set_address(tx: &Tx, id: EndpointId, address: &Address) -> Result<()> {
    tx.touch(Topic::Accounts);
    let sql = "UPDATE endpoints SET url = ?, identity = ?, options = ? WHERE id = ?";
    tx.run(sql, params![address.url, address.identity, Json(&address.options), id]).map(drop)
}

/// `wanted`, or that with the first number that makes it free.
pub(crate) fn free_name(db: &Connection, wanted: &str) -> Result<String> {
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while db.value("SELECT EXISTS (SELECT 1 FROM endpoints WHERE name = ?)", [&name])? {
        number += 1;
        name = format!("{wanted}-{number}");
    }
    Ok(name)
}

/// The settings to change. Even an empty update makes the endpoint's poller poll.
#[derive(Default)]
pub(crate) struct Update {
    pub(crate) name: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) token: Option<Sealed>,
    pub(crate) paused: Option<bool>,
    pub(crate) max_message_mb: Option<u32>,
    pub(crate) fast_until: Option<Timestamp>,
}

pub(crate) fn update(tx: &Tx, id: EndpointId, update: &Update) -> Result<()> {
    if let Some(name) = &update.name {
        check_name_is_free(tx, name, Some(id))?;
    }
    let Update { name, url, token, paused, max_message_mb, fast_until } = update;
    tx.run(
        "UPDATE endpoints SET name = coalesce(?, name), url = coalesce(?, url),
             token = coalesce(?, token), paused = coalesce(?, paused),
             max_message_mb = coalesce(?, max_message_mb), fast_until = coalesce(?, fast_until),
             revision = revision + 1, paused_with_all = paused_with_all AND ?4 IS NULL
         WHERE id = ?",
        params![name, url, token, paused, max_message_mb, fast_until, id],
    )?;
    tx.touch(Topic::Settings);

    let EndpointRow { mut status, revision, .. } = get(tx, id)?;
    let may_fix_a_halt = token.is_some() || max_message_mb.is_some();
    if status.after_edit(revision, may_fix_a_halt, *paused == Some(true)) {
        set_status(tx, id, &status)?;
    }
    Ok(())
}

/// Resuming skips the endpoints that were paused separately, unless there are no others.
pub(crate) fn pause_all(tx: &Tx, paused: bool) -> Result<()> {
    let sql = "SELECT id FROM endpoints WHERE NOT removed AND paused <> ?1
                   AND (?1 OR paused_with_all OR NOT EXISTS (SELECT 1 FROM endpoints WHERE paused_with_all))";
    for id in tx.all(sql, [paused], |row| row.get(0))? {
        update(tx, id, &Update { paused: Some(paused), ..Update::default() })?;
        tx.run("UPDATE endpoints SET paused_with_all = ? WHERE id = ?", params![paused, id])?;
    }
    Ok(())
}

/// Polls at once, and fast for a short time, because the provider may need a moment to queue a new
/// message.
pub(crate) fn expect_messages(tx: &Tx, id: EndpointId, now: Timestamp) -> Result<()> {
    let fast_until = get(tx, id)?.fast_until.max(Some(now + Duration::from_secs(5)));
    update(tx, id, &Update { fast_until, ..Update::default() })
}

pub(crate) fn set_reception(tx: &Tx, id: EndpointId, reception: &Reception) -> Result<()> {
    tx.run("UPDATE endpoints SET reception = ? WHERE id = ?", params![Json(reception), id])
        .map(drop)
}

pub(crate) fn set_rotated_at(
    tx: &Tx,
    id: EndpointId,
    credential: Credential,
    at: Option<Timestamp>,
) -> Result<()> {
    tx.touch(Topic::Status);
    let sql = match credential {
        Credential::Token => "UPDATE endpoints SET token_rotated_at = ? WHERE id = ?",
        Credential::Secret => "UPDATE endpoints SET secret_rotated_at = ? WHERE id = ?",
    };
    tx.run(sql, params![at, id]).map(drop)
}

pub(crate) fn set_created_there_at(tx: &Tx, id: EndpointId, time: Option<Timestamp>) -> Result<()> {
    tx.run("UPDATE endpoints SET created_there_at = ? WHERE id = ?", params![time, id]).map(drop)
}

pub(crate) fn set_checked_backlog(
    tx: &Tx,
    id: EndpointId,
    backlog: Option<&Backlog>,
) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE endpoints SET checked_backlog = ? WHERE id = ?", params![backlog.map(Json), id])
        .map(drop)
}

pub(crate) fn set_checkpoint(tx: &Tx, id: EndpointId, checkpoint: Option<&str>) -> Result<()> {
    tx.run("UPDATE endpoints SET checkpoint = ? WHERE id = ?", params![checkpoint, id]).map(drop)
}

pub(crate) fn set_status(tx: &Tx, id: EndpointId, status: &PollStatus) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE endpoints SET status = ? WHERE id = ?", params![Json(status), id]).map(drop)
}

pub(crate) fn set_notice(tx: &Tx, id: EndpointId, notice: Option<&Problem>) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE endpoints SET notice = ? WHERE id = ?", params![notice.map(Json), id]).map(drop)
}

pub(crate) fn check_name_is_free(
    db: &Connection,
    name: &str,
    owner: Option<EndpointId>,
) -> Result<()> {
    match named(db, name)? {
        Some(other) if Some(other.id) != owner => Err(Error::new(
            ErrorCode::Conflict,
            format!("An endpoint named \"{}\" already exists.", other.name),
            "Choose another name.",
        )),
        _ => Ok(()),
    }
}

fn from_row(row: &Row) -> rusqlite::Result<EndpointRow> {
    let row = Named::new(row);
    Ok(EndpointRow {
        id: row.get("id")?,
        name: row.get("name")?,
        provider: row.get("provider")?,
        source: row.get("handover")?,
        url: row.get("url")?,
        identity: row.get("identity")?,
        is_demo: row.get("sandbox")?,
        options: row.json("options")?,
        reception: row.json("reception")?,
        created_at: row.get("created_at")?,
        created_there_at: row.get("created_there_at")?,
        token: row.get("token")?,
        paused: row.get("paused")?,
        max_message_mb: row.get("max_message_mb")?,
        revision: row.get("revision")?,
        checkpoint: row.get("checkpoint")?,
        status: row.json("status")?,
        notice: row.json("notice")?,
        checked_backlog: row.json("checked_backlog")?,
        fast_until: row.get("fast_until")?,
        rewound: row.get("rewound")?,
        token_rotated_at: row.get("token_rotated_at")?,
        secret_rotated_at: row.get("secret_rotated_at")?,
    })
}
