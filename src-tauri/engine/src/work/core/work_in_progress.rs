//! The bulk work that this process is doing, for the window and the command line to show.

use std::{
    sync::{Arc, Mutex, Weak},
    time::Duration,
};

use crate::{
    domain::{BulkWork, Progress, Timestamp},
    support::lock,
};

/// Work that ends sooner is not worth showing.
const MIN_SHOWN_DURATION: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(crate) struct WorkInProgress(Mutex<Vec<Weak<Entry>>>);

/// The work is listed until this is dropped.
pub(crate) type Listing = Arc<Entry>;

pub(crate) struct Entry {
    doing: &'static str,
    progress: Progress,
    total: Option<u64>,
    began: Timestamp,
}

impl WorkInProgress {
    pub(crate) fn list(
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
        let noticeable =
            entries.iter().filter(|entry| now.since(entry.began) >= MIN_SHOWN_DURATION);
        let work = noticeable.map(|entry| BulkWork {
            doing: entry.doing.into(),
            percent: entry
                .total
                .map(|total| (entry.progress.done() * 100 / total.max(1)).min(100) as u8),
        });
        work.collect()
    }
}
