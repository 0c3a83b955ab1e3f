use std::{io, path::PathBuf};

/// Why the sandbox could not start, or could not reach its state.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another sandbox is already serving this folder")]
    AlreadyRunning,
    #[error("the sandbox cannot listen on port {port}: {source}")]
    Listen { port: u16, source: io::Error },
    #[error("the sandbox cannot use the folder {}: {source}", path.display())]
    Folder { path: PathBuf, source: io::Error },
    #[error("the sandbox's database failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the sandbox's database cannot be brought up to date: {0}")]
    Migration(#[from] rusqlite_migration::Error),
    #[error("the sandbox has stopped")]
    Stopped,
}

/// Why a vendor's request got no answer.
#[derive(Debug, thiserror::Error)]
pub enum PushError {
    #[error("port {port} accepted no connection: {source}")]
    Closed { port: u16, source: io::Error },
    #[error("port {port} gave no answer")]
    Unanswered { port: u16 },
    #[error("the request is not valid HTTP: {0}")]
    Invalid(#[from] axum::http::Error),
}

/// For the switches that only tests call, where a failure should end the test at once.
#[track_caller]
pub(crate) fn or_panic<T>(result: Result<T, impl std::error::Error>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}
