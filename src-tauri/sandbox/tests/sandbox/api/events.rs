use chrono::TimeDelta;
use creel_sandbox::{Clock, Message};

use super::*;

#[tokio::test]
async fn subscriptions_keep_their_terms_and_are_never_doubled() {
    let api = Api::start().await;
    let terms = json!({
        "filterExpression": "total > 100",
        "labelFilters": { "size": ["large"], "region": "eu" },
        "labelFilterMode": "any",
        "transformId": "identity",
        "isEnabled": false,
    });
    let id = api.subscriber(terms.clone()).await.id();
    let route = format!("webhook-subscriptions?endpointId={id}");
    let row = api.list(&route).await.remove(0);
    for (name, value) in terms.as_object().unwrap() {
        assert_eq!(row[name], *value);
    }

    let (paid, shipped) = (&row["eventTypeId"], api.event_type_id("order.shipped").await);
    for (body, expected) in [
        (json!({ "endpointId": id, "eventTypeId": paid }), 409),
        (json!({ "endpointId": id, "eventTypeId": shipped, "transformId": "other" }), 404),
        (json!({ "endpointId": id, "eventTypeId": "other" }), 404),
        (json!({ "endpointId": "other", "eventTypeId": shipped }), 404),
    ] {
        assert_eq!(api.post("webhook-subscriptions", body).await.0, expected);
    }
    let both = json!({ "endpointId": id, "eventTypeIds": [paid, shipped] });
    let (_, reply) = api.post("webhook-subscriptions/bulk", both).await;
    assert_eq!([&reply["created"], &reply["skipped"]], [1, 1]);

    let first = format!("webhook-subscriptions/{}", text(&row["id"]));
    assert_eq!(api.status(Method::DELETE, &first).await, 200);
    assert_eq!(api.status(Method::DELETE, &first).await, 404);
    assert_eq!(column(&api.list(&route).await, "eventTypeName"), ["order.shipped"]);
}

#[tokio::test]
async fn an_event_reaches_every_subscriber_unless_both_keys_narrow_it() {
    let api = Api::start().await;
    let (id, unsubscribed) =
        (api.subscriber(json!({})).await.id(), api.sandbox.add_endpoint().id());
    let all = [api.sandbox.hookbase().id(), id.clone()];
    assert_eq!(api.send(json!({ "endpointId": id })).await, all);
    assert_eq!(api.send(json!({ "endpointIds": [id] })).await, all);
    assert_eq!(api.send(json!({ "endpointId": id, "endpointIds": [id] })).await, all[1..]);
    let narrowed = json!({ "endpointId": unsubscribed, "endpointIds": [unsubscribed] });
    assert!(api.send(narrowed).await.is_empty());
    assert_eq!(api.sandbox.hookbase().unacknowledged(), 2);
    assert_eq!(api.post("send-event", json!({ "eventType": "other", "payload": {} })).await.0, 404);
}

#[tokio::test]
async fn label_filters_choose_who_gets_an_event() {
    let api = Api::start().await;
    let filters = json!({ "size": ["small", "large"], "region": "eu" });
    let all = api.subscriber(json!({ "labelFilters": filters })).await.id();
    let any =
        api.subscriber(json!({ "labelFilters": filters, "labelFilterMode": "any" })).await.id();
    api.subscriber(json!({ "isEnabled": false })).await;
    for (labels, expected) in [
        (json!({ "size": "large", "region": "eu" }), vec![all, any.clone()]),
        (json!({ "size": "large", "region": "us" }), vec![any]),
        (json!({}), vec![]),
    ] {
        assert_eq!(api.send(json!({ "labels": labels })).await[1..], expected);
    }
}

#[tokio::test]
async fn a_payload_survives_as_written_and_an_idempotency_key_sends_it_once() {
    let api = Api::start().await;
    let payload = r#"{"z":12345678901234567890123,"a":1.10}"#;
    let body = format!(r#"{{"eventType":"order.paid","idempotencyKey":"k","payload":{payload}}}"#);
    let send = || json(api.request(Method::POST, "send-event").body(body.clone()));
    assert_eq!(send().await, send().await);

    let served = page(&api.sandbox.hookbase(), "").await;
    assert_eq!(column(&served.data, "body"), [payload]);
    let shown = api.request(Method::GET, &format!("outbound-messages/{}", served.ids()[0]));
    assert!(shown.send().await.unwrap().text().await.unwrap().contains(payload));
}

#[tokio::test]
async fn messages_are_listed_newest_first_and_an_acknowledgement_is_an_attempt() {
    let api = Api::start().await;
    let endpoint = api.sandbox.hookbase();
    let mut ids = publish(&endpoint, 120);
    let occurred_at = Some(api.clock.now() - TimeDelta::hours(2));
    let old = endpoint.publish(Message { occurred_at, ..Message::new("other", "not JSON") });
    publish(&api.sandbox.add_endpoint(), 1);
    page(&endpoint, &after(&page(&endpoint, "limit=1").await)).await;

    let attempts = api.get(&format!("outbound-messages/{}/attempts", ids.remove(0))).await;
    assert_eq!(column(attempts["data"].as_array().unwrap(), "status"), ["success"]);
    let route = format!("outbound-messages?endpointId={}&status=pending", endpoint.id());
    let pending = api.list(&route).await;
    ids.reverse();
    ids.push(old.clone());
    assert_eq!(column(&pending, "id"), ids);
    assert_eq!(pending[119]["createdAt"], "2027-01-15T06:00:00.000Z");
    assert_eq!(api.list("outbound-messages?eventType=other").await, pending[119..]);
    assert_eq!(api.get(&format!("outbound-messages/{old}")).await["data"]["payload"], "not JSON");
}

#[tokio::test]
async fn the_shop_serves_later_subscribers_while_another_is_full() {
    let api = Api::start().await;
    publish(&api.sandbox.hookbase(), 10_000);
    let later = api.subscriber(json!({})).await;
    api.sandbox.set_traffic(true).unwrap();
    for _ in 0..40 {
        api.clock.tick().await;
    }
    let types = column(&page(&later, "").await.data, "eventType");
    assert!(!types.is_empty() && types.iter().all(|name| name == "order.paid"), "{types:?}");
    assert_eq!(api.sandbox.hookbase().unacknowledged(), 10_000);
}
