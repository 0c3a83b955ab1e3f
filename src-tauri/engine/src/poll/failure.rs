use std::time::Duration;

use crate::{Error, ErrorCode};

/// A poll that gave no page: what to tell the user, and what to do next.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) remedy: Remedy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Remedy {
    BackOff,
    /// The provider said how long.
    Wait(Duration),
    /// Back off and ask for less, in case the page's size was the trouble.
    SmallerPage,
    /// The page was past the size limit. Ask for less at once.
    TooLarge,
    /// Go on without the checkpoint.
    ForgetCheckpoint,
    /// Stop until the user acts.
    Halt,
    /// The same, and no restart or other process tries again, since retries do harm.
    HaltForGood,
}

impl Failure {
    /// The provider gave no page, for a reason that may pass.
    pub(super) fn away(message: String, remedy: Remedy) -> Self {
        let next_step = "Messages wait at the provider. If this lasts, check your connection.";
        Self { error: Error::new(ErrorCode::ProviderAway, message, next_step), remedy }
    }
}

/// Trouble on this side, such as a full disk or a locked keychain.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, remedy: Remedy::BackOff }
    }
}
