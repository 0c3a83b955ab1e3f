use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Timestamp;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and what to do about it, in whole sentences that hold no secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{message} {next_step}")]
#[ts(rename = "CreelError")]
#[non_exhaustive]
pub struct Error {
    pub code: ErrorCode,
    pub message: String,
    pub next_step: String,
}

/// The kinds of error that a caller can react to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The user's input cannot be used.
    Invalid,
    NotFound,
    /// It clashes with something that exists, or matches several things.
    Conflict,
    /// The event is held, so nothing may sign it.
    Held,
    /// Events are held, because their signatures do not match the endpoint's secret.
    WrongSecret,
    Storage,
    /// The database is not what Creel wrote, so it writes no more.
    Damaged,
    KeyStore,
    /// The provider did not return a page. Creel keeps trying.
    ProviderAway,
    RateLimited,
    TokenRefused,
    /// The provider refuses all requests for a while, after too many with a wrong key.
    LockedOut,
    EndpointGone,
    MessageTooLarge,
    CursorRefused,
    /// The events of some period may be lost.
    Gap,
    /// A local endpoint cannot open its port.
    PortTaken,
    ClockOff,
    HandlerAway,
    RoutePaused,
    NoSigningKey,
    /// The handler did not accept the latest event.
    HandlerFailed,
    /// A route's filters leave out every event.
    TakesNothing,
    /// A route's age limit is skipping events.
    TooOld,
    /// A local endpoint did not store a request, and told its sender so.
    RequestRefused,
    /// An event came back to the local endpoint that had forwarded it.
    ForwardingLoop,
    /// No connected account has the endpoint.
    NoAccount,
    /// The provider refused the API key.
    KeyRefused,
    /// The API key or the plan does not allow this one call.
    Forbidden,
    /// The provider refused the request as invalid.
    Refused,
    /// The provider now writes events in another version of its API. This is a notice.
    VersionChanged,
    /// A rewind has finished. This is a notice, not a failure.
    Rewound,
    /// A call that changes something got no answer, so it may or may not have happened.
    OutcomeUnknown,
    /// A test's reset or state command failed, or does not do its job.
    CommandFailed,
    /// A fault in Creel itself.
    Internal,
}

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { code, message: message.into(), next_step: next_step.into() }
    }

    pub(crate) fn invalid(message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self::new(ErrorCode::Invalid, message, next_step)
    }

    /// The error for something that was asked for by id, and has just been deleted.
    pub(crate) fn gone(what: &str) -> Self {
        let message = format!("That {what} no longer exists.");
        Self::new(ErrorCode::NotFound, message, "Pick one from the current list.")
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        let message = format!("Creel had an internal error: {cause}.");
        Self::new(ErrorCode::Internal, message, "Try again. If it happens again, please report it.")
    }

    pub(crate) fn storage(cause: impl std::fmt::Display) -> Self {
        Self::new(
            ErrorCode::Storage,
            format!("Creel could not use its data folder: {cause}."),
            "Check that the folder is writable and that the disk has room.",
        )
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::new(
            ErrorCode::Damaged,
            format!("The database is damaged ({cause}), and Creel has left it as it is."),
            "Export the events that can still be read. Then restore the data folder from a \
             backup, or move it away to start with an empty one.",
        )
    }

    pub(crate) fn unwritten(cause: impl std::fmt::Display) -> Self {
        let message = format!("Creel could not write the export: {cause}.");
        Self::new(ErrorCode::Storage, message, "Check that the disk has room, and export again.")
    }

    pub(crate) fn since(self, since: Timestamp) -> Problem {
        Problem { error: self, since }
    }

    /// Turns the error into a problem. It keeps the start time of `before` if that has the same
    /// code.
    pub(crate) fn continuing(self, before: &Option<Problem>, now: Timestamp) -> Problem {
        let same = before.as_ref().filter(|problem| problem.error.code == self.code);
        let since = same.map_or(now, |problem| problem.since);
        self.since(since)
    }
}

/// An error that lasts, such as a refused token.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct Problem {
    #[serde(flatten)]
    pub error: Error,
    pub since: Timestamp,
}

/// Something that has happened and that the user should know of, though nothing is failing now.
#[derive(Debug, Clone)]
pub(crate) struct Notice {
    pub(crate) code: ErrorCode,
    pub(crate) message: String,
    pub(crate) next_step: String,
}

impl Notice {
    pub(crate) fn new(
        code: ErrorCode,
        message: impl Into<String>,
        next_step: impl Into<String>,
    ) -> Self {
        Self { code, message: message.into(), next_step: next_step.into() }
    }

    /// Says both, as the first one's kind.
    pub(crate) fn and(self, other: Self) -> Self {
        Self { message: format!("{} {}", self.message, other.message), ..self }
    }

    /// The database and the API keep a notice in the same shape as a problem.
    pub(crate) fn at(self, time: Timestamp) -> Problem {
        Error::new(self.code, self.message, self.next_step).since(time)
    }
}

/// For an error that Creel has recovered from.
impl From<Error> for Notice {
    fn from(Error { code, message, next_step }: Error) -> Self {
        Self { code, message, next_step }
    }
}
