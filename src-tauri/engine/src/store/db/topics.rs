//! How tasks, in this process and others, learn that something they care about was written.

use rusqlite::Connection;
use tokio::sync::watch;

use super::Queries;
use crate::domain::Result;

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
}

/// How many writes have touched each topic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Revisions([i64; 7]);

impl Revisions {
    pub(super) fn read(db: &Connection) -> Result<Self> {
        let sql =
            "SELECT settings, status, events, forwards, queue, accounts, deliveries FROM counters";
        Ok(db.first(sql, [], Self::from_row)?.unwrap_or_default())
    }

    /// Increments the `touched` topics in the database, and returns the totals.
    pub(super) fn add(db: &Connection, touched: Self) -> Result<Self> {
        if touched == Self::default() {
            return Ok(touched);
        }
        let sql = "UPDATE counters SET settings = settings + ?, status = status + ?,
                       events = events + ?, forwards = forwards + ?, queue = queue + ?,
                       accounts = accounts + ?, deliveries = deliveries + ?
                   RETURNING settings, status, events, forwards, queue, accounts, deliveries";
        Ok(db.first(sql, touched.0, Self::from_row)?.unwrap_or_default())
    }

    pub(super) fn sum(self) -> i64 {
        self.0.iter().sum()
    }

    pub(super) fn with(mut self, topic: Topic) -> Self {
        self.0[topic as usize] = 1;
        self
    }

    /// It never goes back, because a reader's snapshot can be older than a commit that was already
    /// announced.
    pub(super) fn advance_to(&mut self, newer: Self) -> bool {
        let before = *self;
        self.0 = std::array::from_fn(|topic| self.0[topic].max(newer.0[topic]));
        *self != before
    }

    fn from_row(row: &rusqlite::Row) -> rusqlite::Result<Self> {
        let mut revisions = Self::default();
        for (column, revision) in revisions.0.iter_mut().enumerate() {
            *revision = row.get(column)?;
        }
        Ok(revisions)
    }
}

/// Remembers what its owner has seen, so that no change is missed between two waits.
pub(crate) struct Watch {
    current: watch::Receiver<Revisions>,
    seen: Revisions,
}

impl Watch {
    pub(super) fn new(current: watch::Receiver<Revisions>) -> Self {
        let seen = *current.borrow();
        Self { current, seen }
    }

    /// Whether `topic` has changed since this was last asked.
    pub(crate) fn take(&mut self, topic: Topic) -> bool {
        let current = self.current.borrow().0[topic as usize];
        std::mem::replace(&mut self.seen.0[topic as usize], current) != current
    }

    /// Waits until [`Self::take`] would say yes to one of `topics`.
    pub(crate) async fn pending(&mut self, topics: &[Topic]) {
        let seen = self.seen;
        let differs =
            |now: &Revisions| topics.iter().any(|&t| now.0[t as usize] != seen.0[t as usize]);
        if self.current.wait_for(differs).await.is_err() {
            // The store is closed, so nothing will change again.
            std::future::pending().await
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
