use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::domain::Error;

/// Takes a lock even if it is poisoned. Use it only for data that a panic cannot leave half
/// changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
