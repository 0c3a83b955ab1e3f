//! Keeps the search tables in step with the events.
//!
//! SQLite reports which rows a transaction wrote, and their events are listed again before it
//! commits. So no other query has to update these tables, and each event is listed once, however
//! often it changed.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, hash_map::Entry},
    sync::{Arc, Mutex},
};

use rusqlite::{Connection, Row, hooks::Action};

use super::{Queries, word_index};
use crate::{domain::Result, support::lock};

pub(crate) const BLOCK_KEYS: i64 = 4096;

/// What the open transaction has written.
#[derive(Default)]
struct Written {
    events: BTreeSet<i64>,
    forwards: BTreeSet<i64>,
    attempts: Vec<i64>,
    has_new_words: bool,
    index_pages: u64,
}

pub(super) struct Lister(Arc<Mutex<Written>>);

impl Lister {
    pub(super) fn watching(writer: &mut Connection) -> Result<Self> {
        let written = Arc::new(Mutex::<Written>::default());
        let lister = Self(written.clone());
        writer.update_hook(Some(move |action, _: &str, table: &str, id| match table {
            "events" => drop(lock(&written).events.insert(id)),
            "forwards" => drop(lock(&written).forwards.insert(id)),
            "attempts" => lock(&written).attempts.push(id),
            "search_docsize" if action == Action::SQLITE_INSERT => {
                lock(&written).has_new_words = true
            }
            "search_data" if action == Action::SQLITE_INSERT => lock(&written).index_pages += 1,
            _ => {}
        }))?;
        Ok(lister)
    }

    /// Ids that remain after a rollback do no harm, because those events are listed as they were.
    pub(super) fn catch_up(&self, db: &Connection) -> Result<()> {
        if lock(&self.0).has_new_words {
            word_index::flush(db)?;
            let new_pages = lock(&self.0).index_pages;
            word_index::keep_up(db, new_pages)?;
        }
        let Written { mut events, mut forwards, attempts, .. } =
            std::mem::take(&mut *lock(&self.0));
        let parent = |sql, id: i64| db.first(sql, [id], |row: &Row| row.get::<_, i64>(0));
        for id in attempts {
            forwards.extend(parent("SELECT forward_id FROM attempts WHERE id = ?", id)?);
        }
        for id in forwards {
            events.extend(parent("SELECT event_key FROM forwards WHERE id = ?", id)?);
        }
        let mut moves = Moves::default();
        events.into_iter().try_for_each(|key| moves.list(db, key))?;
        moves.tally(db)
    }
}

/// The columns of a shelf, in their order.
type Shelf =
    (Option<i64>, Option<String>, Option<String>, String, String, bool, bool, String, Option<u16>);

#[derive(Default)]
struct Moves {
    shelves: HashMap<Shelf, i64>,
    gained: HashMap<i64, i64>,
    /// As the columns of `blocks`, by the first key.
    blocks: BTreeMap<i64, [i64; 4]>,
}

impl Moves {
    fn list(&mut self, db: &Connection, key: i64) -> Result<()> {
        let sql =
            "SELECT endpoint_id, source, type, signature, origin, is_history, starred, forward,
                          status, happened_at, received_at FROM facets WHERE key = ?";
        let facets = db.first(sql, [key], |row: &Row| {
            Ok((Shelf::try_from(row)?, row.get::<_, i64>(9)?, row.get::<_, i64>(10)?))
        })?;
        let sql = "SELECT shelf FROM listings WHERE key = ?";
        let from = db.first(sql, [key], |row: &Row| row.get::<_, i64>(0))?;
        from.into_iter().for_each(|from| *self.gained.entry(from).or_default() -= 1);

        let Some((shelf, happened, received)) = facets else {
            return db.run("DELETE FROM listings WHERE key = ?", [key]).map(drop);
        };
        let to = self.id_of(db, shelf)?;
        *self.gained.entry(to).or_default() += 1;
        if from.is_none() {
            db.run("INSERT INTO listings VALUES (?, ?, ?, ?)", [key, to, happened, received])?;
            let block = self.blocks.entry(key - key % BLOCK_KEYS);
            let [a, b, c, d] = block.or_insert([happened, happened, received, received]);
            [*a, *b, *c, *d] =
                [happened.min(*a), happened.max(*b), received.min(*c), received.max(*d)];
        } else if from != Some(to) {
            db.run("UPDATE listings SET shelf = ? WHERE key = ?", [to, key])?;
        }
        Ok(())
    }

    fn id_of(&mut self, db: &Connection, shelf: Shelf) -> Result<i64> {
        let unknown = match self.shelves.entry(shelf) {
            Entry::Occupied(known) => return Ok(*known.get()),
            Entry::Vacant(unknown) => unknown,
        };
        let sql = "SELECT id FROM shelves
                   WHERE (endpoint_id, source, type, signature, origin, is_history, starred, forward, status)
                       IS (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let id = match db.first(sql, unknown.key().clone(), |row: &Row| row.get(0))? {
            Some(id) => id,
            None => {
                let sql = "INSERT INTO shelves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)";
                db.run(sql, unknown.key().clone()).map(|_| db.last_insert_rowid())?
            }
        };
        Ok(*unknown.insert(id))
    }

    fn tally(self, db: &Connection) -> Result<()> {
        for (shelf, gained) in self.gained.into_iter().filter(|&(_, gained)| gained != 0) {
            db.run("UPDATE shelves SET events = events + ? WHERE id = ?", [gained, shelf])?;
            if gained < 0 {
                db.run("DELETE FROM shelves WHERE id = ? AND events = 0", [shelf])?;
            }
        }
        for (first_key, [a, b, c, d]) in self.blocks {
            db.run(
                "INSERT INTO blocks VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE SET
                     first_happened = min(first_happened, ?2), last_happened = max(last_happened, ?3),
                     first_received = min(first_received, ?4), last_received = max(last_received, ?5)",
                [first_key, a, b, c, d],
            )?;
        }
        Ok(())
    }
}
