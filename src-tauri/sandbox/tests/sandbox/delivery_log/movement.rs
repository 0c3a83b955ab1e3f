use std::collections::HashSet;

use chrono::TimeDelta;
use creel_sandbox::{Delivery, DeliveryStatus::*, Options};

use super::*;

#[tokio::test]
async fn retries_slow_down_and_only_settled_rows_are_purged() {
    let (_sandbox, log, clock) = start_log().await;
    let ids = log.append(vec![row(), row(), NewDelivery { status: Delivered, ..row() }]);
    let progress = |index: usize| {
        let Delivery { status, attempts, last_attempt_at, next_retry_at, .. } =
            log.rows().remove(index);
        let time = |at: Option<String>| at.map_or("never".to_owned(), |at| at[11..19].to_owned());
        format!("{} {attempts} {} {}", status.as_str(), time(last_attempt_at), time(next_retry_at))
    };
    assert_eq!(progress(0), "pending 0 never 08:00:00");
    assert_eq!(progress(2), "delivered 1 08:00:00 never");
    for (outcome, expected) in [
        (Pending, "pending 1 08:01:00 08:01:30"),
        (Pending, "pending 2 08:02:00 08:03:00"),
        (Failed, "failed 3 08:03:00 never"),
    ] {
        clock.advance(TimeDelta::minutes(1));
        log.attempt(&ids[0], outcome);
        assert_eq!(progress(0), expected);
    }

    clock.advance(TimeDelta::days(30) - TimeDelta::minutes(3) - TimeDelta::milliseconds(1));
    assert_eq!(list(&log, "").await.0, ids);
    clock.advance(TimeDelta::milliseconds(1));
    assert_eq!(outcome(get(&log, &format!("/{}", ids[0]))).await, "404 resource_missing");
    assert_eq!(list(&log, "").await.0, ids[1..2]);
    assert_eq!(progress(0), "pending 0 never 08:00:00", "time alone moves no row");
}

#[tokio::test]
async fn the_shops_events_reach_each_webhook_and_settle_by_themselves() {
    let clock = ManualClock::new();
    let (sandbox, endpoint) = start_with(Options { traffic: true, ..options(&clock) }).await;
    let log = sandbox.delivery_log();
    let first = log.rows();
    assert!(first.len() >= 8 && first.iter().all(|row| row.status == Pending));
    for _ in 0..250 {
        clock.tick().await;
    }

    let (rows, webhooks) = (log.rows(), log.webhooks());
    assert!(rows[..first.len()].iter().all(|row| row.status != Pending));
    let used: HashSet<_> = rows.iter().map(|row| &row.webhook_id).collect();
    assert_eq!(used, webhooks.iter().collect());
    let failed: HashSet<_> = rows
        .iter()
        .filter(|row| row.status == Failed)
        .map(|row| (&row.webhook_id, row.attempts))
        .collect();
    assert_eq!(failed, [(&webhooks[2], 5)].into());

    let flaky = rows.iter().filter(|row| row.webhook_id == webhooks[2]);
    let polled = page(&endpoint, "limit=100").await.data;
    let bodies: Vec<_> = polled.iter().map(|message| text(&message["body"])).collect();
    assert_eq!(flaky.take(100).map(|row| &row.payload).collect::<Vec<_>>(), bodies);
}

#[tokio::test]
async fn the_demo_has_three_days_of_rows_in_every_status() {
    let (sandbox, _) = start_with(Options { demo: true, ..options(&ManualClock::new()) }).await;
    let rows = sandbox.delivery_log().rows();
    let count = |status| rows.iter().filter(|row| row.status == status).count();
    assert_eq!(rows[0].created_at, "2027-01-12T08:00:00.000Z");
    assert_eq!(count(Pending), 4);
    assert!(count(Failed) >= 5 && count(Delivered) >= 300);

    let now = "2027-01-15T08:00:00.000Z";
    for row in &rows {
        let last_attempt_at = row.last_attempt_at.as_deref().unwrap();
        assert!((row.created_at.as_str()..=now).contains(&last_attempt_at), "{row:?}");
        assert!(row.next_retry_at.as_deref().is_none_or(|next| next > now), "{row:?}");
    }
}

#[tokio::test]
async fn churn_moves_only_pending_rows_and_cancels_the_round_that_was_due() {
    let (_sandbox, log, clock) = start_log().await;
    log.append(vec![NewDelivery { status: Failed, ..row() }; 500]);
    log.append(vec![row(); 3_000]);
    log.set_churn(true);
    for _ in 0..5 {
        clock.tick().await;
    }
    log.set_churn(false);

    let rows = log.rows();
    let (settled, churned) = rows.split_at(500);
    assert!(settled.iter().all(|row| (row.status, row.attempts) == (Failed, 1)));
    assert_eq!(churned.iter().map(|row| row.attempts).sum::<u32>(), 500, "in one second");
    for status in [Pending, Delivered, Failed] {
        assert!(churned.iter().any(|row| row.status == status && row.attempts > 0));
    }

    clock.advance(TimeDelta::hours(1));
    // The test has one thread, so the woken task has run by the time the page is served.
    list(&log, "").await;
    assert_eq!(log.rows(), rows);
}
