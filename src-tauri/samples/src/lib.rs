//! Sample webhooks, in each vendor's own form. A *story* is a sample of several events, which
//! share their ids.
//!
//! The crate is given its time and its randomness, and signs nothing. The samples are the files in
//! `data/`, and `data/README.md` explains how to add one.

mod catalog;
mod edit;
mod error;
mod json;
mod names;
mod placeholders;
mod sample;
mod setting;
mod template;

pub use error::Error;
pub use names::{all, find, of_vendor};
pub use sample::{Event, Sample};
