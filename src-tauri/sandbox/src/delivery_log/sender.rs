//! Simulates delivery attempts. Nothing is really sent, and each attempt's outcome is random.

use std::time::Duration;

use rand::{RngExt, seq::IndexedRandom};
use rusqlite::Result;

use super::{DeliveryLog, DeliveryStatus, NewDelivery, table::Table};
use crate::{Error, Message};

const MAX_ATTEMPTS: u32 = 5;
/// Only this many settled rows are kept, so that the shop cannot fill a disk.
const MAX_SHOP_ROWS: u32 = 50_000;

const CHURN_INTERVAL: Duration = Duration::from_millis(200);
/// Each round of churn changes one in this many pending rows.
const CHURN_SHARE: usize = 20;
const MAX_CHURN_ROWS: usize = 100;
const CHURN_OUTCOMES: [DeliveryStatus; 6] = {
    use DeliveryStatus::{Delivered, Failed, Pending};
    [Pending, Pending, Pending, Pending, Delivered, Failed]
};

impl DeliveryLog {
    /// Makes the attempts that are due, then logs the shop's events, which wait for the next call.
    pub(crate) fn broadcast(&self, events: &[Message]) -> Result<(), Error> {
        self.transact(|table| {
            attempt_due(table)?;
            events.iter().try_for_each(|event| fan_out(table, event).map(drop))?;
            let sql = "DELETE FROM delivery_log_rows WHERE status != 'pending'
                       AND number <= (SELECT max(number) FROM delivery_log_rows) - ?1";
            table.db.execute(sql, [MAX_SHOP_ROWS]).map(drop)
        })
    }

    pub(crate) async fn churn_while_on(self) {
        let mut switch = self.churn_switch();
        while switch.wait_for(|&on| on).await.is_ok() {
            self.context().clock.sleep(CHURN_INTERVAL).await;
            // Held to the end, so that no row changes after `set_churn(false)` has returned.
            let on = switch.borrow();
            if *on && let Err(error) = self.transact(churn) {
                tracing::warn!(%error, "the sandbox could not churn the delivery log");
            }
        }
    }
}

/// Adds a pending row for each webhook that wants the event. Returns their ids and the webhooks'.
pub(super) fn fan_out(table: &mut Table, event: &Message) -> Result<Vec<(String, String)>> {
    let wanting = table.webhooks.iter().filter(|webhook| webhook.wants(&event.event_type));
    let webhook_ids: Vec<_> = wanting.map(|webhook| webhook.id.clone()).collect();
    let row = |webhook_id: &String| NewDelivery {
        webhook_id: Some(webhook_id.clone()),
        created_at: event.occurred_at,
        ..NewDelivery::new(&event.event_type, &event.body)
    };
    let ids = table.append(&webhook_ids.iter().map(row).collect::<Vec<_>>())?;
    Ok(ids.into_iter().zip(webhook_ids).collect())
}

/// How a row's attempt of that number, counted from 1, turns out.
pub(super) fn draw_outcome(table: &mut Table, webhook_id: &str, attempt: u32) -> DeliveryStatus {
    let webhook = table.webhooks.iter().find(|webhook| webhook.id == webhook_id);
    if webhook.is_none_or(|webhook| table.rng.random_bool(webhook.reliability)) {
        DeliveryStatus::Delivered
    } else if attempt < MAX_ATTEMPTS {
        DeliveryStatus::Pending
    } else {
        DeliveryStatus::Failed
    }
}

fn attempt_due(table: &mut Table) -> Result<()> {
    let due: Vec<(String, String, u32)> = table
        .db
        .prepare(
            "SELECT id, webhook_id, attempts + 1 FROM delivery_log_rows
             WHERE status = 'pending' AND next_retry_at <= ?1",
        )?
        .query_map([table.now.timestamp_millis()], |row| row.try_into())?
        .collect::<Result<_>>()?;
    for (id, webhook_id, attempt) in due {
        let outcome = draw_outcome(table, &webhook_id, attempt);
        table.attempt(&id, outcome, table.now)?;
    }
    Ok(())
}

/// Attempts some pending rows, due or not.
fn churn(table: &mut Table) -> Result<()> {
    let pending: Vec<String> = table
        .db
        .prepare("SELECT id FROM delivery_log_rows WHERE status = 'pending'")?
        .query_map([], |row| row.get(0))?
        .collect::<Result<_>>()?;
    let count = pending.len().div_ceil(CHURN_SHARE).min(MAX_CHURN_ROWS);
    for id in pending.sample(&mut table.rng, count) {
        let outcome = CHURN_OUTCOMES[table.rng.random_range(0..CHURN_OUTCOMES.len())];
        table.attempt(id, outcome, table.now)?;
    }
    Ok(())
}
