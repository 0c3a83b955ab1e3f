use chrono::TimeDelta;
use creel_sandbox::Message;
use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn a_page_has_the_documented_shape_and_the_exact_body() {
    let (_sandbox, endpoint) = start().await;
    let body = "{ \"b\":\"é\",\"a\":2 }\n";
    let id = endpoint.publish(Message::new("order.created", body));

    let response = poll(&endpoint, "").await;
    assert_eq!(response.headers()["retry-after"], "5");
    assert_eq!(response.headers()["date"], "Fri, 15 Jan 2027 08:00:00 GMT");
    let mut page: serde_json::Value = response.json().await.unwrap();
    assert!(page["data"][0]["headers"]["webhook-signature"].take().is_string());
    let message = json!({
        "id": id,
        "eventType": "order.created",
        "timestamp": "2027-01-15T08:00:00.000Z",
        "payload": { "a": 2, "b": "é" },
        "body": body,
        "contentType": "application/json",
        "headers": {
            "content-type": "application/json",
            "x-hookbase-event-type": "order.created",
            "webhook-id": id,
            "webhook-timestamp": "1800000000",
            "webhook-signature": null,
        },
    });
    assert_eq!(page, json!({ "data": [message], "nextCursor": "cDE6MQ", "done": true }));
}

#[tokio::test]
async fn only_a_cursor_acknowledges_and_a_poll_without_one_resumes_there() {
    let (_sandbox, endpoint) = start().await;
    let ids = publish(&endpoint, 4);

    let first = page(&endpoint, "limit=2").await;
    assert!(!first.done);
    assert_eq!(page(&endpoint, "limit=2").await.ids(), ids[..2]);
    assert_eq!(endpoint.unacknowledged(), 4);

    let second = page(&endpoint, &format!("limit=2&{}", after(&first))).await;
    assert_eq!(second.ids(), ids[2..]);
    assert!(second.done);
    assert_eq!(endpoint.unacknowledged(), 2);
    assert_eq!(page(&endpoint, "").await.ids(), ids[2..]);

    let empty = page(&endpoint, &after(&second)).await;
    assert!(empty.data.is_empty() && empty.done);
    let late = publish(&endpoint, 1);
    assert_eq!(page(&endpoint, &after(&empty)).await.ids(), late);
}

#[tokio::test]
async fn a_rewind_rereads_and_leaves_the_position_alone() {
    let (_sandbox, endpoint) = start().await;
    let ids = publish(&endpoint, 3);
    let early = page(&endpoint, "limit=1").await;
    let rest = page(&endpoint, &after(&early)).await;
    page(&endpoint, &after(&rest)).await;

    assert_eq!(page(&endpoint, &after(&early)).await.ids(), ids[1..]);
    assert_eq!(endpoint.unacknowledged(), 0);
    assert!(page(&endpoint, "").await.data.is_empty());
}

#[tokio::test]
async fn a_bad_cursor_or_limit_is_refused_and_acknowledges_nothing() {
    let (_sandbox, endpoint) = start().await;
    publish(&endpoint, 3);
    let served = after(&page(&endpoint, "limit=1").await);

    let (published_but_not_served, negative) = ("cursor=cDE6Mg", "cursor=cDE6LTE");
    let limits = ["0", "101", "ten"].map(|limit| format!("{served}&limit={limit}"));
    let cursors = [published_but_not_served, negative, "cursor=%21"].map(String::from);
    for query in cursors.iter().chain(&limits) {
        assert_eq!(poll(&endpoint, query).await.status(), 400, "{query}");
    }
    assert_eq!(endpoint.unacknowledged(), 3);
}

#[tokio::test]
async fn forgotten_cursors_are_refused_and_the_position_is_kept() {
    let (_sandbox, endpoint) = start().await;
    let ids = publish(&endpoint, 2);
    let old = page(&endpoint, &after(&page(&endpoint, "limit=1").await)).await;

    endpoint.forget_cursors();
    assert_eq!(poll(&endpoint, &after(&old)).await.status(), 400);
    let resumed = page(&endpoint, "").await;
    assert_eq!(resumed.ids(), ids[1..]);
    assert_eq!(poll(&endpoint, &after(&resumed)).await.status(), 200);
}

#[tokio::test]
async fn only_the_endpoints_current_token_opens_it() {
    let (sandbox, endpoint) = start().await;
    let (ids, other, old) = (publish(&endpoint, 1), sandbox.add_endpoint(), endpoint.token());
    let new = endpoint.rotate_token();

    let request = || client().get(endpoint.poll_url());
    assert_eq!(json(request()).await.0, 401);
    assert_eq!(json(request().bearer_auth(old)).await.0, 401);
    assert_eq!(json(request().bearer_auth(other.token())).await.0, 401);
    assert_eq!(json(request().bearer_auth(&new)).await.1["data"][0]["id"], ids[0]);
    assert!(page(&other, "").await.data.is_empty());

    let unknown = client().get(format!("{}/v1/poll/unknown", sandbox.base_url()));
    assert_eq!(json(unknown.bearer_auth(new)).await.0, 404);
}

#[tokio::test]
async fn the_rate_limit_slides_over_sixty_seconds() {
    let clock = ManualClock::new();
    let (sandbox, endpoint) = start_with(options(&clock)).await;
    page(&endpoint, "").await;
    clock.advance(TimeDelta::milliseconds(40_500));
    for _ in 1..120 {
        page(&endpoint, "").await;
    }

    let refused = poll(&endpoint, "").await;
    assert_eq!(refused.status(), 429);
    assert_eq!(refused.headers()["retry-after"], "20");
    assert_eq!(poll(&sandbox.add_endpoint(), "").await.status(), 200);

    // Only the first poll has left the window.
    clock.advance(TimeDelta::milliseconds(19_500));
    assert_eq!(poll(&endpoint, "").await.status(), 200);
    assert_eq!(poll(&endpoint, "").await.status(), 429);
    endpoint.set_rate_limit(None);
    assert_eq!(poll(&endpoint, "").await.status(), 200);
}

#[tokio::test]
async fn only_acknowledged_messages_beyond_the_newest_fifty_thousand_are_dropped() {
    let (_sandbox, endpoint) = start().await;
    let beginning = after(&page(&endpoint, "").await);
    let ids = publish(&endpoint, 50_003);

    let first = page(&endpoint, "limit=2").await;
    assert_eq!(first.ids(), ids[..2]);
    let second = page(&endpoint, &after(&first)).await;
    assert_eq!(page(&endpoint, &beginning).await.ids()[0], ids[2]);
    page(&endpoint, &after(&second)).await;
    assert_eq!(page(&endpoint, &beginning).await.ids()[0], ids[3]);
}
