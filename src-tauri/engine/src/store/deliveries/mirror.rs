//! Keeps the copy of a delivery log in step with what its provider says.

use std::{ops::Range, time::Duration};

use rusqlite::{Connection, params};

use super::PENDING;
use crate::{
    domain::{
        DeliveryFields, DeliveryKey, DeliveryState, EndpointId, EndpointRow, Message,
        ProviderOptions, Result, Timestamp, Unsettled,
    },
    store::{
        db::{Queries, Topic, Tx},
        deliveries,
    },
};

/// An endpoint's rows within its filters. It takes the first three parameters.
pub(crate) const PULLED: &str =
    "endpoint_id = ?1 AND (?2 IS NULL OR event_type = ?2) AND (?3 IS NULL OR webhook_id = ?3)";

/// The event of the row `?2` of the endpoint `?1`. Of an id's receipts, that of the copy which may
/// be forwarded sorts first.
const EVENT_OF_ROW: &str = "(SELECT key FROM receipts r LEFT JOIN events ON key = event_key
    WHERE r.endpoint_id = ?1 AND r.provider_id = ?2 ORDER BY copy)";

/// A pending row outside the filters is in no list, so each check of it costs a request.
const STRAY_ROW_INTERVAL: Duration = Duration::from_mins(5);

pub(crate) fn merchant(db: &Connection, endpoint: EndpointId) -> Result<Option<String>> {
    let sql = "SELECT merchant_id FROM deliveries
               WHERE endpoint_id = ? AND merchant_id IS NOT NULL ORDER BY id DESC";
    db.first(sql, [endpoint], |row| row.get(0))
}

/// Returns the first pending row after the id `after` that was not read during `lately`.
pub(crate) fn first_unsettled(
    db: &Connection,
    endpoint: &EndpointRow,
    after: Option<String>,
    lately: Range<Timestamp>,
    page: u32,
) -> Result<Option<Unsettled>> {
    let EndpointRow { id: endpoint, options: ProviderOptions { event_type, webhook, .. }, .. } =
        endpoint;
    let after = after.unwrap_or_default();
    let found: Vec<(String, bool)> = db.all(
        &format!(
            "SELECT id, ({PULLED}) IS TRUE AS is_pulled FROM deliveries INDEXED BY deliveries_pending
             WHERE endpoint_id = ?1 AND {PENDING} AND id > ?4
                 AND read_at NOT BETWEEN iif(is_pulled, ?5, ?7) AND ?6 ORDER BY id LIMIT 2"
        ),
        params![endpoint, event_type, webhook, after, lately.start, lately.end, lately.start - STRAY_ROW_INTERVAL],
        |row| row.try_into(),
    )?;
    let Some((id, is_pulled)) = found.first() else { return Ok(None) };
    let neighbour = |side: &str, skipped: u32| -> Result<Option<String>> {
        let sql = format!(
            "SELECT id FROM deliveries WHERE {PULLED} AND gone_at IS NULL AND {side}
             LIMIT 1 OFFSET ?5"
        );
        db.first(&sql, params![endpoint, event_type, webhook, id, skipped], |row| row.get(0))
    };
    let next_page = neighbour("id >= ?4 ORDER BY id", page)?;
    Ok(Some(Unsettled {
        id: id.clone(),
        predecessor: neighbour("id < ?4 ORDER BY id DESC", 0)?,
        has_company: *is_pulled
            && found.get(1).is_some_and(|(next, _)| next_page.is_none_or(|end| *next < end)),
    }))
}

/// The id of the last row from before `moment` that the provider is thought to have.
pub(crate) fn last_before(
    db: &Connection,
    endpoint: &EndpointRow,
    moment: Timestamp,
) -> Result<Option<String>> {
    let ProviderOptions { event_type, webhook, .. } = &endpoint.options;
    let sql = format!(
        "SELECT id FROM deliveries WHERE {PULLED} AND gone_at IS NULL AND occurred_at < ?4
         ORDER BY id DESC"
    );
    db.first(&sql, params![endpoint.id, event_type, webhook, moment], |row| row.get(0))
}

/// Stores the deliveries among `messages`, whose events are stored already. `asked` runs from the
/// start of their request until now.
pub(crate) fn put(
    tx: &Tx,
    endpoint: EndpointId,
    messages: &[Message],
    gone: Option<&str>,
    asked: Range<Timestamp>,
) -> Result<()> {
    for message in messages {
        if let (Some(id), Some(fields)) = (&message.id, &message.delivery) {
            put_row(tx, endpoint, id, (message, fields), &asked)?;
        }
    }
    if let Some(id) = gone {
        let sql =
            "UPDATE deliveries SET gone_at = coalesce(gone_at, ?) WHERE endpoint_id = ? AND id = ?";
        tx.run(sql, params![asked.end, endpoint, id])?;
        tx.touch(Topic::Deliveries);
    }
    Ok(())
}

/// Returns the rows of `range` that were missing from the complete reading that began at
/// `began_at`.
pub(crate) fn missed(
    db: &Connection,
    endpoint: &EndpointRow,
    range: Range<Timestamp>,
    began_at: Timestamp,
) -> Result<Vec<DeliveryKey>> {
    let ProviderOptions { event_type, webhook, .. } = &endpoint.options;
    let sql = format!(
        "SELECT key FROM deliveries WHERE {PULLED} AND gone_at IS NULL
             AND occurred_at >= ?4 AND occurred_at < ?5 AND read_at < ?6"
    );
    let params = params![endpoint.id, event_type, webhook, range.start, range.end, began_at];
    db.all(&sql, params, |row| row.get(0))
}

/// Marks a row that `reading` [`missed`], unless it has been read since.
pub(crate) fn mark_gone(tx: &Tx, key: DeliveryKey, reading: Range<Timestamp>) -> Result<u64> {
    tx.touch(Topic::Deliveries);
    let sql = "UPDATE deliveries SET gone_at = ? WHERE key = ? AND read_at < ?";
    tx.run(sql, params![reading.end, key, reading.start])
}

fn put_row(
    tx: &Tx,
    endpoint: EndpointId,
    id: &str,
    (message, fields): (&Message, &DeliveryFields),
    asked: &Range<Timestamp>,
) -> Result<()> {
    let known: Option<(Timestamp, DeliveryState, bool)> = tx.first(
        "SELECT * FROM deliveries WHERE endpoint_id = ? AND id = ?",
        params![endpoint, id],
        |row| {
            let is_gone = row.get::<_, Option<Timestamp>>("gone_at")?.is_some();
            Ok((row.get("read_at")?, deliveries::state(row)?, is_gone))
        },
    )?;
    // A request that began later, in another task or process, has stored what is newer.
    if known.as_ref().is_some_and(|(read_at, ..)| asked.start < *read_at && *read_at <= asked.end) {
        // This reading may still be the one that has restored the row's event.
        let sql = format!(
            "UPDATE deliveries SET event_key = {EVENT_OF_ROW} WHERE endpoint_id = ?1 AND id = ?2"
        );
        return tx.run(&sql, params![endpoint, id]).map(drop);
    }

    let DeliveryState { status, attempts, last_attempt_at, next_retry_at } = &fields.state;
    let sql = format!(
        "INSERT INTO deliveries (endpoint_id, id, merchant_id, webhook_id, event_type, created_at,
             occurred_at, status, attempts, last_attempt_at, next_retry_at, read_at, object,
             event_key)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, {EVENT_OF_ROW})
         ON CONFLICT DO UPDATE SET (merchant_id, webhook_id, event_type, created_at, occurred_at,
             status, attempts, last_attempt_at, next_retry_at, read_at, event_key, gone_at)
             = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, excluded.event_key, NULL)
         RETURNING key"
    );
    let key: DeliveryKey = tx.value(
        &sql,
        params![
            endpoint,
            id,
            fields.merchant_id,
            fields.webhook_id,
            message.event_type,
            fields.created_at,
            message.occurred_at,
            status,
            attempts,
            last_attempt_at,
            next_retry_at,
            asked.start,
            fields.object,
        ],
    )?;
    let has_changed = known.as_ref().is_none_or(|(_, state, _)| *state != fields.state);
    if has_changed {
        tx.run(
            "INSERT INTO delivery_changes VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            params![key, asked.end, status, attempts, last_attempt_at, next_retry_at],
        )?;
    }
    if has_changed || known.is_some_and(|(.., was_gone)| was_gone) {
        tx.touch(Topic::Deliveries);
    }
    Ok(())
}
