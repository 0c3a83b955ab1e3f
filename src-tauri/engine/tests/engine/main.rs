//! The engine against real parts: SQLite on disk, and the sandbox and a handler on loopback.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod support;

mod accounts;
mod creating;
mod dashboard;
mod forwarding;
mod holding;
mod mirroring;
mod polling;
mod queues;
mod reconciling;
mod requeuing;
mod sharing;
mod storage;
