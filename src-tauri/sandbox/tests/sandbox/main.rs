//! The sandbox as its users meet it: over HTTP on loopback.

// Clippy's exemption for tests does not reach the functions that they share.
#![allow(clippy::unwrap_used)]

mod api;
mod control;
mod delivery_log;
mod faults;
mod polling;
mod pushing;
mod restart;
mod signing;
mod support;
mod traffic;
mod vendors;
