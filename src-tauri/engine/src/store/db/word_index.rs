//! Adds to the index of words, and merges its segments in steps of a bounded length.
//!
//! FTS5's own merging is turned off, because it makes one write pay for a share of the whole index.
//! FTS5 also ends a step by the pages that it has written. Deleted events write none, so a step is
//! short only if the index is compacted before most of it is deleted.

use rusqlite::{Connection, Row};

use super::{Queries, Slice};
use crate::domain::{EventKey, Result};

/// An event's texts, from `events` and `contents`. A phrase is found only within one of them.
pub(crate) const TEXTS: &str = "body_words(body, content_type, content_encoding, hold IS NOT NULL),
    words(type), words(provider_id)";
/// A page is rewritten once on each level, and even a huge index has fewer levels than this.
const MERGED_PER_NEW_PAGE: u64 = 8;
/// How many pages a compaction writes between two checks of the time.
const PAGES_A_STEP: i64 = 32;
/// One step is short enough even if it reads this many deleted events.
const FEW_DELETED: u64 = 1000;

/// No search names a column, so the body goes in the first, whatever that is called. Each of its
/// words takes two bytes less there.
pub(super) fn add(db: &Connection, key: EventKey, [body, event_type, id]: [&str; 3]) -> Result<()> {
    let sql = "INSERT INTO search (rowid, event_type, id, body) VALUES (?, ?, ?, ?)";
    db.run(sql, (key, body, event_type, id)).map(drop)
}

/// Writes the words that FTS5 still has in memory as a new segment.
pub(super) fn flush(db: &Connection) -> Result<()> {
    db.run("INSERT INTO search (search) VALUES ('flush')", []).map(drop)
}

/// Merges enough to keep up with `new_pages`.
pub(super) fn keep_up(db: &Connection, new_pages: u64) -> Result<()> {
    match new_pages {
        0 => Ok(()),
        _ => command(db, "merge", (new_pages * MERGED_PER_NEW_PAGE) as i64),
    }
}

/// Whether at least one of every `one_in` events in the index has been deleted.
pub(crate) fn has_deleted(db: &Connection, one_in: u64) -> Result<bool> {
    let deleted = count_deleted(db)?;
    let live = || db.value::<u64>("SELECT coalesce(sum(events), 0) FROM shelves", []);
    Ok(deleted > 0 && deleted.saturating_mul(one_in) >= deleted + live()?)
}

/// Whether further deletions would make the steps of the next compaction long.
pub(crate) fn must_be_compacted(db: &Connection) -> Result<bool> {
    Ok(count_deleted(db)? >= FEW_DELETED && has_deleted(db, 2)?)
}

/// Rewrites the index without the deleted events. Any process can continue where this stopped.
pub(crate) fn compact(db: &Connection, slice: &Slice) -> Result<()> {
    let sql = "SELECT deleted, compacting FROM word_index";
    let state = db.first(sql, [], |row: &Row| row.try_into())?;
    match state.unwrap_or((0_u64, 0_u64)) {
        (0, _) => return Ok(()),
        (_, 0) => {
            db.run("UPDATE word_index SET compacting = deleted", [])?;
            // A negative size starts a merge of the whole index.
            command(db, "merge", -PAGES_A_STEP)?;
        }
        _ => {}
    }
    // Otherwise FTS5 can overlook the merge that it has begun, once new events have added segments.
    command(db, "deletemerge", 1)?;
    while slice.admit() {
        let before = db.total_changes();
        command(db, "merge", PAGES_A_STEP)?;
        if db.total_changes() - before < 2 {
            db.run("UPDATE word_index SET deleted = deleted - compacting, compacting = 0", [])?;
            break;
        }
    }
    command(db, "deletemerge", 0)
}

fn count_deleted(db: &Connection) -> Result<u64> {
    db.value("SELECT deleted FROM word_index", [])
}

fn command(db: &Connection, name: &str, value: i64) -> Result<()> {
    db.run("INSERT INTO search (search, rank) VALUES (?, ?)", (name, value)).map(drop)
}
