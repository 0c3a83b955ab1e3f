//! Records a sender's turns behind it, while it goes on sending.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};

use crate::{
    domain::{ForwardId, Result, RouteId, Timestamp},
    store::{Durability, Store, queue::Step},
    support::lock,
    work::forward::record::{Turn, record},
};

/// If the process is killed, the unrecorded requests are repeated. So the sender waits at this many.
const MAX_UNRECORDED: usize = 20;
/// A write that starts at this many usually ends before the sender has to wait.
const BATCH: usize = 16;
const MAX_DELAY: Duration = Duration::from_millis(25);

pub(super) struct Recorder {
    store: Store,
    route: RouteId,
    /// Oldest first. A write takes all that are here when its turn comes.
    unrecorded: Arc<Mutex<Vec<Turn>>>,
    /// The write that is queued or under way. It gives the number of turns that it has recorded.
    write: Option<BoxFuture<'static, Result<usize>>>,
    /// Whether the store has been told to begin that write.
    is_started: bool,
}

impl Recorder {
    pub(super) fn new(store: Store, route: RouteId) -> Self {
        Self { store, route, unrecorded: Arc::default(), write: None, is_started: false }
    }

    pub(super) fn add(&mut self, turn: Turn) {
        lock(&self.unrecorded).push(turn);
    }

    /// The table still shows these as queued.
    pub(super) fn forwards(&self) -> Vec<ForwardId> {
        lock(&self.unrecorded).iter().map(|turn| turn.forward).collect()
    }

    /// Returns when the sender may go on. After a failure that is when all is recorded, because the
    /// table then decides what comes next.
    pub(super) async fn keep_up(&mut self) -> Result<()> {
        let has_failed = |turn: &Turn| !matches!(turn.step, Step::Done | Step::TooOld);
        if lock(&self.unrecorded).iter().any(has_failed) {
            return self.flush().await;
        }
        while self.count() >= MAX_UNRECORDED {
            self.start();
            self.written().await?;
        }
        match self.count() {
            BATCH.. => self.start(),
            // This puts the record ahead of the next page, so that the sender can go on for longer
            // while that page is written.
            _ => self.queue(),
        }
        Ok(())
    }

    /// Records all turns. After an error they are kept, and can be recorded later.
    pub(super) async fn flush(&mut self) -> Result<()> {
        while self.count() > 0 {
            self.start();
            self.written().await?;
        }
        Ok(())
    }

    /// When to [`Self::start`] at the latest.
    pub(super) fn due(&self, now: Timestamp) -> Option<Timestamp> {
        let oldest = lock(&self.unrecorded).first().map(|turn| turn.at.min(now));
        oldest.filter(|_| !self.is_started).map(|at| at + MAX_DELAY)
    }

    pub(super) fn start(&mut self) {
        self.queue();
        if self.write.is_some() && !std::mem::replace(&mut self.is_started, true) {
            self.store.start_writing();
        }
    }

    /// Losing a record to a power cut repeats a request and loses no event, so it is not synced.
    fn queue(&mut self) {
        if self.write.is_some() || self.count() == 0 {
            return;
        }
        let (route, unrecorded) = (self.route, self.unrecorded.clone());
        let write = self.store.write_later(Durability::Unsynced, move |tx| {
            let turns = lock(&unrecorded).clone();
            record(tx, route, &turns).map(|()| turns.len())
        });
        self.write = Some(write.boxed());
    }

    /// Waits for the write, and never returns if there is none. Dropping the future loses nothing.
    pub(super) async fn written(&mut self) -> Result<()> {
        let Some(write) = &mut self.write else { return std::future::pending().await };
        let result = write.await;
        (self.write, self.is_started) = (None, false);
        result.map(|count| drop(lock(&self.unrecorded).drain(..count)))
    }

    fn count(&self) -> usize {
        lock(&self.unrecorded).len()
    }
}
