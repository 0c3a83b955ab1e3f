//! Events out of Creel and into it. See `docs/importing.md`.
//!
//! `forms` parses each kind of file, `read` turns files into whole messages, and `import` stores
//! them. Only the last needs a data folder.

mod export;
mod forms;
mod import;
mod line;
mod read;

pub(crate) use export::export;
pub(crate) use import::{import, preview};
pub use read::ImportSource;
pub(crate) use read::read_messages;
