//! The receipts that have outlived their events.

use rusqlite::{Connection, Row, params};

use super::{Queries, Tx, listings::BLOCK_KEYS};
use crate::{DeliveryFilter, EndpointId, ProviderKind, Result, Timestamp};

pub(crate) struct Receipt {
    endpoint: EndpointId,
    provider_id: String,
    copy: Vec<u8>,
}

/// Up to `limit` of those whose events arrived before `moment` and have been deleted. A receipt has
/// no time of its own, so it counts as old only once its whole block of keys is.
pub(crate) fn older_than(
    db: &Connection,
    endpoint: EndpointId,
    moment: Timestamp,
    limit: usize,
) -> Result<Vec<Receipt>> {
    const OLD_BLOCKS: &str = "SELECT first_key FROM blocks WHERE last_received < ?1";
    if !db.value::<bool>(&format!("SELECT EXISTS ({OLD_BLOCKS})"), [moment])? {
        return Ok(Vec::new());
    }
    let sql = format!(
        "SELECT provider_id, copy FROM receipts
         WHERE endpoint_id = ?2 AND event_key - event_key % {BLOCK_KEYS} IN ({OLD_BLOCKS})
             AND NOT EXISTS (SELECT 1 FROM events WHERE key = event_key) LIMIT ?3"
    );
    db.all(&sql, params![moment, endpoint, limit], |row: &Row| {
        Ok(Receipt { endpoint, provider_id: row.get(0)?, copy: row.get(1)? })
    })
}

/// Leaves it alone if its event has been restored meanwhile.
pub(crate) fn delete(tx: &Tx, receipt: Receipt) -> Result<u64> {
    tx.run(
        "DELETE FROM receipts WHERE (endpoint_id, provider_id, copy) = (?, ?, ?)
             AND NOT EXISTS (SELECT 1 FROM events WHERE key = event_key)",
        params![receipt.endpoint, receipt.provider_id, receipt.copy],
    )
}

/// How many rows have been deleted from the copies of delivery logs, within the filter's endpoint
/// and times. Ids are in the order of time, so the nearest rows outside the times bound them.
pub(crate) fn count_deleted_deliveries(db: &Connection, filter: &DeliveryFilter) -> Result<u64> {
    let sql =
        "SELECT id FROM endpoints WHERE provider = ? AND NOT removed AND coalesce(id = ?, TRUE)";
    let logs: Vec<EndpointId> =
        db.all(sql, params![ProviderKind::DeliveryLog, filter.endpoint], |row: &Row| row.get(0))?;
    let sql = "SELECT count(*) FROM receipts WHERE endpoint_id = ?1 AND copy = x''
        AND provider_id > coalesce(
            (SELECT max(id) FROM deliveries WHERE endpoint_id = ?1 AND occurred_at < ?2), '')
        AND provider_id < coalesce(
            (SELECT min(id) FROM deliveries WHERE endpoint_id = ?1 AND occurred_at >= ?3), char(0x10FFFF))
        AND NOT EXISTS (SELECT 1 FROM deliveries WHERE endpoint_id = ?1 AND id = provider_id)";
    logs.into_iter().map(|log| db.value::<u64>(sql, params![log, filter.since, filter.until])).sum()
}
