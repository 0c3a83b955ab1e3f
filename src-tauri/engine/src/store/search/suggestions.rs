//! Values that stored events have, for completing a query.

use rusqlite::Connection;

use super::Search;
use crate::{
    domain::{Result, Seek, body::Body},
    store::{db::Queries, events},
};

const SAMPLED_EVENTS: u32 = 200;
const MAX_SAMPLE: u32 = 64 << 10;

pub(crate) fn types(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT type FROM shelves WHERE type IS NOT NULL
               UNION SELECT type FROM unlisted WHERE type IS NOT NULL ORDER BY type LIMIT 5000";
    db.all(sql, [], |row| row.get(0))
}

pub(crate) fn ids(db: &Connection, start: &str) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT provider_id FROM events WHERE provider_id >= ? ORDER BY 1 LIMIT 20";
    db.all(sql, [start], |row| row.get(0))
}

pub(crate) fn endpoints(db: &Connection) -> Result<Vec<String>> {
    let sql = "SELECT name FROM endpoints WHERE NOT removed
         UNION SELECT source FROM shelves WHERE endpoint_id IS NULL
         UNION SELECT source FROM unlisted WHERE endpoint_id IS NULL";
    db.all(sql, [], |row| row.get(0))
}

pub(crate) fn paths(db: &Connection) -> Result<Vec<String>> {
    let sql =
        "SELECT DISTINCT path FROM (SELECT path FROM requests ORDER BY event_key DESC LIMIT ?)
               WHERE length(path) <= 160";
    db.all(sql, [SAMPLED_EVENTS], |row| row.get(0))
}

pub(crate) fn schemes(db: &Connection) -> Result<Vec<String>> {
    let sql =
        "SELECT DISTINCT scheme FROM (SELECT scheme FROM events ORDER BY key DESC LIMIT 5000)";
    db.all(sql, [], |row| row.get(0))
}

/// The names and the values of the newest events' headers.
pub(crate) fn headers(db: &Connection) -> Result<Vec<(String, String)>> {
    let sql = "SELECT DISTINCT lower(value ->> 0), value ->> 1
               FROM (SELECT headers FROM contents ORDER BY event_key DESC LIMIT ?), json_each(headers)";
    db.all(sql, [SAMPLED_EVENTS], |row| row.try_into())
}

pub(crate) fn each_recent_body(
    db: &Connection,
    search: &Search,
    mut visit: impl FnMut(Body),
) -> Result<()> {
    for key in search.keys(db, Seek::Newest, SAMPLED_EVENTS)? {
        if db.value::<u32>("SELECT size FROM events WHERE key = ?", [key])? <= MAX_SAMPLE {
            events::with_unpacked(db, key, |unpacked| visit(unpacked.body()))?;
        }
    }
    Ok(())
}
