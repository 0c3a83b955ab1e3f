//! The engine's jobs, one folder each. A job may use the jobs below it:
//!
//! | level | jobs |
//! |---|---|
//! | 7 | `dead_letters`, `notify` |
//! | 6 | `account`, `project`, `receive`, `replay`, `scope`, `testing` |
//! | 5 | `deliveries`, `forward` |
//! | 4 | `endpoints`, `poll` |
//! | 3 | `indexing`, `jobs`, `retention`, `status`, `transfer` |
//! | 2 | `bulk`, `ingest`, `samples`, `scenarios`, `search`, `types` |
//! | 1 | `core` |

pub(crate) mod account;
pub(crate) mod bulk;
pub(crate) mod core;
pub(crate) mod dead_letters;
pub(crate) mod deliveries;
pub(crate) mod endpoints;
pub(crate) mod forward;
pub(crate) mod indexing;
pub(crate) mod ingest;
pub(crate) mod jobs;
pub(crate) mod notify;
pub(crate) mod other_processes;
pub(crate) mod poll;
pub(crate) mod project;
pub(crate) mod receive;
pub(crate) mod replay;
pub(crate) mod retention;
pub(crate) mod samples;
pub(crate) mod scenarios;
pub(crate) mod scope;
pub(crate) mod search;
pub(crate) mod status;
pub(crate) mod testing;
pub(crate) mod transfer;
pub(crate) mod types;
