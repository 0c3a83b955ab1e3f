//! Works out the shape of a type from the bodies of its events. See `docs/types.md`.
//!
//! A [`Survey`] merges bodies into one tree of [`Node`]s, and `maps` decides which objects are keyed
//! by ids. The other modules each read one answer from that tree.

mod changes;
mod comparison;
mod fields;
mod json_schema;
mod kinds;
mod maps;
mod node;
mod path;
mod survey;
#[cfg(test)]
mod tests;
mod typescript;
mod values;

pub(crate) use changes::{Change, changes};
pub(crate) use comparison::differences;
pub(crate) use fields::fields;
pub(crate) use json_schema::json_schema;
pub(crate) use node::{Node, Position};
pub(crate) use survey::{MAX_DEPTH, MAX_FIELDS, MAX_KEY_BYTES, Survey};
pub(crate) use typescript::typescript;

const BIG_INTEGERS: &str = "It has had integers beyond 2^53, which JSON.parse rounds.";
