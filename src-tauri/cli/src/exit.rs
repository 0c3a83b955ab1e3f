//! The ways in which a command ends other than plainly done, and the exit status of each.

use std::process::ExitCode;

use creel_engine::{Endpoint, Error, ErrorCode};

use crate::output;

pub(crate) type Result<T = ()> = std::result::Result<T, Exit>;

/// Each message gives the cause and then the next step.
#[derive(Debug)]
pub(crate) enum Exit {
    Failed(String),
    Usage(String),
    /// This run held or dead-lettered an event.
    Undelivered(String),
    /// The reader has all it wants, as in `creel events list | head`.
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

    pub(crate) fn report(self) -> ExitCode {
        match &self {
            Self::Failed(message) | Self::Usage(message) => output::error(message),
            Self::Undelivered(message) => output::warn(message),
            Self::PipeClosed => {}
        }
        ExitCode::from(match self {
            Self::PipeClosed => 0,
            Self::Failed(_) => 1,
            Self::Usage(_) => 2,
            Self::Undelivered(_) => 3,
        })
    }
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        match error.code {
            ErrorCode::Invalid => Self::Usage(error.to_string()),
            ErrorCode::RoutePaused => Self::Undelivered(error.to_string()),
            ErrorCode::NoAccount => Self::Failed(format!(
                "{error} `creel account connect` does that, and `creel account endpoints` lists \
                 what the connected ones have."
            )),
            _ => Self::Failed(error.to_string()),
        }
    }
}
