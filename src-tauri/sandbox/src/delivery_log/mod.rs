//! Simulates a provider that offers only a read-only log of its deliveries.

mod api;
pub(crate) mod demo;
mod failure;
mod gate;
mod log;
mod row;
mod sender;
mod table;
mod webhook;

pub(crate) use api::router;
pub(crate) use failure::Code;
pub use log::DeliveryLog;
pub use row::{Delivery, DeliveryStatus, NewDelivery};
