//! What the user gives besides a command's own arguments.

mod env_file;
mod environment;
pub(crate) mod file;
mod import_flags;
mod or_none;
pub(crate) mod prompt;
pub(crate) mod query;
mod reception_flags;
mod route_flags;
mod set_flags;
mod target_flags;

pub(crate) use environment::{Environment, Variable};
pub(crate) use import_flags::ImportFlags;
pub(crate) use or_none::OrNone;
pub(crate) use reception_flags::ReceptionFlags;
pub(crate) use route_flags::RouteFlags;
pub(crate) use set_flags::SetFlags;
pub(crate) use target_flags::{
    AttemptFlags, HeaderFlags, TargetFlags, millis, refuse_without_target,
};
