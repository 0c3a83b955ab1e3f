//! What Creel talks to: the providers, the network on the way to them, and the handlers.

mod handler;
mod polls;
mod port;
mod provider;
mod published;
mod sender;
mod wire;

pub use handler::{Answer, Ending, Entry, Handler, Target};
pub use port::Port;
pub use provider::Provider;
pub use published::{Label, Ledger, Published, SecretUsed};
use wire::Wire;
