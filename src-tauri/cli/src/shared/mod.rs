//! What several commands need. No command imports another.

pub(crate) mod endpoints;
pub(crate) mod events;
pub(crate) mod project;
mod replay_answers;
pub(crate) mod replay_options;
pub(crate) mod replay_progress;
pub(crate) mod scheme_secrets;
pub(crate) mod sending;
pub(crate) mod setups;
