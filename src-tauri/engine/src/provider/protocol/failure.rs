use std::time::Duration;

use crate::domain::{Error, ErrorCode};

/// A failed poll: what to tell the user, and what to do next.
#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) error: Error,
    pub(crate) remedy: Remedy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Remedy {
    BackOff,
    /// Wait for as long as the provider asked.
    Wait(Duration),
    /// Back off and ask for fewer messages, in case the page was too large for the provider.
    SmallerPage,
    /// The page exceeded the size limit. Ask for fewer messages at once.
    TooLarge,
    /// Continue without the checkpoint.
    ForgetCheckpoint,
    /// Stop until the user acts.
    Halt,
    /// Stop until the user acts, also after a restart and in other processes, because retries do
    /// harm.
    HaltForGood,
}

impl Failure {
    /// The provider returned no page, for a reason that may be temporary.
    pub(crate) fn unavailable(message: String, remedy: Remedy) -> Self {
        let next_step = "Messages wait at the provider. If this continues, check your connection.";
        Self { error: Error::new(ErrorCode::ProviderAway, message, next_step), remedy }
    }
}

/// For a local failure, such as a full disk or a locked keychain.
impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, remedy: Remedy::BackOff }
    }
}

/// For a request outside the poll loop, which is not repeated.
impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}
