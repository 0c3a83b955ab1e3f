//! Keeps freed memory from piling up on Linux. By default, glibc and WebKit both spend memory for
//! speed as if this were the computer's only program.

/// WebKit takes these only from the environment. A user's own values stay.
const SCRIPT_ENGINE: [(&str, u64); 3] = [
    // With 16 GB or more, the page's heap would grow to many times its live size between two full
    // collections. This changes when they happen, and is not a limit.
    ("JSC_forceRAMSize", 2 << 30),
    // The least that is allocated between two collections. Smaller ones also pause the page for
    // less time.
    ("JSC_largeHeapSize", 8 << 20),
    // The last of its optimising compilers goes on adding code for as long as the page is busy. The
    // page only draws what the shell has computed, so it gains nothing from that.
    ("JSC_useFTLJIT", 0),
];

#[cfg(target_env = "gnu")]
const MALLOC: [(libc::c_int, libc::c_int); 3] = [
    // Queries move between threads. With up to eight arenas for each core, every arena would in time
    // grow to the size of the largest query, and stay at that size.
    (libc::M_ARENA_MAX, 2),
    // A search's large buffers go back to the system at once. glibc would raise these two limits to
    // the size of the largest buffer so far.
    (libc::M_MMAP_THRESHOLD, 256 << 10),
    (libc::M_TRIM_THRESHOLD, 1 << 20),
];

/// `main` must call this before it starts any thread.
#[expect(unsafe_code, reason = "neither library has a safe way to take these settings")]
pub(crate) fn keep_small() {
    for (name, value) in SCRIPT_ENGINE {
        if std::env::var_os(name).is_none() {
            // SAFETY: there is no other thread yet, so none can be reading the environment.
            unsafe { std::env::set_var(name, value.to_string()) };
        }
    }
    #[cfg(target_env = "gnu")]
    for (setting, value) in MALLOC {
        // SAFETY: it takes no pointer, and no other thread is allocating.
        unsafe { libc::mallopt(setting, value) };
    }
}
