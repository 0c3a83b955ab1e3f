//! Lets long work give way to the window, and to polling and sending.

use crate::domain::Result;

/// Runs `work` with a low priority, and waits for it. It gets a thread of its own, because a thread
/// may lower its priority but not raise it again.
#[cfg(target_os = "linux")]
pub(crate) fn with_low_priority<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    use std::{panic::resume_unwind, thread};

    /// On a core that it must share, such a thread gets about a tenth of the time.
    const NICENESS: i32 = 10;

    thread::scope(|scope| {
        let spawned =
            thread::Builder::new().name("low-priority".into()).spawn_scoped(scope, || {
                // On Linux this changes only the calling thread. If it is refused, the work still runs.
                let _ = rustix::process::nice(NICENESS);
                work()
            });
        spawned
            .map_err(crate::domain::Error::internal)?
            .join()
            .unwrap_or_else(|it| resume_unwind(it))
    })
}

/// Elsewhere `nice` would slow the whole process, so the work keeps its priority.
#[cfg(not(target_os = "linux"))]
pub(crate) fn with_low_priority<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    work()
}
