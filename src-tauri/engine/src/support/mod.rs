//! The computer that Creel runs on: its clock, network, files, keychain and log.

mod clock;
pub(crate) mod http;
mod keychain;
pub(crate) mod locks;
pub(crate) mod logging;
pub(crate) mod master_key;
mod network;
pub(crate) mod permissions;
mod tasks;

pub use clock::{Clock, SystemClock};
pub(crate) use network::Network;
pub(crate) use tasks::lock;
