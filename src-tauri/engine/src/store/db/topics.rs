//! How tasks, in this process and others, learn that something they care about was written.

use std::sync::{Arc, Mutex};

use futures_util::future::select_all;
use rusqlite::Connection;
use tokio::sync::Notify;

use super::Queries;
use crate::{domain::Result, support::lock};

const TOPICS: usize = 8;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Topic {
    /// Anything that makes a poller or a sender read again: the user's settings and requests, and
    /// changes to a queue other than additions at its end.
    Settings,
    Status,
    Events,
    Forwards,
    /// A forward joined the tail of a queue.
    Queue,
    /// Accounts, and what has been read from them.
    Accounts,
    Deliveries,
    /// Events were indexed. No search gives another result, but the database has grown.
    Indexing,
}

/// How many writes have touched each topic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Revisions([i64; TOPICS]);

impl Revisions {
    pub(super) fn read(db: &Connection) -> Result<Self> {
        let sql = "SELECT settings, status, events, forwards, queue, accounts, deliveries, indexing
             FROM counters";
        Ok(db.first(sql, [], Self::from_row)?.unwrap_or_default())
    }

    /// Increments the `touched` topics in the database, and returns the totals.
    pub(super) fn add(db: &Connection, touched: Self) -> Result<Self> {
        if touched == Self::default() {
            return Ok(touched);
        }
        let sql = "UPDATE counters SET settings = settings + ?, status = status + ?,
                       events = events + ?, forwards = forwards + ?, queue = queue + ?,
                       accounts = accounts + ?, deliveries = deliveries + ?, indexing = indexing + ?
                   RETURNING settings, status, events, forwards, queue, accounts, deliveries, indexing";
        Ok(db.first(sql, touched.0, Self::from_row)?.unwrap_or_default())
    }

    pub(super) fn sum(self) -> i64 {
        self.0.iter().sum()
    }

    pub(super) fn with(mut self, topic: Topic) -> Self {
        self.0[topic as usize] = 1;
        self
    }

    fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let mut revisions = Self::default();
        for (column, revision) in revisions.0.iter_mut().enumerate() {
            *revision = row.get(column)?;
        }
        Ok(revisions)
    }
}

/// The latest revisions that this process knows of.
pub(super) struct News {
    revisions: Mutex<Revisions>,
    /// Each topic has its own, so that the status of one poll does not wake every other poller.
    waiting: [Notify; TOPICS],
}

impl News {
    pub(super) fn since(revisions: Revisions) -> Self {
        Self { revisions: revisions.into(), waiting: Default::default() }
    }

    /// Returns whether any of it was new. A reader's snapshot can be older than a commit that was
    /// already announced.
    pub(super) fn announce(&self, revisions: Revisions) -> bool {
        let before = {
            let mut known = lock(&self.revisions);
            let latest = std::array::from_fn(|topic| known.0[topic].max(revisions.0[topic]));
            std::mem::replace(&mut *known, Revisions(latest))
        };
        let new = (0..TOPICS).filter(|&topic| revisions.0[topic] > before.0[topic]);
        new.inspect(|&topic| self.waiting[topic].notify_waiters()).count() > 0
    }

    fn of(&self, topic: Topic) -> i64 {
        lock(&self.revisions).0[topic as usize]
    }
}

/// Remembers what its owner has seen, so that no change is missed between two waits.
pub(crate) struct Watch {
    news: Arc<News>,
    seen: Revisions,
}

impl Watch {
    pub(super) fn new(news: Arc<News>) -> Self {
        let seen = *lock(&news.revisions);
        Self { news, seen }
    }

    /// Whether `topic` has changed since this was last asked.
    pub(crate) fn take(&mut self, topic: Topic) -> bool {
        let current = self.news.of(topic);
        std::mem::replace(&mut self.seen.0[topic as usize], current) != current
    }

    /// Waits until [`Self::take`] would say yes to one of `topics`.
    pub(crate) async fn pending(&self, topics: &[Topic]) {
        let is_new = |&topic: &Topic| self.news.of(topic) != self.seen.0[topic as usize];
        let change = |&topic: &Topic| Box::pin(self.news.waiting[topic as usize].notified());
        loop {
            // This comes first, so that it catches a change just after the look.
            let next_change = select_all(topics.iter().map(change));
            if topics.iter().any(is_new) {
                return;
            }
            next_change.await;
        }
    }

    /// Waits for a change in one of `topics`, and takes them all.
    pub(crate) async fn changed(&mut self, topics: &[Topic]) {
        self.pending(topics).await;
        for &topic in topics {
            self.take(topic);
        }
    }
}
