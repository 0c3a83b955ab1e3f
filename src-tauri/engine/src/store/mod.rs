//! Reads and writes the rows of the SQLite database. The rules are in `work` and `domain`.

pub(crate) mod accounts;
mod db;
pub(crate) mod deliveries;
pub(crate) mod endpoints;
pub(crate) mod events;
#[cfg(test)]
mod growth_tests;
pub(crate) mod queue;
pub(crate) mod retention;
pub(crate) mod search;
pub(crate) mod state;

pub(crate) use db::{
    Durability, Indexer, Lane, Slice, Store, Topic, Tx, Watch, find_damage, stored_bytes,
    word_index,
};

/// The name of the database in the data folder.
pub(crate) const DATABASE_FILE: &str = "creel.db";

/// The layers above only pass this on. They run no SQL of their own.
pub(crate) use rusqlite::Connection;
