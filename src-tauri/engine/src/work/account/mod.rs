//! Hookbase's management API: reading an account, and the changes that Creel makes in it.
//!
//! One rule applies throughout. A call that changes something and gets no answer may have happened,
//! so it is recorded before it is sent, and is never simply repeated.

mod background;
mod client;
mod dlq;
mod pages;
mod plan;
mod read;
mod rotate;
mod save;
mod setup;

pub(crate) use background::keep_reading;
pub(crate) use client::Client;
pub(crate) use dlq::Repeats;
pub(crate) use save::save;
pub use setup::Created;
