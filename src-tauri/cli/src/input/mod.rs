//! What the user gives besides a command's own arguments.

mod env_file;
mod environment;
mod file;
pub(crate) mod prompt;
mod route_flags;

pub(crate) use environment::{Environment, Variable};
pub(crate) use file::read_body;
pub(crate) use route_flags::RouteFlags;
