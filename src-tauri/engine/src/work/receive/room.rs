//! Bounds the memory that the bodies of all an endpoint's open requests take together.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// If the limit for one body is higher, that applies instead.
const MAX_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Room {
    taken: AtomicUsize,
}

impl Room {
    /// Returns an empty share, for a body of up to `limit` bytes.
    pub(super) fn share(&self, limit: usize) -> Share<'_> {
        Share { room: self, most: MAX_BYTES.max(limit), bytes: 0 }
    }
}

/// Given back when dropped.
pub(super) struct Share<'a> {
    room: &'a Room,
    most: usize,
    bytes: usize,
}

impl Share<'_> {
    /// Returns whether there was room. It does not wait, because all requests that hold room could
    /// be waiting too.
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
