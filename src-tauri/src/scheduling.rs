//! Keeps WebKitGTK's message threads from freezing the window.
//!
//! WebKit gives them a real-time priority, and they wait for some locks by spinning. If the thread
//! with the lock is on the same core, it cannot run, and neither can the page, for 100 ms or more.

use std::{fs, io, path::Path};

const THREAD_NAME: &str = "ReceiveQueue";

/// Gives those threads of this process a normal priority. Each new page comes with new ones.
pub(crate) fn end_real_time() {
    for thread in fs::read_dir("/proc/self/task").into_iter().flatten().flatten() {
        if let Err(error) = make_normal_if_named(&thread.path()) {
            tracing::debug!("A thread's priority was not checked or changed: {error}");
        }
    }
}

#[expect(unsafe_code, reason = "the standard library cannot set a thread's scheduling policy")]
fn make_normal_if_named(thread: &Path) -> io::Result<()> {
    let id = thread.file_name().and_then(|name| name.to_str()?.parse().ok());
    let is_named = fs::read_to_string(thread.join("comm"))?.trim_end() == THREAD_NAME;
    let Some(id) = id.filter(|_| is_named) else { return Ok(()) };
    // Only a privileged process may clear this flag, which WebKit has set.
    let policy = libc::SCHED_OTHER | libc::SCHED_RESET_ON_FORK;
    // SAFETY: the parameters are plain numbers, which may be zero, and they outlive the call.
    match unsafe { libc::sched_setscheduler(id, policy, &std::mem::zeroed()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
