//! What the reader hands on.

use std::sync::Arc;

use crate::domain::{BadLine, Hold, Message, Origin, Timestamp};

/// An event, or a part of a file that cannot be read.
pub(crate) type Item = Result<Found, BadLine>;

/// A message, with what an export says of its event beyond that.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) message: Message,
    /// An earlier import may have stored the same line without the type that was found for it.
    pub(crate) is_type_filled_in: bool,
    pub(crate) endpoint: Option<String>,
    pub(crate) received_at: Option<Timestamp>,
    /// Set if it was edited or composed.
    pub(crate) made: Option<Origin>,
    pub(crate) is_starred: bool,
    pub(crate) hold: Option<Hold>,
}

impl Found {
    pub(super) fn new(message: Message) -> Self {
        Self { message, ..Self::default() }
    }
}

pub(super) fn bad(file: &Arc<str>, line: u64, message: String) -> Item {
    Err(BadLine { file: file.to_string(), line, message })
}
