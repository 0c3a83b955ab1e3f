//! Why a request failed, whichever client made it.

use std::error::Error;

pub(crate) struct Failure {
    pub(crate) stage: Stage,
    pub(crate) error: Box<dyn Error + Send + Sync>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Connecting,
    /// The connection was neither accepted nor refused.
    ConnectTimeout,
    /// The server may have got the request.
    Talking,
}

impl Failure {
    pub(crate) fn new(stage: Stage, error: impl Error + Send + Sync + 'static) -> Self {
        Self { stage, error: error.into() }
    }
}

impl From<hyper::Error> for Failure {
    fn from(error: hyper::Error) -> Self {
        Self::new(Stage::Talking, error)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let stage = match (error.is_connect(), error.is_timeout()) {
            (true, true) => Stage::ConnectTimeout,
            (true, false) => Stage::Connecting,
            (false, _) => Stage::Talking,
        };
        Self::new(stage, error)
    }
}
