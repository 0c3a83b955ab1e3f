//! Decides what happens to a message that has arrived: whether it is new, whether it is held, and
//! which routes take it. All of it runs inside the caller's transaction.

mod copies;
mod identify;
mod judge;
mod live;
pub(crate) mod loops;
mod mailed;
mod pulled;
mod pushed;
pub(crate) mod routing;

pub(crate) use identify::{Identified, identify};
pub(crate) use judge::{Judge, release};
pub(crate) use live::{Passage, Ticket};
pub(crate) use mailed::store_mailed;
pub(crate) use pulled::{Reader, store_pulled};
pub(crate) use pushed::{MAX_HELD_BYTES, Push, Pushed, store_pushed};
