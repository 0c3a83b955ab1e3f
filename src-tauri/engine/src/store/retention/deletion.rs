//! Which events may be deleted in bulk.

use rusqlite::{Connection, Row};

use crate::{
    domain::{Deletion, EventKey, Result, Timestamp},
    store::{
        db::{Queries, Tx},
        deliveries::{PENDING, dead},
        events,
        search::Search,
    },
};

/// An SQL condition that is true if the event `e` may be deleted only by its key.
pub(super) fn protected() -> String {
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
    let parts: Vec<(u64, u64)> = search.select(db, &columns, |row: &Row| row.try_into())?;
    Ok(Deletion {
        events: parts.iter().map(|(all, protected)| all - protected).sum(),
        protected: parts.iter().map(|(_, protected)| protected).sum(),
    })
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

/// Returns whether it was deleted. The copy of its delivery is deleted too, unless that records a
/// failure.
pub(crate) fn delete_unprotected(tx: &Tx, key: EventKey) -> Result<bool> {
    let sql =
        format!("SELECT EXISTS (SELECT 1 FROM events e WHERE key = ? AND NOT {})", protected());
    if !tx.value::<bool>(&sql, [key])? {
        return Ok(false);
    }
    tx.run("DELETE FROM deliveries WHERE event_key = ? AND status IS NOT 'failed'", [key])?;
    events::delete(tx, key).map(|count| count > 0)
}
