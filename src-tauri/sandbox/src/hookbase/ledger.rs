//! The account's rows, brought up to date with the clock.
//!
//! Nothing here runs on a timer. Whatever fell due since the last transaction is done at the start
//! of the next, and dated when it was due, so a test can move the clock and look at once.

use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use rusqlite::{Connection, Result};

use super::queue;
use crate::{Error, context::Context};

pub(super) const DEFAULT_RETENTION: Duration = Duration::from_hours(7 * 24);
const IDEMPOTENCY_MILLIS: i64 = 24 * 60 * 60 * 1000;

pub(super) struct Ledger {
    pub(super) context: Arc<Context>,
    retention: Mutex<Retention>,
}

#[derive(Clone, Copy)]
struct Retention {
    millis: i64,
    /// No message expires before this. Otherwise a shorter period would move it straight through
    /// the DLQ.
    set_at: i64,
}

impl Ledger {
    pub(super) fn new(context: Arc<Context>) -> Self {
        let retention = Retention { millis: millis(DEFAULT_RETENTION), set_at: i64::MIN };
        Self { context, retention: Mutex::new(retention) }
    }

    pub(super) fn transact<T>(
        &self,
        work: impl FnOnce(&Connection, DateTime<Utc>) -> Result<T>,
    ) -> Result<T, Error> {
        let retention = *self.retention.lock();
        self.context.store.transact(|db| {
            let now = self.context.clock.now();
            deliver_pushed_messages(db)?;
            enforce_retention(db, retention, now.timestamp_millis())?;
            work(db, now)
        })
    }

    pub(super) fn set_retention(&self, period: Duration) -> Result<(), Error> {
        // What fell due under the old period happens first.
        let set_at = self.transact(|_, now| Ok(now.timestamp_millis()))?;
        *self.retention.lock() = Retention { millis: millis(period), set_at };
        Ok(())
    }
}

fn millis(period: Duration) -> i64 {
    period.as_millis().try_into().unwrap_or(i64::MAX)
}

/// The sandbox sends nothing anywhere: an endpoint that is not polled simply accepts each message.
fn deliver_pushed_messages(db: &Connection) -> Result<()> {
    let endpoints: Vec<(String, i64, i64)> = db
        .prepare_cached(
            "SELECT id, switched_at, published FROM hookbase_endpoints
             WHERE endpoint_type != 'polling' AND NOT is_disabled",
        )?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_>>()?;
    for (id, enabled_at, published) in endpoints {
        db.execute(
            "UPDATE hookbase_messages SET status = 'success', completed_at = max(queued_at, ?2)
             WHERE endpoint_id = ?1 AND status = 'pending'",
            (&id, enabled_at),
        )?;
        queue::drop_old_deliveries(db, &id, published)?;
    }
    Ok(())
}

fn enforce_retention(db: &Connection, retention: Retention, now: i64) -> Result<()> {
    let cutoff = now.saturating_sub(retention.millis);
    db.prepare_cached(
        "UPDATE hookbase_messages
         SET status = 'dlq', dlq_reason = 'poll_expired', completed_at = max(queued_at + ?2, ?3)
         WHERE status = 'pending' AND queued_at <= ?1",
    )?
    .execute((cutoff, retention.millis, retention.set_at))?;
    let sql = "DELETE FROM hookbase_messages WHERE dlq_reason IS NOT NULL AND completed_at <= ?1";
    db.prepare_cached(sql)?.execute([cutoff])?;
    let sql = "DELETE FROM hookbase_idempotency_keys WHERE used_at <= ?1";
    db.prepare_cached(sql)?.execute([now - IDEMPOTENCY_MILLIS]).map(drop)
}
