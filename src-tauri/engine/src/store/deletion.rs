//! Deleting many events, and giving their space back.

use rusqlite::{Connection, Row};

use super::{
    Queries, Tx,
    deliveries::{PENDING, dead},
    events,
    search::Search,
};
use crate::{Deletion, EventKey, Result, Timestamp};

/// What an event's rows take besides its body, roughly.
const OVERHEAD_BYTES: u64 = 1000;

/// True of an event `e` that only a deletion by its key may take.
fn protected() -> String {
    format!(
        "(e.starred OR e.hold IS NOT NULL OR e.unrouted
          OR EXISTS (SELECT 1 FROM forwards f INDEXED BY forwards_of_event WHERE f.event_key = e.key
                     AND (f.state = 'queued' OR (f.state = 'dead' AND f.latest)))
          OR EXISTS (SELECT 1 FROM deliveries d INDEXED BY deliveries_of_event
                     WHERE d.event_key = e.key AND (({PENDING}) OR ({}))))",
        dead()
    )
}

pub(crate) fn count(db: &Connection, search: &Search) -> Result<Deletion> {
    let columns = format!(
        "count(*), coalesce(sum((SELECT {} FROM events e WHERE e.key = l.key)), 0)",
        protected()
    );
    let counts = search.select(db, &columns, |row: &Row| row.try_into())?;
    let (all, protected): (u64, u64) = counts.first().copied().unwrap_or_default();
    Ok(Deletion { events: all - protected, protected })
}

/// The unprotected events that were stored before `moment`, oldest first.
pub(crate) fn older_than(db: &Connection, moment: Timestamp) -> Result<Vec<EventKey>> {
    let sql = format!(
        "SELECT key FROM events e INDEXED BY events_by_age
         WHERE coalesce(imported_at, received_at) < ? AND NOT {} ORDER BY key",
        protected()
    );
    db.all(&sql, [moment], |row| row.get(0))
}

/// The oldest unprotected events whose deletion would bring the database down to about `bytes`. Where
/// no deletion could, those since `recent` stay.
pub(crate) fn beyond_size(db: &Connection, bytes: u64, recent: Timestamp) -> Result<Vec<EventKey>> {
    let used = used_bytes(db)?;
    if used <= bytes {
        return Ok(Vec::new());
    }
    let weight: u64 =
        db.value("SELECT coalesce(sum(size + ?), 0) FROM events", [OVERHEAD_BYTES])?;
    let mut excess = (weight as f64 * (used - bytes) as f64 / used as f64).ceil() as u64;
    let sql = format!(
        "SELECT key, size, coalesce(imported_at, received_at) FROM events e WHERE NOT {} ORDER BY key",
        protected()
    );
    let mut statement = db.prepare(&sql)?;
    let (mut rows, mut keys) = (statement.query([])?, Vec::new());
    while excess > 0
        && let Some(row) = rows.next()?
    {
        keys.push((row.get(0)?, row.get::<_, Timestamp>(2)?));
        excess = excess.saturating_sub(row.get::<_, u64>(1)? + OVERHEAD_BYTES);
    }
    Ok(keys.into_iter().filter(|&(_, at)| excess == 0 || at < recent).map(|(key, _)| key).collect())
}

/// Says whether it went. The copy of a delivery goes with it, unless it still says what failed.
pub(crate) fn delete_unprotected(tx: &Tx, key: EventKey) -> Result<bool> {
    let sql =
        format!("SELECT EXISTS (SELECT 1 FROM events e WHERE key = ? AND NOT {})", protected());
    if !tx.value::<bool>(&sql, [key])? {
        return Ok(false);
    }
    tx.run("DELETE FROM deliveries WHERE event_key = ? AND status IS NOT 'failed'", [key])?;
    events::delete(tx, key).map(|count| count > 0)
}

/// One step of dropping deleted events' words from the index. Says whether more are needed.
pub(crate) fn compact_index(tx: &Tx, is_first: bool) -> Result<bool> {
    const PAGES: i64 = 500;
    let before = tx.total_changes();
    // A negative size starts a merge of the whole index, and a positive one goes on with it.
    tx.run(
        "INSERT INTO search (search, rank) VALUES ('merge', ?)",
        [if is_first { -PAGES } else { PAGES }],
    )?;
    Ok(tx.total_changes() - before >= 2)
}

/// One step of cutting free pages off the file. Says whether more are needed.
pub(crate) fn shrink(tx: &Tx) -> Result<bool> {
    // It gives an empty row for each page, and stops when they are no longer asked for.
    Ok(!tx.all("PRAGMA incremental_vacuum(2000)", [], |_: &Row| Ok(()))?.is_empty())
}

pub(crate) fn has_free_pages(db: &Connection) -> Result<bool> {
    db.value("SELECT freelist_count > 0 FROM pragma_freelist_count", [])
}

fn used_bytes(db: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    db.value(sql, [])
}
