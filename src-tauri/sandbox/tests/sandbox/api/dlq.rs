use std::time::Duration;

use chrono::TimeDelta;
use creel_sandbox::Message;

use super::*;

const DLQ: &str = "outbound-messages/dlq";

fn expired(endpoint: &Endpoint, count: usize) -> Vec<String> {
    let ids = publish(endpoint, count);
    endpoint.expire();
    ids
}

#[tokio::test]
async fn an_unpulled_message_spends_one_period_waiting_and_one_in_the_dlq() {
    let api = Api::start().await;
    api.sandbox.set_retention(Duration::from_hours(2));
    let endpoint = api.sandbox.hookbase();
    let ids = publish(&endpoint, 2);
    let served = page(&endpoint, &after(&page(&endpoint, "limit=1").await)).await;
    api.clock.advance(TimeDelta::minutes(119));
    assert!(api.dead_letters().await.is_empty());
    let younger = publish(&endpoint, 1);

    api.clock.advance(TimeDelta::minutes(31));
    assert_eq!(page(&endpoint, "").await.ids(), younger);
    page(&endpoint, &after(&served)).await;
    let dead = api.dead_letters().await;
    assert_eq!(column(&dead, "id"), ids[1..], "a late acknowledgement revives nothing");
    assert_eq!(dead[0]["dlqReason"], "poll_expired");
    assert_eq!(dead[0]["dlqMovedAt"], "2027-01-15T10:00:00.000Z");

    api.clock.advance(TimeDelta::minutes(90));
    assert_eq!(column(&api.dead_letters().await, "id"), younger);
    assert!(page(&endpoint, "").await.done);
}

#[tokio::test]
async fn a_shortened_retention_still_gives_a_whole_period_in_the_dlq() {
    let api = Api::start().await;
    let ids = publish(&api.sandbox.hookbase(), 1);
    api.clock.advance(TimeDelta::hours(1));
    api.sandbox.set_retention(Duration::from_mins(1));
    assert_eq!(column(&api.dead_letters().await, "id"), ids);
}

#[tokio::test]
async fn a_retry_queues_a_new_id_and_the_original_stays_only_if_asked() {
    for keeps in [false, true] {
        let api = Api::start().await;
        api.sandbox.set_keeps_retried(keeps);
        let endpoint = api.sandbox.hookbase();
        let id = expired(&endpoint, 1).remove(0);
        let route = format!("{DLQ}/{id}/retry");
        let (status, reply) = api.post(&route, json!({})).await;
        assert_eq!((status, text(&reply["data"]["originalMessageId"])), (201, &*id));
        assert_ne!(reply["data"]["newMessageId"], id);
        assert_eq!(page(&endpoint, "").await.ids(), [text(&reply["data"]["newMessageId"])]);

        let dead = api.dead_letters().await;
        assert_eq!(dead.first().map(|row| row["dlqRetryCount"].clone()), keeps.then(|| json!(1)));
        assert_eq!(api.status(Method::POST, &route).await, if keeps { 201 } else { 404 });
    }
}

#[tokio::test]
async fn bulk_calls_take_a_hundred_and_touch_only_dead_letters() {
    let api = Api::start().await;
    let endpoint = api.sandbox.hookbase();
    let dead = expired(&endpoint, 103);
    let waiting = publish(&endpoint, 1).remove(0);
    let route = format!("{DLQ}/retry-bulk");
    let retry = |ids| api.post(&route, json!({ "messageIds": ids }));
    assert_eq!(retry(json!(dead[..101])).await.0, 400);
    assert_eq!(retry(json!([waiting])).await.0, 404);
    assert_eq!(retry(json!(dead[..100])).await.1["data"]["queued"], 100);
    let (_, reply) = retry(json!(dead[99..101])).await;
    assert_eq!([&reply["data"]["queued"], &reply["data"]["skipped"]], [1, 1]);
    assert_eq!(reply["data"]["messages"][0]["originalMessageId"], dead[100]);

    assert_eq!(api.status(Method::DELETE, &format!("{DLQ}/{waiting}")).await, 404);
    assert_eq!(api.status(Method::DELETE, &format!("{DLQ}/{}", dead[101])).await, 200);
    let ids = json!({ "messageIds": [dead[101], dead[102], waiting] });
    let (_, reply) = api.call(Method::DELETE, &format!("{DLQ}/bulk"), ids).await;
    assert_eq!(reply["data"]["deleted"], 1);
    assert!(api.dead_letters().await.is_empty());
    assert_eq!(endpoint.unacknowledged(), 102);
}

#[tokio::test]
async fn stats_count_everything_and_name_the_top_ten() {
    let api = Api::start().await;
    for count in 1..=12 {
        let endpoint = api.sandbox.add_endpoint();
        endpoint.publish_all(vec![Message::new(&format!("type.{count}"), "{}"); count]);
        endpoint.expire();
    }
    let stats = api.get(&format!("{DLQ}/stats")).await["data"].clone();
    assert_eq!((&stats["total"], &stats["byReason"]), (&json!(78), &json!({ "poll_expired": 78 })));
    for top in ["byEndpoint", "byEventType"] {
        let counts =
            stats[top].as_array().unwrap().iter().map(|row| row["count"].as_u64().unwrap());
        assert!(counts.eq((3..=12).rev()), "{stats}");
    }
    let worst = text(&stats["byEndpoint"][0]["endpointId"]);
    assert_eq!(api.list(&format!("{DLQ}/messages?endpointId={worst}")).await.len(), 12);
    assert!(api.list(&format!("{DLQ}/messages?reason=circuit_open")).await.is_empty());
}
