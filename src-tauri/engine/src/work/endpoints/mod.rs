//! Changes to an endpoint's name, address and secrets, and what follows from them.

mod address;
mod local;
mod rename;
mod secrets;
mod size_limit;

pub(crate) use address::{claim_address, readdress};
pub(crate) use local::{LocalChange, tell_local_endpoints};
pub(crate) use rename::check_name;
pub(crate) use secrets::NewSecrets;
pub(crate) use size_limit::{DEFAULT_MESSAGE_MB, MAX_MESSAGE_MB, check_size_limit};
