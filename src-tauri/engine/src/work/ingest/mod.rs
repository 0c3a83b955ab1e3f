//! Decides what happens to a message that has arrived: whether it is new, whether it is held, and
//! which routes take it. All of it runs inside the caller's transaction.

mod copies;
mod judge;
mod live;
pub(crate) mod loops;
mod pulled;
mod pushed;
pub(crate) mod routing;

pub(crate) use judge::{Judge, release};
pub(crate) use live::{Passage, Ticket};
pub(crate) use pulled::{Reader, store_pulled};
pub(crate) use pushed::{Push, Pushed, store_pushed};
