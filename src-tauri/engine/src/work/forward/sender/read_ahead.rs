//! A sender's copy of the head of its queue, which is filled up while it goes on sending.

use std::collections::VecDeque;

use tokio_util::task::AbortOnDropHandle;

use crate::{
    domain::{ForwardId, Result, RouteId},
    store::{
        Store,
        queue::{self, Amount, Queued},
    },
};

/// One read brings this much.
const BATCH: Amount = Amount { forwards: 128, bytes: 1 << 20 };
/// The next read starts when less than this is left.
const LOW: Amount = Amount { forwards: 32, bytes: 1 << 20 };

pub(super) struct ReadAhead {
    store: Store,
    route: RouteId,
    pub(super) forwards: VecDeque<Queued>,
    /// The table may have forwards that neither `forwards` nor `reading` will have.
    has_more: bool,
    /// It is a task, so that it never keeps one of the store's readers while the sender waits for
    /// another.
    reading: Option<AbortOnDropHandle<Result<Vec<Queued>>>>,
}

impl ReadAhead {
    pub(super) fn new(store: Store, route: RouteId) -> Self {
        Self { store, route, forwards: VecDeque::new(), has_more: true, reading: None }
    }

    /// Call this when a forward has joined the tail of the queue.
    pub(super) fn expect_more(&mut self) {
        self.has_more = true;
    }

    /// Call this after any other change of the queue.
    pub(super) fn forget(&mut self) {
        self.forwards.clear();
        (self.has_more, self.reading) = (true, None);
    }

    /// Starts a read, if there are too few forwards for `slots`, or soon will be if the sender
    /// `is_flowing`. `taken` gives those that it has taken, but which the table still shows.
    pub(super) fn fill(
        &mut self,
        slots: usize,
        is_flowing: bool,
        taken: impl FnOnce() -> Vec<ForwardId>,
    ) {
        let missing = slots.saturating_sub(self.forwards.len());
        if !self.has_more
            || self.reading.is_some()
            || (missing == 0 && !(is_flowing && self.is_low()))
        {
            return;
        }
        let mut except = taken();
        except.extend(self.forwards.iter().map(|forward| forward.id));
        let (store, route) = (self.store.clone(), self.route);
        let wanted = if is_flowing { BATCH } else { Amount::default() };
        let read = async move {
            store.read(move |db| queue::head(db, route, &except, missing, wanted)).await
        };
        (self.has_more, self.reading) = (false, Some(AbortOnDropHandle::new(tokio::spawn(read))));
    }

    /// Waits for the read that is under way, and never returns if there is none. Dropping the future
    /// loses nothing. The caller adds the result to `forwards`, or forgets them all.
    pub(super) async fn read(&mut self) -> Result<Vec<Queued>> {
        let Some(reading) = &mut self.reading else { return std::future::pending().await };
        let result = reading.await;
        self.reading = None;
        result?.inspect(|read| self.has_more |= !read.is_empty())
    }

    fn is_low(&self) -> bool {
        let bytes =
            || self.forwards.iter().map(|forward| forward.webhook.body.len()).sum::<usize>();
        self.forwards.len() < LOW.forwards && bytes() < LOW.bytes
    }
}
