//! The ways in which a command can end early, and the exit status of each.

use std::process::ExitCode;

use creel_engine::{Endpoint, Error, ErrorCode};

use crate::text::Line;

pub(crate) type Result<T = ()> = std::result::Result<T, Exit>;

/// Each message gives the cause and then the next step.
pub(crate) enum Exit {
    Failed(String),
    Usage(String),
    /// Wrong usage in a query, with the lines that point at it.
    Mistake {
        message: String,
        pointer: [Line; 2],
    },
    /// This run held or dead-lettered an event.
    Undelivered(String),
    /// The reader closed the pipe, as in `creel events list | head`.
    PipeClosed,
}

impl Exit {
    pub(crate) fn failed(message: impl Into<String>) -> Self {
        Self::Failed(message.into())
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::Usage(message.into())
    }

    pub(crate) fn several_endpoints(endpoints: &[Endpoint], flags: &str) -> Self {
        let names: Vec<_> = endpoints.iter().map(|endpoint| endpoint.name.as_str()).collect();
        Self::Usage(format!("There are several endpoints: {}. Pass {flags}.", names.join(", ")))
    }

    pub(crate) fn message(&self) -> &str {
        match self {
            Self::Failed(message) | Self::Usage(message) | Self::Undelivered(message) => message,
            Self::Mistake { message, .. } => message,
            Self::PipeClosed => "",
        }
    }

    pub(crate) fn code(&self) -> ExitCode {
        ExitCode::from(match self {
            Self::PipeClosed => 0,
            Self::Failed(_) => 1,
            Self::Usage(_) | Self::Mistake { .. } => 2,
            Self::Undelivered(_) => 3,
        })
    }
}

/// Ignores a closed pipe. Use it when the output only reports on work, so that a closed pipe
/// neither stops the work nor hides its failure.
pub(crate) fn despite_closed_pipe(printed: Result) -> Result {
    match printed {
        Err(Exit::PipeClosed) => Ok(()),
        printed => printed,
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        match error.code {
            ErrorCode::Invalid => Self::Usage(error.to_string()),
            ErrorCode::RoutePaused => Self::Undelivered(error.to_string()),
            ErrorCode::NoAccount => Self::Failed(format!(
                "{error} Use `creel account connect` for that. `creel account endpoints` lists \
                 the endpoints of the connected accounts."
            )),
            _ => Self::Failed(error.to_string()),
        }
    }
}
