//! The size of the largest message that an endpoint takes.

use crate::domain::{Error, Result};

/// What the database gives a new endpoint.
pub(crate) const DEFAULT_MESSAGE_MB: u32 = 64;
/// SQLite stores no value of 1,000 MB or more.
pub(crate) const MAX_MESSAGE_MB: u32 = 900;

pub(crate) fn check_size_limit(megabytes: u32) -> Result<u32> {
    if (1..=MAX_MESSAGE_MB).contains(&megabytes) {
        return Ok(megabytes);
    }
    let next_step = format!("Choose from 1 to {MAX_MESSAGE_MB} MB.");
    Err(Error::invalid("That size limit is out of range.", next_step))
}
