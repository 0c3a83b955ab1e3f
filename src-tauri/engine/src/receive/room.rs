//! Bounds the memory that the bodies of all an endpoint's open requests take together.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Or one body's limit, where that is more.
const MOST_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Room {
    taken: AtomicUsize,
}

impl Room {
    /// For a body of up to `limit` bytes. It has none of the room yet.
    pub(super) fn share(&self, limit: usize) -> Share<'_> {
        Share { room: self, most: MOST_BYTES.max(limit), bytes: 0 }
    }
}

/// Given back when dropped.
pub(super) struct Share<'a> {
    room: &'a Room,
    most: usize,
    bytes: usize,
}

impl Share<'_> {
    /// Says whether there was room. It does not wait: those who have some could all be waiting too.
    pub(super) fn grow(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        self.room.taken.fetch_add(bytes, Relaxed) + bytes <= self.most
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.room.taken.fetch_sub(self.bytes, Relaxed);
    }
}
