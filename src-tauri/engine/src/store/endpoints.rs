use std::time::Duration;

use rusqlite::{Connection, Row, params};

use super::{
    Queries, Topic, Tx,
    columns::{Json, json},
    polls, rewind,
};
use crate::{
    Backlog, EndpointId, Error, ErrorCode, Problem, ProviderKind, ProviderOptions, Result,
    Timestamp,
    credentials::Address,
    poll::{Phase, PollStatus},
    provider::{Source, Start},
    signature::Arrival,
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
    pub(crate) options: ProviderOptions,
    pub(crate) created_at: Timestamp,
    created_there_at: Option<Timestamp>,
    pub(crate) token: Option<Sealed>,
    pub(crate) paused: bool,
    pub(crate) max_message_mb: u32,
    pub(crate) revision: i64,
    pub(crate) checkpoint: Option<String>,
    pub(crate) status: PollStatus,
    pub(crate) notice: Option<Problem>,
    pub(crate) checked_backlog: Option<Backlog>,
    pub(crate) fast_until: Option<Timestamp>,
    /// While it is rewinding: the events restored so far.
    pub(crate) rewound: Option<u64>,
    /// When a rotation began whose new value has not been saved.
    pub(crate) token_rotated_at: Option<Timestamp>,
    pub(crate) secret_rotated_at: Option<Timestamp>,
}

impl EndpointRow {
    pub(crate) fn is_saved(&self) -> bool {
        self.token.is_some()
    }

    pub(crate) fn is_halted_for_good(&self) -> bool {
        self.status.halted_at_revision == Some(self.revision)
    }

    pub(crate) fn start(&self) -> Start {
        let has_history = matches!(self.provider.profile().source, Source::Feed | Source::Log);
        match self.created_there_at {
            _ if !has_history || self.options.backfill => Start::Beginning,
            Some(moment) => Start::ByTheirs(moment),
            None => Start::ByOurClock(self.created_at),
        }
    }

    /// What a log has from before this moment is kept, but neither forwarded nor notified.
    pub(crate) fn history_before(&self) -> Option<Timestamp> {
        self.start().moment(None).filter(|_| self.provider.profile().source == Source::Log)
    }

    /// Whether it reads the same rows at the same URL, so that the other's position is its own.
    pub(crate) fn reads_the_same_as(&self, other: &Self) -> bool {
        // The sandbox stays the same provider on another port.
        (self.sandbox || self.url == other.url) && self.has_filters_of(other)
    }

    fn has_filters_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.options, &other.options);
        (&ours.event_type, &ours.webhook) == (&theirs.event_type, &theirs.webhook)
    }

    pub(crate) fn address(&self) -> Address {
        let (url, identity, options) =
            (self.url.clone(), self.identity.clone(), self.options.clone());
        Address { provider: self.provider, url, identity, options, sandbox: self.sandbox }
    }

    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            name: row.get("name")?,
            provider: row.get("provider")?,
            url: row.get("url")?,
            identity: row.get("identity")?,
            sandbox: row.get("sandbox")?,
            options: json(row, "options")?,
            created_at: row.get("created_at")?,
            created_there_at: row.get("created_there_at")?,
            token: row.get("token")?,
            paused: row.get("paused")?,
            max_message_mb: row.get("max_message_mb")?,
            revision: row.get("revision")?,
            checkpoint: row.get("checkpoint")?,
            status: json(row, "status")?,
            notice: json(row, "notice")?,
            checked_backlog: json(row, "checked_backlog")?,
            fast_until: row.get("fast_until")?,
            rewound: row.get("rewound")?,
            token_rotated_at: row.get("token_rotated_at")?,
            secret_rotated_at: row.get("secret_rotated_at")?,
        })
    }
}

pub(crate) fn all(db: &Connection) -> Result<Vec<EndpointRow>> {
    db.all("SELECT * FROM endpoints WHERE NOT removed ORDER BY id", [], EndpointRow::from_row)
}

pub(crate) fn get(db: &Connection, id: EndpointId) -> Result<EndpointRow> {
    db.first("SELECT * FROM endpoints WHERE id = ? AND NOT removed", [id], EndpointRow::from_row)?
        .ok_or_else(|| Error::gone("endpoint"))
}

pub(crate) fn named(db: &Connection, name: &str) -> Result<Option<EndpointRow>> {
    db.first(
        "SELECT * FROM endpoints WHERE name = ? AND NOT removed",
        [name],
        EndpointRow::from_row,
    )
}

/// The endpoint at `address`. The sandbox is also found by the URL that it has just now.
pub(crate) fn at(db: &Connection, address: &Address) -> Result<Option<EndpointRow>> {
    let sql = "SELECT * FROM endpoints
         WHERE NOT removed AND (identity = ? OR (sandbox AND url = ? AND provider = ?))";
    db.first(sql, params![address.identity, address.url, address.provider], EndpointRow::from_row)
}

pub(crate) fn insert(tx: &Tx, name: &str, address: &Address, now: Timestamp) -> Result<EndpointId> {
    check_name_is_free(tx, name, None)?;
    let Address { provider, url, identity, options, sandbox } = address;
    tx.run(
        "INSERT INTO endpoints (name, provider, url, identity, options, sandbox, created_at)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![name, provider, url, identity, Json(options), sandbox, now],
    )?;
    tx.touch(Topic::Settings);
    // An account's list says which of its endpoints are pulled.
    tx.touch(Topic::Accounts);
    Ok(EndpointId(tx.last_insert_rowid()))
}

/// For a new URL, a new key or new options. Other filters mean other rows, so the position starts over.
pub(crate) fn readdress(tx: &Tx, id: EndpointId, address: &Address) -> Result<()> {
    let before = get(tx, id)?;
    if let Some(other) = at(tx, address)?.filter(|other| other.id != id && !other.sandbox) {
        return Err(Error::new(
            ErrorCode::Conflict,
            format!("The endpoint \"{}\" pulls just that already.", other.name),
            "Use that one, or remove it first.",
        ));
    }
    let sql = "UPDATE endpoints SET url = ?, identity = ?, options = ? WHERE id = ?";
    tx.run(sql, params![address.url, address.identity, Json(&address.options), id])?;
    polls::carry_over(tx, &before.identity, &address.identity)?;
    let mut after = get(tx, id)?;
    if !after.has_filters_of(&before) {
        after.status.start_over();
        set_checkpoint(tx, id, None)?;
    } else if after.url != before.url {
        let kept = before.checkpoint.as_deref();
        let kept = kept.and_then(|kept| before.provider.protocol().checkpoint_after_move(kept));
        after.status.start_over();
        set_checkpoint(tx, id, kept.as_deref())?;
        rewind::forget_all(tx, id)?;
        tx.run("UPDATE endpoints SET checked_backlog = NULL WHERE id = ?", [id])?;
        tx.touch(Topic::Accounts);
    } else if after.options != before.options {
        after.status.starting();
    }
    set_status(tx, id, &after.status)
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

/// The settings to change. Even with none, whoever polls the endpoint answers with a poll.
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

    // What halted it has been changed, even if no process is there to try again.
    let EndpointRow { mut status, revision, .. } = get(tx, id)?;
    if status.phase == Phase::Halted && (token.is_some() || max_message_mb.is_some()) {
        status.starting();
        set_status(tx, id, &status)?;
    } else if status.halted_at_revision == Some(revision - 1) && *paused == Some(true) {
        // Pausing is no word to try again.
        status.halted_at_revision = Some(revision);
        set_status(tx, id, &status)?;
    }
    Ok(())
}

/// Resuming leaves alone those that were paused one by one, unless there are no others.
pub(crate) fn pause_all(tx: &Tx, paused: bool) -> Result<()> {
    let sql = "SELECT id FROM endpoints WHERE NOT removed AND paused <> ?1
                   AND (?1 OR paused_with_all OR NOT EXISTS (SELECT 1 FROM endpoints WHERE paused_with_all))";
    for id in tx.all(sql, [paused], |row| row.get(0))? {
        update(tx, id, &Update { paused: Some(paused), ..Update::default() })?;
        tx.run("UPDATE endpoints SET paused_with_all = ? WHERE id = ?", params![paused, id])?;
    }
    Ok(())
}

/// Polls at once and fast for a moment, since the provider may take one to queue a new message.
pub(crate) fn expect_messages(tx: &Tx, id: EndpointId, now: Timestamp) -> Result<()> {
    let fast_until = get(tx, id)?.fast_until.max(Some(now + Duration::from_secs(5)));
    update(tx, id, &Update { fast_until, ..Update::default() })
}

/// Oldest first.
pub(crate) fn signing_secrets(db: &Connection, id: EndpointId) -> Result<Vec<Sealed>> {
    let sql = "SELECT sealed FROM signing_secrets WHERE endpoint_id = ? ORDER BY id";
    db.all(sql, [id], |row| row.get(0))
}

pub(crate) fn add_signing_secret(
    tx: &Tx,
    id: EndpointId,
    secret: &Sealed,
    now: Timestamp,
) -> Result<()> {
    let sql = "INSERT INTO signing_secrets (endpoint_id, sealed, added_at) VALUES (?, ?, ?)";
    tx.run(sql, params![id, secret, now]).map(drop)
}

/// Keeps the newest alone.
pub(crate) fn retire_old_secrets(tx: &Tx, id: EndpointId) -> Result<()> {
    tx.run(
        "DELETE FROM signing_secrets WHERE endpoint_id = ?1
             AND id < (SELECT max(id) FROM signing_secrets WHERE endpoint_id = ?1)",
        [id],
    )?;
    update(tx, id, &Update::default())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Credential {
    Token,
    Secret,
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

/// [`EndpointRow::history_before`] by the provider's clock. The first reply that tells the time
/// settles it, so that setting this computer's clock later cannot move it.
pub(super) fn settle_history(
    tx: &Tx,
    row: &EndpointRow,
    arrival: Arrival,
) -> Result<Option<Timestamp>> {
    let moment = row.start().moment(Some(arrival));
    if matches!(row.start(), Start::ByOurClock(_)) && arrival.provider_time.is_some() {
        tx.run("UPDATE endpoints SET created_there_at = ? WHERE id = ?", params![moment, row.id])?;
    }
    Ok(row.history_before().and(moment))
}

pub(crate) fn set_checked_backlog(tx: &Tx, id: EndpointId, backlog: &Backlog) -> Result<()> {
    tx.touch(Topic::Status);
    tx.run("UPDATE endpoints SET checked_backlog = ? WHERE id = ?", params![Json(backlog), id])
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

pub(super) fn check_name_is_free(
    db: &Connection,
    name: &str,
    owner: Option<EndpointId>,
) -> Result<()> {
    match named(db, name)? {
        Some(other) if Some(other.id) != owner => Err(Error::new(
            ErrorCode::Conflict,
            format!("There is an endpoint named \"{}\" already.", other.name),
            "Choose another name.",
        )),
        _ => Ok(()),
    }
}
