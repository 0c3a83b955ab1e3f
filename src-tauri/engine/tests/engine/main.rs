//! The engine against real parts: SQLite on disk, and the sandbox and a handler on loopback.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod support;

mod forwarding;
mod holding;
mod polling;
mod queues;
mod sharing;
mod storage;
