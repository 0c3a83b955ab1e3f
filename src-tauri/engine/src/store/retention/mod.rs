//! Deleting events, and giving their space back.

pub(crate) mod deletion;
pub(crate) mod removal;
pub(crate) mod space;
