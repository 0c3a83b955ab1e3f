//! The computer that Creel runs on.

mod disk;
mod process;
mod vfs;

pub use disk::{Disk, Syncing};
pub use process::{Process, let_others_run};
