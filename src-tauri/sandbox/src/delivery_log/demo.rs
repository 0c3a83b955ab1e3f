//! Creates the history of the demo's log.

use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::Result;

use super::{
    DeliveryLog, DeliveryStatus,
    row::retry_time,
    sender::{draw_outcome, fan_out},
    table::Table,
};
use crate::{Error, shop::Shop};

/// With the interval below, this covers three days.
const TRADE_EVENTS: i32 = 180;
const TRADE_INTERVAL: TimeDelta = TimeDelta::minutes(24);
/// The outage is shorter than the time that a row takes to use up its attempts.
const OUTAGE_EVENTS: i32 = 4;
const OUTAGE_INTERVAL: TimeDelta = TimeDelta::seconds(70);

/// Adds three days of events, and then an outage of the unreliable webhook, which leaves rows
/// pending.
pub(crate) fn add_demo_data(log: &DeliveryLog) -> Result<(), Error> {
    let mut shop = Shop::new(log.context().new_rng());
    let trade = (1..=TRADE_EVENTS).rev().map(|n| (TRADE_INTERVAL * n, false));
    let outage = (1..=OUTAGE_EVENTS).rev().map(|n| (OUTAGE_INTERVAL * n, true));
    log.transact(|table| {
        let [.., flaky] = table.webhooks;
        for (age, in_outage) in trade.chain(outage) {
            let at = table.now - age;
            for (id, webhook_id) in fan_out(table, &shop.next_event(at))? {
                let reachable = !in_outage || webhook_id != flaky.id;
                attempt_until_now(table, &id, reachable.then_some(&webhook_id), at)?;
            }
        }
        Ok(())
    })
}

/// With no webhook to answer, the row stays pending.
fn attempt_until_now(
    table: &mut Table,
    id: &str,
    webhook_id: Option<&str>,
    mut at: DateTime<Utc>,
) -> Result<()> {
    for attempt in 1.. {
        let outcome = webhook_id
            .map_or(DeliveryStatus::Pending, |webhook_id| draw_outcome(table, webhook_id, attempt));
        table.attempt(id, outcome, at)?;
        at = retry_time(attempt, at);
        if outcome != DeliveryStatus::Pending || at > table.now {
            break;
        }
    }
    Ok(())
}
