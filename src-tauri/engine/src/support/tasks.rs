use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::domain::{Error, Result};

/// Takes a lock even if it is poisoned. Use it only for data that a panic cannot leave half
/// changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work`, whose time grows with `bytes`. If that is long it gets a thread of its own, because
/// while a task computes, the runtime may not notice that other tasks' sockets are ready.
pub(crate) async fn compute<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    const MAX_INLINE_BYTES: usize = 16 << 10;
    Ok(if bytes > MAX_INLINE_BYTES { tokio::task::spawn_blocking(work).await? } else { work() })
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}
