use std::collections::HashMap;

use chrono::TimeDelta;
use creel_sandbox::Options;

use crate::support::*;

#[tokio::test]
async fn orders_live_through_their_steps_in_order() {
    let clock = ManualClock::new();
    let (_sandbox, endpoint) = start_with(Options { traffic: true, ..options(&clock) }).await;
    assert_eq!(endpoint.unacknowledged(), 8, "a first poll must have something to show");
    for _ in 0..192 {
        clock.tick().await;
    }
    let first = page(&endpoint, "limit=100").await;
    let second = page(&endpoint, &format!("limit=100&{}", after(&first))).await;
    assert_eq!((second.data.len(), second.done), (100, true));

    let (mut customers, mut stories) = (Vec::new(), HashMap::<_, Vec<_>>::new());
    for message in first.data.iter().chain(&second.data) {
        let (event_type, payload) = (text(&message["eventType"]), &message["payload"]);
        let customer = &payload.get("customer").unwrap_or(payload)["customerId"];
        if event_type == "customer.created" {
            customers.push(customer);
        } else {
            assert!(customers.contains(&customer), "{payload}");
            let story = stories.entry(text(&payload["orderId"])).or_default();
            story.push((event_type, (customer, payload["total"].as_u64().unwrap())));
        }
    }

    let steps =
        ["order.created", "order.paid", "invoice.issued", "order.shipped", "order.refunded"];
    assert!(stories.values().any(|story| story.len() == steps.len()));
    for story in stories.into_values() {
        let (types, facts): (Vec<_>, Vec<_>) = story.into_iter().unzip();
        assert!(steps.starts_with(&types), "{types:?}");
        assert!(facts.iter().all(|fact| *fact == facts[0]), "{facts:?}");
    }
}

#[tokio::test]
async fn stopping_traffic_cancels_the_event_that_was_due() {
    let clock = ManualClock::new();
    let (sandbox, endpoint) = start_with(options(&clock)).await;
    let quiet = sandbox.add_endpoint();
    sandbox.set_traffic(true).unwrap();
    clock.tick().await;
    assert_eq!((endpoint.unacknowledged(), quiet.unacknowledged()), (1, 0));

    sandbox.set_traffic(false).unwrap();
    clock.advance(TimeDelta::hours(1));
    // The test has one thread, so the woken shop has run by the time the poll is answered.
    assert_eq!(page(&endpoint, "").await.data.len(), 1);

    sandbox.set_traffic(true).unwrap();
    clock.tick().await;
    assert_eq!(endpoint.unacknowledged(), 2);
}

#[tokio::test]
async fn the_shop_waits_while_nobody_polls() {
    let clock = ManualClock::new();
    let (sandbox, endpoint) = start_with(options(&clock)).await;
    publish(&endpoint, 9_999);
    sandbox.set_traffic(true).unwrap();
    clock.tick().await;
    clock.tick().await;
    assert_eq!(endpoint.unacknowledged(), 10_000);
}
