//! A scenario as a folder: a file for each body, and `scenario.toml`. See `docs/scenarios.md`.

mod folder;
mod format;
mod names;
mod read;
mod record;
mod save;

pub(crate) use format::INDEX_FILE;
pub(crate) use read::{is_scenario, read};
pub(crate) use record::record;
pub(crate) use save::save;
