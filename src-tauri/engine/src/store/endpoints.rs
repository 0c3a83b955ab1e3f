use rusqlite::{Connection, Row, params};

use super::{
    Queries, Topic, Tx,
    columns::{Json, json},
};
use crate::{
    EndpointId, Error, ErrorCode, Problem, ProviderKind, Result, Timestamp,
    poll::{Phase, PollStatus},
    vault::Sealed,
};

#[derive(Debug, Clone)]
pub(crate) struct EndpointRow {
    pub(crate) id: EndpointId,
    pub(crate) name: String,
    pub(crate) provider: ProviderKind,
    pub(crate) url: String,
    pub(crate) identity: String,
    pub(crate) sandbox: bool,
    pub(crate) token: Option<Sealed>,
    pub(crate) paused: bool,
    pub(crate) max_message_mb: u32,
    pub(crate) revision: i64,
    pub(crate) checkpoint: Option<String>,
    pub(crate) status: PollStatus,
    pub(crate) notice: Option<Problem>,
}

impl EndpointRow {
    pub(crate) fn is_saved(&self) -> bool {
        self.token.is_some()
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            provider: row.get("provider")?,
            url: row.get("url")?,
            identity: row.get("identity")?,
            sandbox: row.get("sandbox")?,
            token: row.get("token")?,
            paused: row.get("paused")?,
            max_message_mb: row.get("max_message_mb")?,
            revision: row.get("revision")?,
            checkpoint: row.get("checkpoint")?,
            status: json(row, "status")?,
            notice: json(row, "notice")?,
        })
    }
}

/// Where an endpoint is, and what its checkpoint belongs to.
#[derive(Debug, Clone)]
pub(crate) struct Address {
    pub(crate) provider: ProviderKind,
    pub(crate) url: String,
    pub(crate) identity: String,
    pub(crate) sandbox: bool,
}

pub(crate) fn all(db: &Connection) -> Result<Vec<EndpointRow>> {
    db.all("SELECT * FROM endpoints ORDER BY id", [], EndpointRow::from_row)
}

pub(crate) fn get(db: &Connection, id: EndpointId) -> Result<EndpointRow> {
    db.first("SELECT * FROM endpoints WHERE id = ?", [id], EndpointRow::from_row)?
        .ok_or_else(|| Error::gone("endpoint"))
}

pub(crate) fn named(db: &Connection, name: &str) -> Result<Option<EndpointRow>> {
    db.first("SELECT * FROM endpoints WHERE name = ?", [name], EndpointRow::from_row)
}

/// The endpoint at `address`. The sandbox is also found by the URL that it has just now.
pub(crate) fn at(db: &Connection, address: &Address) -> Result<Option<EndpointRow>> {
    let sql = "SELECT * FROM endpoints WHERE identity = ? OR (sandbox AND url = ?)";
    db.first(sql, [&address.identity, &address.url], EndpointRow::from_row)
}

pub(crate) fn insert(tx: &Tx, name: &str, address: &Address, now: Timestamp) -> Result<EndpointId> {
    check_name_is_free(tx, name, None)?;
    tx.run(
        "INSERT INTO endpoints (name, provider, url, identity, sandbox, created_at)
         VALUES (?, ?, ?, ?, ?, ?)",
        params![name, address.provider, address.url, address.identity, address.sandbox, now],
    )?;
    tx.touch(Topic::Settings);
    Ok(EndpointId(tx.last_insert_rowid()))
}

/// `wanted`, or that with the first number that makes it free.
pub(crate) fn free_name(db: &Connection, wanted: &str) -> Result<String> {
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while named(db, &name)?.is_some() {
        number += 1;
        name = format!("{wanted}-{number}");
    }
    Ok(name)
}

/// The settings to change. Even with none, whoever polls the endpoint answers with a poll.
#[derive(Default)]
pub(crate) struct Update {
    pub(crate) name: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) token: Option<Sealed>,
    pub(crate) paused: Option<bool>,
    pub(crate) max_message_mb: Option<u32>,
}

pub(crate) fn update(tx: &Tx, id: EndpointId, update: &Update) -> Result<()> {
    if let Some(name) = &update.name {
        check_name_is_free(tx, name, Some(id))?;
    }
    let Update { name, url, token, paused, max_message_mb } = update;
    tx.run(
        "UPDATE endpoints SET name = coalesce(?, name), url = coalesce(?, url),
             token = coalesce(?, token), paused = coalesce(?, paused),
             max_message_mb = coalesce(?, max_message_mb), revision = revision + 1
         WHERE id = ?",
        params![name, url, token, paused, max_message_mb, id],
    )?;
    tx.touch(Topic::Settings);

    // What halted it has been changed, even if no process is there to try again.
    let mut status = get(tx, id)?.status;
    if status.phase == Phase::Halted && (token.is_some() || max_message_mb.is_some()) {
        status.starting();
        set_status(tx, id, &status)?;
    }
    Ok(())
}

/// Oldest first.
pub(crate) fn signing_secrets(db: &Connection, id: EndpointId) -> Result<Vec<Sealed>> {
    let sql = "SELECT sealed FROM signing_secrets WHERE endpoint_id = ? ORDER BY id";
    db.all(sql, [id], |row| row.get(0))
}

pub(crate) fn replace_signing_secret(
    tx: &Tx,
    id: EndpointId,
    secret: &Sealed,
    now: Timestamp,
) -> Result<()> {
    update(tx, id, &Update::default())?;
    tx.run("DELETE FROM signing_secrets WHERE endpoint_id = ?", [id])?;
    let sql = "INSERT INTO signing_secrets (endpoint_id, sealed, added_at) VALUES (?, ?, ?)";
    tx.run(sql, params![id, secret, now]).map(drop)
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

/// Deletes the endpoint with its events and all that hangs on them.
pub(crate) fn delete(tx: &Tx, id: EndpointId) -> Result<()> {
    for topic in [Topic::Settings, Topic::Events, Topic::Forwards] {
        tx.touch(topic);
    }
    match tx.run("DELETE FROM endpoints WHERE id = ?", [id])? {
        0 => Err(Error::gone("endpoint")),
        _ => Ok(()),
    }
}

fn check_name_is_free(db: &Connection, name: &str, owner: Option<EndpointId>) -> Result<()> {
    match named(db, name)? {
        Some(other) if Some(other.id) != owner => Err(Error::new(
            ErrorCode::Conflict,
            format!("There is an endpoint named \"{}\" already.", other.name),
            "Choose another name.",
        )),
        _ => Ok(()),
    }
}
