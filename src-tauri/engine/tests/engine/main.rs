//! The engine against real parts: SQLite on disk, and the sandbox and a handler on loopback.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod support;

mod accounts;
mod creating;
mod dashboard;
mod debugging;
mod feeds;
mod forwarding;
mod holding;
mod keeping;
mod mirroring;
mod planning;
mod polling;
mod queues;
mod reconciling;
mod replaying;
mod requeuing;
mod searching;
mod sharing;
mod storage;
mod transferring;
