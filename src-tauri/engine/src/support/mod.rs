//! The computer that Creel runs on: its clock, network, files, keychain, shell and log.

pub(crate) mod bell;
mod clock;
pub(crate) mod curl;
pub(crate) mod http;
mod keychain;
pub(crate) mod locks;
pub(crate) mod logging;
pub(crate) mod master_key;
mod network;
mod open_files;
pub(crate) mod permissions;
pub(crate) mod ports;
mod priority;
mod shell;
mod tasks;

pub use clock::{Clock, SystemClock};
pub(crate) use network::Network;
pub use open_files::raise_open_file_limit;
pub(crate) use priority::with_low_priority;
pub use shell::Shell;
pub(crate) use tasks::{compute, lock};
