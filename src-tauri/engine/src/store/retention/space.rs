//! How much of the database each event takes, and giving back the space of deleted ones.

use rusqlite::{Connection, Row};

use super::deletion::protected;
use crate::{
    domain::{EventKey, Result, Timestamp},
    store::db::{Queries, Tx},
};

/// The file shrinks by at most 4 MB at a time. A disk that releases more than that at once can
/// hold up other writes for half a second.
const PAGES_A_CUT: usize = 1024;
/// The tables whose rows go with their event, apart from the index of words.
const EVENT_TABLES: &str =
    "'events', 'contents', 'requests', 'listings', 'shelves', 'search_docsize',
                            'forwards', 'attempts', 'deliveries', 'delivery_changes'";
const WORD_TABLES: &str = "'search_data', 'search_idx'";

pub(crate) struct Footprint {
    pub(crate) key: EventKey,
    pub(crate) stored_at: Timestamp,
    pub(crate) is_protected: bool,
    pub(crate) bytes: f64,
}

/// Without the free pages.
pub(crate) fn used_bytes(db: &Connection) -> Result<u64> {
    let sql = "SELECT (page_count - freelist_count) * page_size
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
    db.value(sql, [])
}

/// What stays however many events are deleted, such as receipts and charts.
pub(crate) fn fixed_bytes(db: &Connection) -> Result<u64> {
    bytes_of_tables(db, &format!("tbl_name NOT IN ({EVENT_TABLES}, {WORD_TABLES})"))
}

/// Divides `total` bytes among all events, oldest first. This reads every event.
///
/// An event's share of the tables follows the sizes of its rows, attempts included. Its share of
/// the index of words follows the size of its body.
pub(crate) fn footprints(db: &Connection, total: u64) -> Result<Vec<Footprint>> {
    // The numbers are the bytes of the small columns and of the entries in indexes.
    let sql = format!(
        "SELECT key, coalesce(imported_at, received_at), {}, min(size, 16 << 20) + 50,
             200 + stored_size(size + octet_length(c.headers) + 25)
             + (SELECT total(40 + (
                    SELECT total(25 + stored_size(60 + octet_length(url) + length(response_body)
                        + coalesce(length(packed_headers), octet_length(request_headers) + octet_length(response_headers))))
                    FROM attempts WHERE forward_id = f.id))
                FROM forwards f INDEXED BY forwards_of_event WHERE f.event_key = e.key)
             + (SELECT total(40 + 2 * octet_length(concat(public_url, token))) FROM requests WHERE event_key = e.key)
             + (SELECT total(400) FROM deliveries INDEXED BY deliveries_of_event WHERE event_key = e.key)
         FROM events e CROSS JOIN contents c ON c.event_key = e.key ORDER BY key",
        protected()
    );
    let events: Vec<(EventKey, Timestamp, bool, f32, f32)> =
        db.all(&sql, [], |row: &Row| row.try_into())?;
    let (all_words, all_rows) = events.iter().fold((0.0, 0.0), |(words, rows), event| {
        (words + f64::from(event.3), rows + f64::from(event.4))
    });
    let index = bytes_of_tables(db, &format!("tbl_name IN ({WORD_TABLES})"))?;
    let (per_word, per_row) =
        (index as f64 / all_words, total.saturating_sub(index) as f64 / all_rows);
    let footprints = events.into_iter().map(|(key, stored_at, is_protected, words, rows)| {
        let bytes = f64::from(words) * per_word + f64::from(rows) * per_row;
        Footprint { key, stored_at, is_protected, bytes }
    });
    Ok(footprints.collect())
}

/// With their indexes.
fn bytes_of_tables(db: &Connection, condition: &str) -> Result<u64> {
    let sql = format!("SELECT name FROM sqlite_schema WHERE rootpage > 0 AND {condition}");
    let names: Vec<String> = db.all(&sql, [], |row: &Row| row.get(0))?;
    let sql = "SELECT pgsize FROM dbstat WHERE aggregate = TRUE AND name = ?";
    names.iter().map(|name| db.value::<u64>(sql, [name])).sum()
}

/// Cuts some free pages off the file, and returns whether more may be left.
pub(crate) fn shrink(tx: &Tx) -> Result<bool> {
    // The pragma returns an empty row for each page, and stops when no more rows are read.
    let sql = format!("PRAGMA incremental_vacuum({PAGES_A_CUT})");
    Ok(tx.all(&sql, [], |_: &Row| Ok(()))?.len() == PAGES_A_CUT)
}

pub(crate) fn has_free_pages(db: &Connection) -> Result<bool> {
    db.value("SELECT freelist_count > 0 FROM pragma_freelist_count", [])
}
