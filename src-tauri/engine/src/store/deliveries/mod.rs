//! Reads the copy of the delivery logs, and records what was done about their rows here.

pub(crate) mod mirror;

use std::collections::HashMap;

use mirror::PULLED;
use rusqlite::{Connection, Row, params};

use crate::{
    domain::{
        Delivery, DeliveryChange, DeliveryDetail, DeliveryFilter, DeliveryKey, DeliveryState,
        DeliverySummary, EndpointId, EndpointRow, Error, EventKey, ForwardId, ProviderOptions,
        Result, Share, Source, Standing, Timestamp,
    },
    store::{
        db::{Condition, Json, Queries, Topic, Tx, glob},
        events,
    },
};

// These two are written exactly as in their partial indexes, or SQLite would not use those.
pub(crate) const PENDING: &str = "status = 'pending' AND gone_at IS NULL";
const NEVER_HANDLED: &str = "status = 'failed' AND NOT handled";
/// A forward whose attempts all failed is a dead letter of its own.
const ON_NO_ROUTE: &str = "NOT EXISTS (
    SELECT 1 FROM forwards f INDEXED BY forwards_of_event
    WHERE f.event_key = d.event_key AND (f.state = 'queued' OR (f.state = 'dead' AND f.latest)))";
const STANDING: &str = "CASE WHEN status = 'delivered' THEN 'delivered'
                             WHEN status = 'failed' THEN iif(handled, 'handled_here', 'never_handled')
                             WHEN status = 'pending' AND gone_at IS NULL THEN 'pending'
                             ELSE 'unknown' END";

/// Newest first.
pub(crate) fn page(
    db: &Connection,
    filter: &DeliveryFilter,
    before: Option<DeliveryKey>,
    limit: u32,
) -> Result<Vec<Delivery>> {
    let mut condition = condition(filter);
    condition.and_given("(id, key) < (SELECT id, key FROM deliveries WHERE key = ?)", before);
    first_rows(db, condition, "id DESC, key DESC", limit)
}

/// Those just newer than `after`, newest first.
pub(crate) fn page_after(
    db: &Connection,
    filter: &DeliveryFilter,
    after: DeliveryKey,
    limit: u32,
) -> Result<Vec<Delivery>> {
    let mut condition = condition(filter);
    condition.and_given("(id, key) > (SELECT id, key FROM deliveries WHERE key = ?)", Some(after));
    let mut page = first_rows(db, condition, "id, key", limit)?;
    page.reverse();
    Ok(page)
}

fn first_rows(
    db: &Connection,
    mut condition: Condition,
    order: &str,
    limit: u32,
) -> Result<Vec<Delivery>> {
    condition.bind(limit);
    let mut page = Vec::new();
    select(db, &condition, &format!("{order} LIMIT ?"), |delivery| {
        page.push(delivery);
        Ok(())
    })?;
    Ok(page)
}

/// Visits them oldest first, without loading them all into memory.
pub(crate) fn each(
    db: &Connection,
    filter: &DeliveryFilter,
    visit: impl FnMut(Delivery) -> Result<()>,
) -> Result<()> {
    select(db, &condition(filter), "id, key", visit)
}

/// Returns the detail of the newest delivery that `filter` selects.
pub(crate) fn detail(db: &Connection, filter: &DeliveryFilter) -> Result<DeliveryDetail> {
    let delivery = page(db, filter, None, 1)?.pop().ok_or_else(|| Error::gone("delivery"))?;
    let history = db.all(
        "SELECT * FROM delivery_changes WHERE delivery_key = ? ORDER BY id",
        [delivery.key],
        |row| Ok(DeliveryChange { seen_at: row.get("seen_at")?, state: state(row)? }),
    )?;
    Ok(DeliveryDetail { delivery, history })
}

pub(crate) fn summary(db: &Connection, filter: &DeliveryFilter) -> Result<DeliverySummary> {
    let condition = condition(filter);
    let groups: Vec<([Option<String>; 2], Standing, u64)> = db.all(
        &format!(
            "SELECT webhook_id, event_type, {STANDING}, count(*) FROM deliveries d WHERE {}
             GROUP BY 1, 2, 3",
            condition.sql()
        ),
        condition.params(),
        |row| Ok(([row.get(0)?, row.get(1)?], row.get(2)?, row.get(3)?)),
    )?;

    let mut summary = DeliverySummary::default();
    let mut shares: [HashMap<String, (u64, u64)>; 2] = Default::default();
    for (values, standing, count) in groups {
        summary.total += count;
        *match standing {
            Standing::Delivered => &mut summary.delivered,
            Standing::Pending => &mut summary.pending,
            Standing::HandledHere => &mut summary.handled_here,
            Standing::NeverHandled => &mut summary.never_handled,
            Standing::Unknown => &mut summary.unknown,
        } += count;
        let has_failed = matches!(standing, Standing::HandledHere | Standing::NeverHandled);
        for (shares, value) in shares.iter_mut().zip(values) {
            let Some(value) = value else { continue };
            let (total, failed) = shares.entry(value).or_default();
            *total += count;
            *failed += if has_failed { count } else { 0 };
        }
    }
    [summary.by_webhook, summary.by_type] = shares.map(|shares| {
        let mut shares: Vec<_> = shares
            .into_iter()
            .map(|(value, (total, failed))| Share { value, total, failed })
            .collect();
        shares.sort_by(|a, b| b.failed.cmp(&a.failed).then_with(|| a.value.cmp(&b.value)));
        shares
    });
    Ok(summary)
}

/// How many are pending within the endpoint's filters, and the time of the oldest.
pub(crate) fn pending(db: &Connection, endpoint: &EndpointRow) -> Result<(u64, Option<Timestamp>)> {
    let ProviderOptions { event_type, webhook, .. } = &endpoint.options;
    let sql = format!(
        "SELECT count(*), min(occurred_at) FROM deliveries INDEXED BY deliveries_pending
         WHERE {PULLED} AND {PENDING}"
    );
    let found = db.first(&sql, params![endpoint.id, event_type, webhook], |row| row.try_into())?;
    Ok(found.unwrap_or_default())
}

pub(crate) fn count_dead(db: &Connection, endpoint: EndpointId) -> Result<u64> {
    let sql = format!(
        "SELECT count(*) FROM deliveries d INDEXED BY deliveries_unhandled
         WHERE endpoint_id = ? AND {}",
        dead()
    );
    db.value(&sql, [endpoint])
}

/// The latest change to a dead one that is not history.
pub(crate) fn last_failure(db: &Connection, endpoint: EndpointId) -> Result<Option<i64>> {
    let sql = format!(
        "SELECT max((SELECT max(id) FROM delivery_changes WHERE delivery_key = d.key))
         FROM deliveries d INDEXED BY deliveries_unhandled
         WHERE endpoint_id = ? AND {} AND NOT (SELECT is_history FROM events WHERE key = event_key)",
        dead()
    );
    db.value(&sql, [endpoint])
}

pub(crate) fn has_several_webhooks(db: &Connection, endpoint: EndpointId) -> Result<bool> {
    db.value(
        "SELECT (SELECT min(webhook_id) FROM deliveries WHERE endpoint_id = ?1)
             IS NOT (SELECT max(webhook_id) FROM deliveries WHERE endpoint_id = ?1)",
        [endpoint],
    )
}

/// The dead letters among those that `filter` picks.
pub(crate) fn dead_keys(db: &Connection, filter: &DeliveryFilter) -> Result<Vec<DeliveryKey>> {
    let mut condition = condition(filter);
    condition.and(dead());
    let sql = format!("SELECT key FROM deliveries d WHERE {}", condition.sql());
    db.all(&sql, condition.params(), |row| row.get(0))
}

/// Returns 1 if it was still a dead letter.
pub(crate) fn discard(tx: &Tx, key: DeliveryKey) -> Result<u64> {
    tx.touch(Topic::Deliveries);
    tx.run(&format!("UPDATE deliveries AS d SET discarded = 1 WHERE key = ? AND {}", dead()), [key])
}

/// For a forward that its handler has accepted, whether or not its event is a delivery.
pub(crate) fn handled(tx: &Tx, forward: ForwardId) -> Result<()> {
    let sql = "UPDATE deliveries SET handled = 1
               WHERE event_key = (SELECT event_key FROM forwards WHERE id = ?)";
    tx.run(sql, [forward]).map(drop)
}

pub(crate) fn is_handled(db: &Connection, event: EventKey) -> Result<bool> {
    db.value("SELECT EXISTS (SELECT 1 FROM deliveries WHERE event_key = ? AND handled)", [event])
}

pub(crate) fn state(row: &Row) -> rusqlite::Result<DeliveryState> {
    Ok(DeliveryState {
        status: row.get("status")?,
        attempts: row.get("attempts")?,
        last_attempt_at: row.get("last_attempt_at")?,
        next_retry_at: row.get("next_retry_at")?,
    })
}

pub(crate) fn dead() -> String {
    format!("{NEVER_HANDLED} AND NOT discarded AND {ON_NO_ROUTE}")
}

fn condition(filter: &DeliveryFilter) -> Condition<'_> {
    let mut condition = Condition::default();
    condition.and_given("endpoint_id = ?", filter.endpoint);
    condition.and_given("event_type GLOB ?", filter.event_type.as_deref().map(glob));
    condition.and_given("webhook_id = ?", filter.webhook.as_deref());
    condition.and_given("status = ?", filter.status);
    condition.and_given(&format!("{STANDING} = ?"), filter.standing);
    condition.and_given("occurred_at >= ?", filter.since);
    condition.and_given("occurred_at < ?", filter.until);
    condition.and_given("id = ?", filter.id.as_deref());
    let keys =
        filter.keys.as_ref().map(|keys| Json(keys.iter().map(|key| key.0).collect::<Vec<_>>()));
    condition.and_given("key IN (SELECT value FROM json_each(?))", keys);
    match filter.dead {
        Some(true) => condition.and(dead()),
        Some(false) => condition.and(format!("({}) IS NOT TRUE", dead())),
        None => {}
    }
    condition
}

fn select(
    db: &Connection,
    condition: &Condition,
    order: &str,
    mut visit: impl FnMut(Delivery) -> Result<()>,
) -> Result<()> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT *, {STANDING} AS standing,
                (SELECT name FROM endpoints p WHERE p.id = endpoint_id) AS endpoint
         FROM deliveries d WHERE {} ORDER BY {order}",
        condition.sql()
    ))?;
    let mut rows = statement.query(condition.params())?;
    while let Some(row) = rows.next()? {
        let event: Option<EventKey> = row.get("event_key")?;
        visit(Delivery {
            key: row.get("key")?,
            endpoint_id: row.get("endpoint_id")?,
            endpoint: row.get("endpoint")?,
            id: row.get("id")?,
            object: row.get("object")?,
            merchant_id: row.get("merchant_id")?,
            webhook_id: row.get("webhook_id")?,
            event_type: row.get("event_type")?,
            created_at: row.get("created_at")?,
            state: state(row)?,
            read_at: row.get("read_at")?,
            gone_at: row.get("gone_at")?,
            standing: row.get("standing")?,
            event: event.map(|key| events::get(db, key)).transpose()?,
        })?;
    }
    Ok(())
}

/// How many rows have been deleted from the copies of delivery logs, within the filter's endpoint
/// and times. Ids are in the order of time, so the nearest rows outside the times bound them.
pub(crate) fn count_deleted(db: &Connection, filter: &DeliveryFilter) -> Result<u64> {
    let sql =
        "SELECT id FROM endpoints WHERE handover = ? AND NOT removed AND coalesce(id = ?, TRUE)";
    let logs: Vec<EndpointId> =
        db.all(sql, params![Source::Log, filter.endpoint], |row: &Row| row.get(0))?;
    let sql = "SELECT count(*) FROM receipts WHERE endpoint_id = ?1 AND copy = x''
        AND provider_id > coalesce(
            (SELECT max(id) FROM deliveries WHERE endpoint_id = ?1 AND occurred_at < ?2), '')
        AND provider_id < coalesce(
            (SELECT min(id) FROM deliveries WHERE endpoint_id = ?1 AND occurred_at >= ?3), char(0x10FFFF))
        AND NOT EXISTS (SELECT 1 FROM deliveries WHERE endpoint_id = ?1 AND id = provider_id)";
    logs.into_iter().map(|log| db.value::<u64>(sql, params![log, filter.since, filter.until])).sum()
}
