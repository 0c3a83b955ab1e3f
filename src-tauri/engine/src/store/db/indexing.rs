//! Gives events their listings and their words, in the order of their keys.
//!
//! That costs more than storing an event, and less in large batches. So a process that has an
//! [`Indexer`] leaves it for later. A search reads the events that are not indexed yet one by one,
//! so their total weight is limited: a write that would pass the limit indexes the oldest of them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rusqlite::{Connection, Row};

use super::{
    Durability, Queries, Store, Topic, Tx,
    listings::{self, Lister},
    word_index,
};
use crate::domain::{EventKey, Result};

/// The work of indexing or searching an event is the size of its unpacked body, plus this.
const WEIGHT_OF_AN_EVENT: u64 = 256;
/// A search reads this much in about 150 ms.
const MAX_UNINDEXED_WEIGHT: u64 = 16 << 20;
/// Indexing this much takes about 25 ms.
const BATCH_WEIGHT: u64 = 512 << 10;

pub(super) struct Indexing {
    lister: Lister,
    indexers: AtomicUsize,
}

impl Indexing {
    pub(super) fn watching(writer: &mut Connection) -> Result<Self> {
        Ok(Self { lister: Lister::watching(writer)?, indexers: AtomicUsize::new(0) })
    }

    pub(super) fn before_commit(&self, tx: &Tx) -> Result<()> {
        let written = self.lister.take();
        written.list_again(tx)?;
        if let Some(first) = written.first_new_event {
            listings::widen_blocks(tx, first)?;
            let (added, total) = add_weight(tx, first)?;
            let allowed = if self.indexers.load(Relaxed) > 0 { MAX_UNINDEXED_WEIGHT } else { 0 };
            if total > allowed {
                // More than was added, so that what a killed process left behind gets less too.
                self.index_oldest(tx, BATCH_WEIGHT.max(2 * added))?;
            }
        }
        Ok(())
    }

    /// Indexes events until they weigh `budget`, and returns whether more are left.
    fn index_oldest(&self, tx: &Tx, budget: u64) -> Result<bool> {
        let (after, pages_before) = (indexed_through(tx)?, self.lister.index_pages());
        let (through, weight) = add_words(tx, after, budget)?;
        word_index::flush(tx)?;
        word_index::keep_up(tx, self.lister.index_pages() - pages_before)?;
        listings::list_new(tx, after, through)?;

        tx.touch(Topic::Indexing);
        tx.value(
            "UPDATE counters SET indexed_through = ?1, unindexed_weight = iif(
                 EXISTS (SELECT 1 FROM events WHERE key > ?1), max(unindexed_weight - ?2, 1), 0)
             RETURNING unindexed_weight > 0",
            (through, weight),
        )
    }
}

impl Store {
    /// Returns whether more is left.
    pub(crate) fn index_batch(&self, tx: &Tx) -> Result<bool> {
        self.0.indexing.index_oldest(tx, BATCH_WEIGHT)
    }
}

/// For as long as one exists, this process's writes leave their events to it.
pub(crate) struct Indexer(Store);

impl Indexer {
    pub(crate) fn new(store: Store) -> Self {
        store.0.indexing.indexers.fetch_add(1, Relaxed);
        Self(store)
    }

    pub(crate) async fn has_work(&self) -> Result<bool> {
        self.0.read(|db| db.value("SELECT unindexed_weight > 0 FROM counters", [])).await
    }

    /// Returns whether more is left. After a power cut, a batch may have to be indexed again.
    pub(crate) async fn index_batch(&self) -> Result<bool> {
        let store = self.0.clone();
        self.0.write_as(Durability::Unsynced, move |tx| store.index_batch(tx)).await
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.0.0.indexing.indexers.fetch_sub(1, Relaxed);
    }
}

/// The events up to this key are indexed, and later ones are not.
pub(crate) fn indexed_through(db: &Connection) -> Result<EventKey> {
    db.value("SELECT indexed_through FROM counters", [])
}

/// Returns the weight of the events from `first` on, and that of all which are not indexed.
fn add_weight(tx: &Tx, first: EventKey) -> Result<(u64, u64)> {
    let sql = "SELECT coalesce(sum(size + ?), 0) FROM events WHERE key >= ?";
    let added = tx.value::<u64>(sql, (WEIGHT_OF_AN_EVENT, first))? + tx.unpacked_growth.get();
    let sql =
        "UPDATE counters SET unindexed_weight = unindexed_weight + ? RETURNING unindexed_weight";
    Ok((added, tx.value(sql, [added])?))
}

/// Adds the words of the events after `after`, until that work weighs `budget`. Returns the last of
/// them, and their weight as they are stored. So the total stays too high until all are indexed.
fn add_words(db: &Connection, after: EventKey, budget: u64) -> Result<(EventKey, u64)> {
    let mut select = db.prepare_cached(&format!(
        "SELECT key, size, {} FROM events JOIN contents ON event_key = key WHERE key > ? ORDER BY key",
        word_index::TEXTS
    ))?;
    let mut rows = select.query([after])?;
    let (mut last, mut weight, mut work) = (after, 0, 0);
    while work < budget
        && let Some(row) = rows.next()?
    {
        let (key, size, body): (_, u64, _) = (row.get(0)?, row.get(1)?, text(row, 2)?);
        word_index::add(db, key, [body, text(row, 3)?, text(row, 4)?])?;
        last = key;
        weight += WEIGHT_OF_AN_EVENT + size;
        // A compressed body has more text than bytes.
        work += WEIGHT_OF_AN_EVENT + size.max(body.len() as u64);
    }
    Ok((last, weight))
}

fn text<'a>(row: &'a Row, column: usize) -> rusqlite::Result<&'a str> {
    Ok(row.get_ref(column)?.as_str_or_null()?.unwrap_or_default())
}
