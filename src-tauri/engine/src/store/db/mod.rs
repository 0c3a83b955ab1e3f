//! The connections to the database, and what all queries share.

mod answers;
mod columns;
mod condition;
mod connections;
mod damage;
mod functions;
mod listings;
mod queries;
mod slice;
mod topics;
pub(crate) mod word_index;

pub(super) use columns::{Json, json};
pub(super) use condition::{Condition, glob};
#[cfg(test)]
pub(super) use connections::connect;
pub(crate) use connections::{Durability, Lane, Store, Tx, stored_bytes};
pub(crate) use damage::find_damage;
pub(super) use functions::digest;
pub(super) use listings::BLOCK_KEYS;
pub(super) use queries::{MapRow, Queries};
pub(crate) use slice::Slice;
pub(crate) use topics::{Topic, Watch};
