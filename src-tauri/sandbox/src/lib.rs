//! Stand-in webhook providers on loopback, with a sample handler and a shop that makes traffic.
//!
//! Creel reaches the sandbox over HTTP like any provider. The two share no code, so that each
//! checks the other. `docs/sandbox.md` describes the HTTP interface.

mod clock;
mod context;
mod control;
mod delivery_log;
mod error;
mod fault;
mod handler;
mod hookbase;
mod rate_limit;
mod refusal;
mod sandbox;
mod seed;
mod server;
mod shop;
mod store;
mod traffic;

pub use clock::{Clock, SystemClock};
pub use delivery_log::{Delivery, DeliveryLog, DeliveryStatus, LogRequest, NewDelivery};
pub use error::Error;
pub use fault::Fault;
pub use hookbase::{ApiCall, Endpoint, Flaw, Message, Poll, Signing};
pub use sandbox::{Options, Sandbox};
