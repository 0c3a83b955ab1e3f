//! The bulk work that this process is doing, for the window and the command line to show.

use std::{
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use crate::{BulkWork, Progress, Timestamp, store::lock};

/// Work that ends sooner is not worth showing.
const NOTICEABLE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct Board(Mutex<Vec<Weak<Entry>>>);

/// Its work is on the board until this is dropped.
pub(super) type Listing = Arc<Entry>;

pub(super) struct Entry {
    doing: &'static str,
    progress: Progress,
    total: Option<u64>,
    began: Timestamp,
}

impl Board {
    pub(super) fn list(
        &self,
        doing: &'static str,
        progress: Progress,
        total: Option<u64>,
        now: Timestamp,
    ) -> Listing {
        let entry = Arc::new(Entry { doing, progress, total, began: now });
        let mut entries = lock(&self.0);
        entries.retain(|entry| entry.strong_count() > 0);
        entries.push(Arc::downgrade(&entry));
        entry
    }

    /// Oldest first.
    pub(crate) fn read(&self, now: Timestamp) -> Vec<BulkWork> {
        let entries: Vec<_> = lock(&self.0).iter().filter_map(Weak::upgrade).collect();
        let noticeable = entries.iter().filter(|entry| now.since(entry.began) >= NOTICEABLE);
        let work = noticeable.map(|entry| BulkWork {
            doing: entry.doing.into(),
            percent: entry
                .total
                .map(|total| (entry.progress.done() * 100 / total.max(1)).min(100) as u8),
        });
        work.collect()
    }
}
