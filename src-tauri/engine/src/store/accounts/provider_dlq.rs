//! A copy of an account's DLQ, and the record of each requeue.

use std::{cmp::Reverse, time::Duration};

use rusqlite::{Connection, Row, params};

use super::readings::{self, DlqCounts, Subject};
use crate::{
    domain::{
        AccountId, Dated, EndpointId, EventKey, ListedMessage, MessageState, ProviderDeadLetter,
        Requeue, Result, Timestamp, dlq_reason,
    },
    store::db::{Queries, Topic, Tx},
};

/// How long a requeued message stays listed, as the link to its new id.
const REQUEUE_LINK_RETENTION: Duration = Duration::from_hours(24);
const LIST_VALID_TIME: Duration = Duration::from_mins(5);

/// Stores one page of the reading that began at `began`. Its first row is at `position` in the list.
pub(crate) fn put(
    tx: &Tx,
    account: AccountId,
    page: &[ListedMessage],
    began: Timestamp,
    position: u64,
) -> Result<()> {
    tx.touch(Topic::Accounts);
    for (message, position) in page.iter().zip(position..) {
        // Two readings can overlap, and the later one must not delete what the earlier one wrote
        // last.
        tx.run(
            "INSERT INTO provider_dead_letters VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
             ON CONFLICT DO UPDATE SET (reason, dead_since, last_answer, created_at)
                     = (?6, ?7, ?8, ?10),
                 listed_at = max(coalesce(listed_at, ?9), ?9),
                 position = iif(listed_at > ?9, position, ?11)",
            params![
                account,
                message.id,
                message.endpoint_id,
                message.endpoint_url,
                message.event_type,
                message.reason, message.dead_since, message.last_answer,
                began,
                message.created_at,
                position,
            ],
        )?;
    }
    Ok(())
}

/// Deletes the rows that were missing from the complete reading that began at `began`.
pub(crate) fn sweep(tx: &Tx, account: AccountId, began: Timestamp) -> Result<()> {
    let sql =
        "UPDATE provider_dead_letters SET listed_at = NULL WHERE account_id = ? AND listed_at < ?";
    tx.run(sql, params![account, began])?;
    tx.run(
        "DELETE FROM provider_dead_letters WHERE account_id = ? AND listed_at IS NULL
             AND id NOT IN (SELECT message_id FROM requeues WHERE at > ?)",
        params![account, began - REQUEUE_LINK_RETENTION],
    )?;
    Ok(())
}

/// Returns them newest first, by the time when they became dead letters.
pub(crate) fn all(db: &Connection, account: AccountId) -> Result<Vec<ProviderDeadLetter>> {
    let mut letters = oldest_first(db, account)?;
    letters.reverse();
    letters.sort_by_key(|letter| Reverse(letter.dead_since));
    Ok(letters)
}

/// In the order in which the provider created them.
pub(crate) fn oldest_first(db: &Connection, account: AccountId) -> Result<Vec<ProviderDeadLetter>> {
    // A reading starts with the newest, so rows that it has not reached yet are the older ones.
    // A receipt outlives its event. A copy that could not be read does not count as received.
    db.all(
        "SELECT d.id, coalesce(e.name, r.label, d.endpoint_url, d.endpoint_id, 'unknown') AS endpoint,
                e.id AS pulled_as, d.event_type, d.reason, d.dead_since, d.last_answer,
                d.listed_at IS NOT NULL AS is_listed, q.at AS requeued_at, q.new_id,
                (SELECT max(key) FROM events WHERE provider_id = q.new_id) AS requeued_as,
                (SELECT key FROM events INDEXED BY events_by_provider_id
                 WHERE provider_id = d.id AND endpoint_id = e.id
                     AND coalesce(hold, '') NOT IN ('provider_error', 'unreadable')
                 ORDER BY hold IS NOT NULL, key) AS received_as,
                EXISTS (SELECT 1 FROM receipts
                        WHERE endpoint_id = e.id AND provider_id = d.id AND copy = x'') AS has_receipt
         FROM provider_dead_letters d
         LEFT JOIN account_endpoints r ON (r.account_id, r.id) = (d.account_id, d.endpoint_id)
         LEFT JOIN endpoints e ON e.identity = r.identity
         LEFT JOIN requeues q ON q.message_id = d.id
         WHERE d.account_id = ?
         ORDER BY coalesce(d.created_at, d.dead_since), d.listed_at, d.position DESC, d.id DESC",
        [account],
        |row: &Row| letter(account, row),
    )
}

fn letter(account: AccountId, row: &Row) -> rusqlite::Result<ProviderDeadLetter> {
    let code: Option<String> = row.get("reason")?;
    let (new_id, event) = (row.get("new_id")?, row.get("requeued_as")?);
    let requeue = row.get::<_, Option<_>>("requeued_at")?.map(|at| Requeue { at, new_id, event });
    let received_as: Option<EventKey> = row.get("received_as")?;
    let state = match &requeue {
        Some(Requeue { new_id: Some(_), .. }) => MessageState::Requeued,
        Some(_) if row.get("is_listed")? => MessageState::RequeueUnknown,
        Some(_) => MessageState::ProbablyRequeued,
        None if received_as.is_some() || row.get("has_receipt")? => MessageState::AlreadyReceived,
        None => MessageState::Dead,
    };
    Ok(ProviderDeadLetter {
        account,
        id: row.get("id")?,
        endpoint: row.get("endpoint")?,
        pulled_as: row.get("pulled_as")?,
        event_type: row.get("event_type")?,
        reason: match state {
            MessageState::AlreadyReceived => "Already received by Creel".to_owned(),
            _ => dlq_reason(code.as_deref()),
        },
        code,
        dead_since: row.get("dead_since")?,
        last_answer: row.get("last_answer")?,
        requeue,
        state,
        received_as,
    })
}

pub(crate) fn count_listed(db: &Connection, account: AccountId) -> Result<u64> {
    db.value("SELECT count(listed_at) FROM provider_dead_letters WHERE account_id = ?", [account])
}

/// Returns the provider's counts, minus the messages that it still lists although they were
/// requeued. Creel knows those only from a list that agrees with the counts.
pub(crate) fn counts(db: &Connection, account: AccountId) -> Result<Dated<DlqCounts>> {
    let mut dated = readings::get::<DlqCounts>(db, account, &Subject::DlqCounts)?;
    let listed_at = readings::get::<()>(db, account, &Subject::Dlq)?.read_at;
    let is_recent = listed_at.is_some_and(|at| dated.read_at < Some(at + LIST_VALID_TIME));
    if let Some(counts) = &mut dated.value
        && is_recent
        && counts.total == count_listed(db, account)?
    {
        let requeued: Vec<(Option<String>, u64)> = db.all(
            "SELECT d.endpoint_id, count(d.listed_at) FROM provider_dead_letters d
             JOIN requeues q ON q.message_id = d.id
             WHERE d.account_id = ? AND q.new_id IS NOT NULL GROUP BY 1",
            [account],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;
        for (endpoint, number) in requeued {
            counts.total -= number;
            if let Some(count) = endpoint.and_then(|id| counts.by_endpoint.get_mut(&id)) {
                *count = count.saturating_sub(number);
            }
        }
    }
    Ok(dated)
}

/// Records a requeue that is about to be sent. False if one has been recorded before.
pub(crate) fn claim(tx: &Tx, id: &str, now: Timestamp) -> Result<bool> {
    tx.touch(Topic::Accounts);
    Ok(tx.run("INSERT OR IGNORE INTO requeues (message_id, at) VALUES (?, ?)", params![id, now])?
        > 0)
}

pub(crate) fn is_unknown(db: &Connection, id: &str) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM requeues WHERE message_id = ? AND new_id IS NULL)", [id])
}

/// Takes back a requeue that is known not to have happened.
pub(crate) fn cancel_claim(tx: &Tx, id: &str) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run("DELETE FROM requeues WHERE message_id = ? AND new_id IS NULL", [id]).map(drop)
}

/// Returns the endpoint that will pull the message, if Creel has one.
pub(crate) fn requeued(
    tx: &Tx,
    account: AccountId,
    id: &str,
    new_id: &str,
) -> Result<Option<EndpointId>> {
    tx.touch(Topic::Accounts);
    tx.run("UPDATE requeues SET new_id = ? WHERE message_id = ?", [new_id, id])?;
    // If the provider keeps listing it, the next reading will say so.
    let sql = "UPDATE provider_dead_letters SET listed_at = NULL WHERE account_id = ? AND id = ?";
    tx.run(sql, params![account, id])?;
    tx.first(
        "SELECT e.id FROM provider_dead_letters d
         JOIN account_endpoints r ON (r.account_id, r.id) = (d.account_id, d.endpoint_id)
         JOIN endpoints e ON e.identity = r.identity WHERE d.account_id = ? AND d.id = ?",
        params![account, id],
        |row| row.get(0),
    )
}

pub(crate) fn delete(tx: &Tx, account: AccountId, id: &str) -> Result<()> {
    tx.touch(Topic::Accounts);
    tx.run(
        "DELETE FROM provider_dead_letters WHERE account_id = ? AND id = ?",
        params![account, id],
    )
    .map(drop)
}
