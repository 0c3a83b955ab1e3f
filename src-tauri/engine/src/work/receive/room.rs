//! Bounds the memory that the bodies of all an endpoint's open requests take together.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// If the limit for one body is higher, that applies instead.
const MAX_BYTES: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Room {
    taken: Arc<AtomicUsize>,
}

impl Room {
    /// Returns an empty share, for a body of up to `limit` bytes.
    pub(super) fn share(&self, limit: usize) -> Share {
        Share { taken: self.taken.clone(), most: MAX_BYTES.max(limit), bytes: 0 }
    }
}

/// Given back when dropped.
pub(super) struct Share {
    taken: Arc<AtomicUsize>,
    most: usize,
    bytes: usize,
}

impl Share {
    /// Returns whether there was room. It does not wait, because all requests that hold room could
    /// be waiting too.
    pub(super) fn grow(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        self.taken.fetch_add(bytes, Relaxed) + bytes <= self.most
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.taken.fetch_sub(self.bytes, Relaxed);
    }
}
