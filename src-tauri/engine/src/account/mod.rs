//! Hookbase's management API: reading an account, and the changes that Creel makes in it.
//!
//! One rule runs through it. A call that changes something and gets no answer may have happened,
//! so it is recorded before it is sent and never simply sent again.

mod background;
mod client;
mod dlq;
mod pages;
mod plan;
mod read;
mod rotate;
mod setup;
pub(crate) mod wire;

pub(crate) use background::keep_reading;
pub(crate) use client::Client;
pub(crate) use dlq::Repeats;
pub(crate) use plan::Plan;
pub(crate) use rotate::unanswered;
