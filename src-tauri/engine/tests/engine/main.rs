//! The engine against real parts: SQLite on disk, and the sandbox and a handler on loopback.
#![allow(clippy::unwrap_used, unreachable_pub)]

mod support;

mod accounts;
mod acknowledging;
mod bulk_work;
mod creating;
mod damage;
mod dashboard;
mod dead_letter_jobs;
mod debugging;
mod feeds;
mod formats;
mod forwarding;
mod hinting;
mod holding;
mod in_flight;
mod indexing;
mod keeping;
mod layers;
mod limiting;
mod mirroring;
mod planning;
mod polling;
mod queues;
mod reconciling;
mod replaying;
mod requeuing;
mod searching;
mod self_pause;
mod sharing;
#[cfg(target_os = "linux")]
mod simulation;
mod storage;
mod transferring;
