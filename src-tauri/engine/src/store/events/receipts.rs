//! A receipt records that one copy of a message has arrived. It stays when its event is deleted.

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{EndpointId, EventKey, Result, Timestamp},
    store::db::{BLOCK_KEYS, Json, Queries, Tx},
};

/// The `copy` of the one event of an id that may be forwarded.
pub(crate) const FORWARDABLE: &[u8] = &[];

pub(crate) struct Receipt {
    pub(crate) endpoint: EndpointId,
    pub(crate) provider_id: String,
    /// Tells this copy from other copies with the same id.
    pub(crate) copy: Vec<u8>,
}

/// Which other copies of an id count as the same message in [`find`].
#[derive(Clone, Copy)]
pub(crate) enum OtherCopies<'a> {
    None,
    All,
    /// Those that have this body, and those whose event has been deleted.
    WithBody(&'a [u8]),
}

/// Finds the event of this copy, of the forwardable copy or of one of `others`. Returns its key,
/// and whether it is still stored.
pub(crate) fn find(
    db: &Connection,
    receipt: &Receipt,
    others: OtherCopies,
) -> Result<Option<(EventKey, bool)>> {
    let (takes_all, body) = match others {
        OtherCopies::None => (false, None),
        OtherCopies::All => (true, None),
        OtherCopies::WithBody(body) => (false, Some(body)),
    };
    db.first(
        "SELECT event_key, c.event_key IS NOT NULL AS kept
         FROM receipts LEFT JOIN contents c USING (event_key)
         WHERE endpoint_id = ?1 AND provider_id = ?2
             AND (copy IN (?3, ?4) OR ?5 OR (?6 IS NOT NULL AND coalesce(c.body = ?6, TRUE)))
         ORDER BY kept DESC",
        params![receipt.endpoint, receipt.provider_id, FORWARDABLE, receipt.copy, takes_all, body],
        |row| row.try_into(),
    )
}

/// Returns the event of this receipt, and whether it has `body`. That is `None` if it has been
/// deleted.
pub(crate) fn compare_body(
    db: &Connection,
    receipt: &Receipt,
    body: &[u8],
) -> Result<Option<(EventKey, Option<bool>)>> {
    let sql = "SELECT event_key, c.body = ? FROM receipts LEFT JOIN contents c USING (event_key)
               WHERE endpoint_id = ? AND provider_id = ? AND copy = ?";
    db.first(sql, params![body, receipt.endpoint, receipt.provider_id, receipt.copy], |row| {
        row.try_into()
    })
}

/// Returns those of `ids` of which a forwardable copy has arrived.
pub(crate) fn forwardable_among(
    db: &Connection,
    endpoint: EndpointId,
    ids: &[String],
) -> Result<Vec<String>> {
    let sql = "SELECT provider_id FROM receipts WHERE endpoint_id = ? AND copy = ?
                   AND provider_id IN (SELECT value FROM json_each(?))";
    db.all(sql, params![endpoint, FORWARDABLE, Json(ids)], |row| row.get(0))
}

pub(crate) fn insert(tx: &Tx, receipt: &Receipt, event: EventKey) -> Result<()> {
    let sql = "INSERT INTO receipts VALUES (?, ?, ?, ?)";
    tx.run(sql, params![receipt.endpoint, receipt.provider_id, receipt.copy, event]).map(drop)
}

/// Points the receipts of a deleted event at the event that restores it.
pub(crate) fn restore(
    tx: &Tx,
    receipt: &Receipt,
    deleted: EventKey,
    restored: EventKey,
) -> Result<()> {
    let sql = "UPDATE receipts SET event_key = ?
               WHERE endpoint_id = ? AND provider_id = ? AND event_key = ?";
    tx.run(sql, params![restored, receipt.endpoint, receipt.provider_id, deleted]).map(drop)
}

/// Makes `key` the copy of its id that may be forwarded, unless another copy is. Returns whether it
/// is.
pub(crate) fn claim(tx: &Tx, key: EventKey, forwardable: &[u8]) -> Result<bool> {
    tx.value(
        "INSERT INTO receipts SELECT endpoint_id, provider_id, ?, key FROM events WHERE key = ?2
         ON CONFLICT DO UPDATE SET event_key = event_key RETURNING event_key = ?2",
        params![forwardable, key],
    )
}

/// Gives the event's receipt another `copy`, so that the event is no longer the forwardable one.
pub(crate) fn replace_copy(tx: &Tx, key: EventKey, copy: &[u8]) -> Result<()> {
    tx.run(
        "UPDATE OR REPLACE receipts SET copy = ?1 WHERE event_key = ?2
             AND (endpoint_id, provider_id) = (SELECT endpoint_id, provider_id FROM events
                                               WHERE key = ?2)",
        params![copy, key],
    )?;
    Ok(())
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

/// Does nothing if its event has been restored in the meantime.
pub(crate) fn delete(tx: &Tx, receipt: Receipt) -> Result<u64> {
    tx.run(
        "DELETE FROM receipts WHERE (endpoint_id, provider_id, copy) = (?, ?, ?)
             AND NOT EXISTS (SELECT 1 FROM events WHERE key = event_key)",
        params![receipt.endpoint, receipt.provider_id, receipt.copy],
    )
}
