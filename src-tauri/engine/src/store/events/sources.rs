//! Events that refer to their endpoint by its name: imported ones, and edits of those.

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{EndpointId, EventKey, Result},
    store::db::{Queries, Slice, Topic, Tx},
};

/// Those up to the key `?2` that carry the name `?1`, which the endpoint `?3` no longer has.
fn outdated() -> String {
    const HAS_OLD_NAME: &str = "source = ?1 COLLATE NOCASE
        AND source <> (SELECT name FROM endpoints WHERE id = ?3 AND NOT removed) COLLATE BINARY";
    format!(
        "SELECT key FROM listings INDEXED BY listings_on_shelf
         WHERE key <= ?2 AND shelf IN (SELECT id FROM shelves WHERE {HAS_OLD_NAME})
         UNION ALL SELECT key FROM unlisted WHERE key <= ?2 AND {HAS_OLD_NAME}"
    )
}

pub(crate) fn rename(
    tx: &Tx,
    slice: &Slice,
    endpoint: EndpointId,
    old_name: &str,
    through: EventKey,
) -> Result<()> {
    let sql = format!("{} LIMIT ?4", outdated());
    let outdated: Vec<EventKey> =
        tx.all(&sql, params![old_name, through, endpoint, Slice::LIMIT], |row: &Row| row.get(0))?;
    for key in slice.take(outdated) {
        tx.touch(Topic::Events);
        let sql =
            "UPDATE events SET source = (SELECT name FROM endpoints WHERE id = ?) WHERE key = ?";
        tx.run(sql, params![endpoint, key])?;
    }
    Ok(())
}

pub(crate) fn count_outdated(
    db: &Connection,
    endpoint: EndpointId,
    old_name: &str,
    through: EventKey,
) -> Result<u64> {
    db.value(
        &format!("SELECT count(*) FROM ({})", outdated()),
        params![old_name, through, endpoint],
    )
}
