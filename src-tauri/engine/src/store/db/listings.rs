//! Keeps each indexed event on its shelf.
//!
//! SQLite reports which rows a transaction wrote, and their events are listed again before it
//! commits. So no other query has to update these tables, and each event is listed once, however
//! often it changed.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::{Arc, Mutex},
};

use rusqlite::{Connection, Row, hooks::Action};

use super::{Json, Queries};
use crate::{
    domain::{EventKey, Result},
    support::lock,
};

pub(crate) const BLOCK_KEYS: i64 = 4096;
/// The columns of a shelf, in their order.
const SHELF: &str =
    "endpoint_id, source, type, signature, origin, is_history, starred, forward, status";
type Shelf =
    (Option<i64>, Option<String>, Option<String>, String, String, bool, bool, String, Option<u16>);

/// What the open transaction has written. What remains after a rollback does no harm, because
/// those events are listed as they were.
#[derive(Default)]
pub(super) struct Written {
    pub(super) first_new_event: Option<EventKey>,
    index_pages: u64,
    changed_events: Vec<i64>,
    forwards: Vec<i64>,
    attempts: Vec<i64>,
}

pub(super) struct Lister(Arc<Mutex<Written>>);

impl Lister {
    pub(super) fn watching(writer: &mut Connection) -> Result<Self> {
        let written = Arc::new(Mutex::<Written>::default());
        let lister = Self(written.clone());
        writer.update_hook(Some(move |action, _: &str, table: &str, id| {
            let is_insert = action == Action::SQLITE_INSERT;
            match table {
                "events" if is_insert => {
                    lock(&written).first_new_event.get_or_insert(EventKey(id));
                }
                "events" => lock(&written).changed_events.push(id),
                "forwards" => lock(&written).forwards.push(id),
                "attempts" => lock(&written).attempts.push(id),
                "search_data" if is_insert => lock(&written).index_pages += 1,
                _ => {}
            }
        }))?;
        Ok(lister)
    }

    /// How many pages the index of words has gained in this transaction.
    pub(super) fn index_pages(&self) -> u64 {
        lock(&self.0).index_pages
    }

    /// Returns what has been written since the last call.
    pub(super) fn take(&self) -> Written {
        std::mem::take(&mut lock(&self.0))
    }
}

impl Written {
    /// Moves the indexed events whose rows have changed.
    pub(super) fn list_again(&self, db: &Connection) -> Result<()> {
        let Self { changed_events, forwards, attempts, .. } = self;
        if changed_events.is_empty() && forwards.is_empty() && attempts.is_empty() {
            return Ok(());
        }
        let listed: Vec<(EventKey, i64)> = db.all(
            "SELECT DISTINCT l.key, l.shelf FROM (
                 SELECT value AS key FROM json_each(?)
                 UNION ALL SELECT event_key FROM json_each(?) CROSS JOIN forwards f ON f.id = value
                 UNION ALL SELECT event_key FROM json_each(?) CROSS JOIN attempts a ON a.id = value
                     CROSS JOIN forwards f ON f.id = a.forward_id) changed
             CROSS JOIN listings l ON l.key = changed.key",
            [Json(changed_events), Json(forwards), Json(attempts)],
            |row: &Row| row.try_into(),
        )?;
        let (mut moves, sql) =
            (Moves::default(), format!("SELECT {SHELF} FROM facets WHERE key = ?"));
        for (key, from) in listed {
            moves.leave(from);
            match db.first(&sql, [key], |row: &Row| row.try_into())? {
                None => drop(db.run("DELETE FROM listings WHERE key = ?", [key])?),
                Some(shelf) => {
                    let sql = "UPDATE listings SET shelf = ?1 WHERE key = ?2 AND shelf <> ?1";
                    db.run(sql, (moves.enter(db, shelf)?, key))?;
                }
            }
        }
        moves.tally(db)
    }
}

/// Lists the events after `after`, up to `through`, for the first time.
pub(super) fn list_new(db: &Connection, after: EventKey, through: EventKey) -> Result<()> {
    let sql = format!(
        "SELECT {SHELF}, key, happened_at, received_at FROM facets WHERE key > ? AND key <= ?"
    );
    let events: Vec<(Shelf, [i64; 3])> = db.all(&sql, [after, through], |row: &Row| {
        Ok((row.try_into()?, [row.get(9)?, row.get(10)?, row.get(11)?]))
    })?;
    let mut moves = Moves::default();
    for (shelf, [key, happened, received]) in events {
        let shelf = moves.enter(db, shelf)?;
        db.run("INSERT INTO listings VALUES (?, ?, ?, ?)", [key, shelf, happened, received])?;
    }
    moves.tally(db)
}

/// Takes the times of the events from `first` on into the bounds of their blocks. This cannot wait
/// for their listings, because a block also dates the receipts of events that are deleted sooner.
pub(super) fn widen_blocks(db: &Connection, first: EventKey) -> Result<()> {
    let sql = "INSERT INTO blocks
               SELECT key - key % ?, min(happened_at), max(happened_at), min(received_at), max(received_at)
               FROM events WHERE key >= ? GROUP BY 1
               ON CONFLICT DO UPDATE SET
                   first_happened = min(first_happened, excluded.first_happened),
                   last_happened = max(last_happened, excluded.last_happened),
                   first_received = min(first_received, excluded.first_received),
                   last_received = max(last_received, excluded.last_received)";
    db.run(sql, (BLOCK_KEYS, first)).map(drop)
}

/// Counts the events that enter and leave each shelf.
#[derive(Default)]
struct Moves {
    shelves: HashMap<Shelf, i64>,
    gained: HashMap<i64, i64>,
}

impl Moves {
    fn leave(&mut self, shelf: i64) {
        *self.gained.entry(shelf).or_default() -= 1;
    }

    /// Returns the id of the shelf, which it makes if there is none.
    fn enter(&mut self, db: &Connection, shelf: Shelf) -> Result<i64> {
        let id = match self.shelves.entry(shelf) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(unknown) => {
                let id = find_or_make(db, unknown.key())?;
                *unknown.insert(id)
            }
        };
        *self.gained.entry(id).or_default() += 1;
        Ok(id)
    }

    fn tally(self, db: &Connection) -> Result<()> {
        for (shelf, gained) in self.gained.into_iter().filter(|&(_, gained)| gained != 0) {
            db.run("UPDATE shelves SET events = events + ? WHERE id = ?", [gained, shelf])?;
            if gained < 0 {
                db.run("DELETE FROM shelves WHERE id = ? AND events = 0", [shelf])?;
            }
        }
        Ok(())
    }
}

fn find_or_make(db: &Connection, shelf: &Shelf) -> Result<i64> {
    let sql = format!("SELECT id FROM shelves WHERE ({SHELF}) IS (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    if let Some(id) = db.first(&sql, shelf.clone(), |row: &Row| row.get(0))? {
        return Ok(id);
    }
    db.run("INSERT INTO shelves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", shelf.clone())?;
    Ok(db.last_insert_rowid())
}
