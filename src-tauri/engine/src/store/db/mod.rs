//! The connections to the database, and what all queries share.

mod answers;
mod columns;
mod condition;
mod connections;
mod damage;
mod functions;
mod indexing;
mod listings;
pub(super) mod packing;
mod queries;
mod slice;
#[cfg(test)]
mod tests;
mod topics;
pub(crate) mod word_index;
mod writer;

pub(super) use columns::{Json, Named, json};
pub(super) use condition::{Condition, glob};
#[cfg(test)]
pub(super) use connections::connect;
pub(crate) use connections::{Lane, Store, stored_bytes};
pub(crate) use damage::find_damage;
pub(super) use functions::digest;
pub(crate) use indexing::Indexer;
pub(super) use indexing::indexed_through;
pub(super) use listings::BLOCK_KEYS;
pub(super) use queries::{MapRow, Queries};
pub(crate) use slice::Slice;
pub(crate) use topics::{Topic, Watch};
pub(crate) use writer::{Durability, Tx};
