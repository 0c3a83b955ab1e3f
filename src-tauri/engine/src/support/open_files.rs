//! How many files and sockets the process may have open.

/// The most that every version of macOS grants.
const WANTED: u64 = 10_240;

/// Raises the soft limit as far as the hard one allows. Call this first in `main`. macOS starts a
/// program with 256, and each endpoint and route needs a lock file and one or two sockets.
pub fn raise_open_file_limit() {
    // The limit may be enough as it is. If it is not, the error at that point names it.
    rlimit::increase_nofile_limit(WANTED).ok();
}
