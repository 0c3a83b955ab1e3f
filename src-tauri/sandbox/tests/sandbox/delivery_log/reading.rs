use chrono::TimeDelta;
use creel_sandbox::{Clock, DeliveryStatus::*, NewDelivery};
use serde_json::json;
use ulid::Ulid;

use super::*;
use crate::signing::{as_base64, reference_entry};

#[tokio::test]
async fn a_row_has_the_documented_shape_and_its_payload_as_written() {
    let (_sandbox, log, _) = start_log().await;
    let payload = " {\"b\":1.50,\n \"a\":\"\\u00e9é\", \"a\":9007199254740993 } ";
    let id = log.append(vec![NewDelivery::new("odd \"type\"", payload)]).remove(0);
    log.attempt(&id, Pending);
    assert_eq!(Ulid::from_string(&id).unwrap().timestamp_ms(), START as u64 * 1000);

    let expected = json!({
        "object": "webhook_event",
        "id": id,
        "merchant_id": log.merchant_id(),
        "webhook_id": log.webhooks()[0],
        "event_type": "odd \"type\"",
        "payload": { "a": 9_007_199_254_740_993_u64, "b": 1.5 },
        "status": "pending",
        "attempts": 1,
        "last_attempt_at": "2027-01-15T08:00:00.000Z",
        "next_retry_at": "2027-01-15T08:00:30.000Z",
        "created_at": "2027-01-15T08:00:00.000Z",
    });
    let page =
        json!({ "object": "list", "url": "/v1/events", "has_more": false, "data": [expected] });
    for (rest, expected) in [(String::new(), &page), (format!("/{id}"), &expected)] {
        let served = get(&log, &rest).send().await.unwrap().text().await.unwrap();
        assert!(served.contains(&format!(r#""payload":{payload},"#)), "{served}");
        assert_eq!(&serde_json::from_str::<serde_json::Value>(&served).unwrap(), expected);
    }

    let mut with_text = expected;
    with_text["payload"] = payload.into();
    assert_eq!(json!(log.rows()), json!([with_text]));
}

#[tokio::test]
async fn pages_ascend_and_a_late_row_stays_behind_the_cursor() {
    let (_sandbox, log, clock) = start_log().await;
    let ids = log.append(vec![row(); 10_000]);
    let after = |index: usize| format!("limit=100&starting_after={}", ids[index]);
    assert_eq!(list(&log, "").await, (ids[..20].to_vec(), true));
    assert_eq!(list(&log, &after(9_898)).await, (ids[9_899..9_999].to_vec(), true));
    assert_eq!(list(&log, &after(9_899)).await, (ids[9_900..].to_vec(), false));

    let earlier = clock.now() - TimeDelta::seconds(50);
    let late = log.append(vec![NewDelivery { created_at: Some(earlier), ..row() }; 3]);
    let next = log.append(vec![row()]);
    assert_eq!(list(&log, &after(9_999)).await, (next, false));

    let computed = Ulid::from_parts(earlier.timestamp_millis() as u64, 0);
    assert_eq!(list(&log, &format!("limit=3&starting_after={computed}")).await, (late, true));
    log.set_strict_cursors(true);
    let refused = outcome(get(&log, &format!("?starting_after={computed}"))).await;
    assert_eq!(refused, "400 invalid_query_param");
    assert_eq!(list(&log, &after(0)).await.0, ids[1..101]);
}

#[tokio::test]
async fn filters_combine_and_has_more_counts_only_their_rows() {
    let (_sandbox, log, _) = start_log().await;
    let webhook = log.webhooks().remove(1);
    let wanted = NewDelivery {
        webhook_id: Some(webhook.clone()),
        status: Failed,
        ..NewDelivery::new("order.paid", "{}")
    };
    let ids = log.append(vec![
        wanted.clone(),
        wanted.clone(),
        NewDelivery { event_type: "order.paid.twice".into(), ..wanted.clone() },
        NewDelivery { webhook_id: None, ..wanted.clone() },
        NewDelivery { status: Delivered, ..wanted },
    ]);
    let all = format!("type=order.paid&webhook={webhook}&status=failed&limit=1");
    for (query, indices, has_more) in [
        ("type=order.paid", &[0, 1, 3, 4][..], false),
        (&format!("webhook={webhook}"), &[0, 1, 2, 4], false),
        ("status=delivered", &[4], false),
        ("status=pending", &[], false),
        (&all, &[0], true),
        (&format!("{all}&starting_after={}", ids[0]), &[1], false),
    ] {
        let expected = indices.iter().map(|&index| ids[index].clone()).collect();
        assert_eq!(list(&log, query).await, (expected, has_more), "{query}");
    }
}

#[tokio::test]
async fn the_sample_handler_accepts_the_logs_secret() {
    let (sandbox, log, _) = start_log().await;
    let signature = reference_entry(&as_base64(&log.signing_secret()), &format!("d1.{START}.{{}}"));
    for (body, status) in [("{}", 200), ("[]", 401)] {
        let request = client()
            .post(sandbox.handler_url())
            .header("webhook-id", "d1")
            .header("webhook-timestamp", START)
            .header("webhook-signature", &signature);
        assert_eq!(json(request.body(body)).await.0, status);
    }
}
