use chrono::{DateTime, Utc};
use creel_sandbox::Clock;

use super::*;

fn demo(options: Options) -> Options {
    Options { demo: true, traffic: true, ..options }
}

async fn messages(api: &Api, endpoint: &Value, status: &str) -> Vec<Value> {
    let id = text(&endpoint["id"]);
    api.list(&format!("outbound-messages?endpointId={id}&status={status}")).await
}

#[tokio::test]
async fn one_endpoint_keeps_up_one_lags_and_one_filters() {
    let api = Api::start_with(demo).await;
    let endpoints = api.list("webhook-endpoints").await;
    assert_eq!(column(&endpoints, "endpointType"), ["polling", "http", "polling", "sqs"]);
    let [_, healthy, lagging, queue] = &endpoints[..] else { unreachable!() };
    assert_eq!(api.sandbox.hookbase().unacknowledged(), 8);

    let waiting = messages(&api, lagging, "pending").await;
    let oldest = waiting.last().unwrap();
    let lag = api.clock.now() - text(&oldest["createdAt"]).parse::<DateTime<Utc>>().unwrap();
    assert_eq!((waiting.len(), lag.num_hours()), (318, 2));
    let consumer = api.sandbox.endpoint(text(&lagging["id"])).unwrap();
    assert_eq!(page(&consumer, "").await.data[0]["id"], oldest["id"]);

    api.clock.tick().await;
    assert!(messages(&api, healthy, "pending").await.is_empty());
    assert_eq!(messages(&api, healthy, "success").await.len(), 319);
    assert_eq!(poll(&api.sandbox.endpoint(text(&healthy["id"])).unwrap(), "").await.status(), 404);

    let mut paid = messages(&api, queue, "success").await;
    paid.retain(|message| message["eventType"] == "order.paid");
    assert!(!paid.is_empty());
    for id in column(&paid, "id") {
        let message = api.get(&format!("outbound-messages/{id}")).await;
        assert!(message["data"]["payload"]["total"].as_u64().unwrap() >= 10_000);
    }
}

#[tokio::test]
async fn its_dead_letters_have_two_causes_and_can_be_retried() {
    let api = Api::start_with(demo).await;
    let stats = api.get("outbound-messages/dlq/stats").await;
    assert_eq!(stats["data"]["byReason"], json!({ "poll_expired": 12, "max_retries_exceeded": 5 }));

    let dead = api.dead_letters().await;
    let attempts = api.get(&format!("outbound-messages/{}/attempts", text(&dead[0]["id"]))).await;
    assert_eq!(column(attempts["data"].as_array().unwrap(), "status"), ["failed"; 5]);
    assert_eq!(dead[0]["lastResponseStatus"], 503);

    let all = json!({ "messageIds": column(&dead, "id") });
    let (_, reply) = api.post("outbound-messages/dlq/retry-bulk", all).await;
    let copy = text(&reply["data"]["messages"][0]["newMessageId"]);
    assert_eq!(api.get(&format!("outbound-messages/{copy}")).await["data"]["status"], "success");
    assert_eq!(api.sandbox.hookbase().unacknowledged(), 8 + 3);
}

#[tokio::test]
async fn only_a_new_state_is_furnished() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..2 {
        let api = Api::start_with(|it| Options { folder: Some(folder.path().into()), ..demo(it) });
        let api = api.await;
        assert_eq!(api.list("webhook-endpoints").await.len(), 4);
        api.sandbox.stop().await;
    }
}
