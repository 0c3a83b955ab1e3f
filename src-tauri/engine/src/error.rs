use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::model::Timestamp;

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
    /// What the user gave cannot be used.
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
    /// The provider gave no page. Creel keeps trying.
    ProviderAway,
    RateLimited,
    TokenRefused,
    /// The provider turns all requests away for a while, after too many with a wrong key.
    LockedOut,
    EndpointGone,
    MessageTooLarge,
    CursorRefused,
    /// Events of some period may be missing for good.
    Gap,
    /// A local endpoint cannot have its port.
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
    /// No connected account has it.
    NoAccount,
    /// The provider refused the API key.
    KeyRefused,
    /// The API key or the plan does not allow this one call.
    Forbidden,
    /// The provider refused the call for what it asked.
    Refused,
    /// No fault: a rewind has come to its end.
    Rewound,
    /// A call that changes something got no answer, so it may or may not have happened.
    OutcomeUnknown,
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

    /// For something that was asked for by id, and so was there a moment ago.
    pub(crate) fn gone(what: &str) -> Self {
        let message = format!("That {what} no longer exists.");
        Self::new(ErrorCode::NotFound, message, "Pick one from the current list.")
    }

    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        let message = format!("Creel ran into a fault of its own: {cause}.");
        Self::new(ErrorCode::Internal, message, "Try again, and report it if it comes back.")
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
            "Export what can be read. Then restore the data folder from a backup, or move it \
             aside to start anew.",
        )
    }

    pub(crate) fn unwritten(cause: impl std::fmt::Display) -> Self {
        let message = format!("Creel could not write the export: {cause}.");
        Self::new(ErrorCode::Storage, message, "Check that the disk has room, and export again.")
    }

    pub(crate) fn since(self, since: Timestamp) -> Problem {
        Problem { error: self, since }
    }

    /// A problem that dates from `before`, if that was one of the same kind, or else from `now`.
    pub(crate) fn lasting(self, before: &Option<Problem>, now: Timestamp) -> Problem {
        let same = before.as_ref().filter(|problem| problem.error.code == self.code);
        let since = same.map_or(now, |problem| problem.since);
        self.since(since)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{DatabaseBusy, DatabaseCorrupt, NotADatabase};
        match error.sqlite_error_code() {
            Some(DatabaseCorrupt | NotADatabase) => Self::damaged(error),
            Some(DatabaseBusy) => Self::new(
                ErrorCode::Storage,
                "Another process has kept Creel's database locked for too long.",
                "Try again. If it lasts, close the program that has creel.db open, such as a \
                 database browser or a Creel that was suspended.",
            ),
            _ => Self::storage(error),
        }
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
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

/// The innermost cause, which is the one that says what happened: "Connection reset by peer".
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    match causes(error).find_map(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(fault)) => certificate_fault(fault).into(),
        _ => causes(error).last().map(ToString::to_string).unwrap_or_default(),
    }
}

/// The library's own text for these is the name of a Rust value.
fn certificate_fault(fault: &rustls::CertificateError) -> &'static str {
    use rustls::CertificateError::*;
    match fault {
        Expired | ExpiredContext { .. } => "its certificate has expired",
        NotValidYet | NotValidYetContext { .. } => "its certificate is not valid yet",
        NotValidForName | NotValidForNameContext { .. } => "its certificate is for another host",
        Revoked => "its certificate was revoked",
        _ => {
            "its certificate is self-signed, or from an authority that this computer does not trust"
        }
    }
}

/// An error and all that lies under it, outermost first.
pub(crate) fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |error| {
        // `io::Error::source` skips the error that it wraps.
        match error.downcast_ref::<std::io::Error>().and_then(|io| io.get_ref()) {
            Some(wrapped) => Some(wrapped),
            None => error.source(),
        }
    })
}
