//! The share of a bulk job that one transaction may do.

use std::{cell::Cell, sync::Arc, time::Duration};

use crate::{domain::Timestamp, support::Clock};

/// The commit takes about as long again, and other writers wait for both.
const MAX_DURATION: Duration = Duration::from_millis(25);
/// This bounds the commit where each item is quick, and the whole slice if the clock is set back.
const MAX_ITEMS: u64 = 1000;

pub(crate) struct Slice {
    clock: Arc<dyn Clock>,
    began: Timestamp,
    items: Cell<u64>,
    is_cut_short: Cell<bool>,
}

impl Slice {
    /// The `LIMIT` for a query of what is left to do. One row more than fits shows that more is left.
    pub(crate) const LIMIT: u64 = MAX_ITEMS + 1;

    pub(crate) fn begin(clock: Arc<dyn Clock>) -> Self {
        Self { began: clock.now(), clock, items: Cell::new(0), is_cut_short: Cell::new(false) }
    }

    /// Asks to work on one more item. The first is always admitted.
    pub(crate) fn admit(&self) -> bool {
        let items = self.items.get();
        let is_late = || self.clock.now().since(self.began) >= MAX_DURATION;
        if self.is_cut_short() || items >= MAX_ITEMS || (items > 0 && is_late()) {
            self.is_cut_short.set(true);
            return false;
        }
        self.items.set(items + 1);
        true
    }

    /// Yields `items` for as long as they are admitted.
    pub(crate) fn take<T>(&self, items: Vec<T>) -> impl Iterator<Item = T> {
        items.into_iter().take_while(|_| self.admit())
    }

    pub(crate) fn items(&self) -> u64 {
        self.items.get()
    }

    /// Whether it has refused an item, so that the job needs another slice.
    pub(crate) fn is_cut_short(&self) -> bool {
        self.is_cut_short.get()
    }
}
