//! The engine's internal records, which the store keeps and the jobs work with.

mod account;
mod endpoint;
mod exchange;
mod job;
mod message;
mod page;
mod poll_status;
mod project;
mod route;
mod scenario;
mod sealed;

pub(crate) use account::*;
pub(crate) use endpoint::*;
pub(crate) use exchange::*;
pub(crate) use job::*;
pub(crate) use message::*;
pub(crate) use page::*;
pub(crate) use poll_status::*;
pub(crate) use project::*;
pub(crate) use route::*;
pub(crate) use scenario::*;
pub(crate) use sealed::*;
