use chrono::TimeDelta;
use creel_sandbox::Signing;

use super::*;

/// The entries of the signature of the first message that is waiting.
async fn signatures(endpoint: &Endpoint) -> Vec<String> {
    let page = page(endpoint, "").await;
    text(&page.data[0]["headers"]["webhook-signature"]).split(' ').map(str::to_owned).collect()
}

async fn handler_status(api: &Api, endpoint: &Endpoint) -> u16 {
    let message = page(endpoint, "").await.data.remove(0);
    let mut request = client().post(api.sandbox.handler_url());
    for (name, value) in message["headers"].as_object().unwrap() {
        request = request.header(name, text(value));
    }
    json(request.body(text(&message["body"]).to_owned())).await.0
}

#[tokio::test]
async fn a_created_endpoint_shows_its_secrets_once_and_is_gone_when_deleted() {
    let api = Api::start().await;
    let (status, created) = api.post("webhook-endpoints", api.new_endpoint()).await;
    let (created, id) = (&created["data"], text(&created["data"]["id"]));
    let endpoint = api.sandbox.endpoint(id).unwrap();
    assert_eq!(status, 201);
    assert_eq!(created["pollUrl"], endpoint.poll_url());
    assert_eq!(created["pollToken"], endpoint.token());
    assert_eq!(created["secret"], endpoint.signing_secret());

    publish(&endpoint, 2);
    page(&endpoint, &after(&page(&endpoint, "limit=1").await)).await;
    assert_eq!(handler_status(&api, &endpoint).await, 200);
    let row = api.get(&route_of(&endpoint)).await["data"].clone();
    assert_eq!((&row["totalMessages"], &row["totalSuccesses"]), (&json!(2), &json!(1)));
    let listed = api.list("webhook-endpoints").await;
    assert_eq!([&listed[0]["subscriptionCount"], &listed[1]["subscriptionCount"]], [6, 0]);
    let shown = json!([row, listed]).to_string();
    assert!(!shown.contains(&endpoint.token()) && !shown.contains(&endpoint.signing_secret()));

    assert_eq!(api.status(Method::DELETE, &route_of(&endpoint)).await, 200);
    assert_eq!(api.status(Method::GET, &route_of(&endpoint)).await, 404);
    assert_eq!(poll(&endpoint, "").await.status(), 404);
    assert!(api.list("outbound-messages").await.is_empty());
}

#[tokio::test]
async fn the_plan_limits_endpoints() {
    let api = Api::start().await;
    for _ in 1..200 {
        api.sandbox.add_endpoint();
    }
    let (status, reply) = api.post("webhook-endpoints", api.new_endpoint()).await;
    assert_eq!((status, text(&reply["code"])), (403, "LIMIT_EXCEEDED"));
    assert_eq!(api.list("webhook-endpoints").await.len(), 200);
}

#[tokio::test]
async fn a_disabled_endpoint_keeps_what_it_has_and_gets_no_more() {
    let api = Api::start().await;
    let endpoint = api.sandbox.hookbase();
    let waiting = publish(&endpoint, 1);
    let route = route_of(&endpoint);
    let (_, reply) = api.call(Method::PATCH, &route, json!({ "isDisabled": true })).await;
    assert_eq!(reply["data"]["isDisabled"], true);
    assert_eq!(poll(&endpoint, "").await.status(), 403);
    assert!(api.send(json!({})).await.is_empty());

    api.call(Method::PATCH, &route, json!({ "isDisabled": false })).await;
    assert_eq!(page(&endpoint, "").await.ids(), waiting);
}

#[tokio::test]
async fn the_old_secret_signs_first_until_its_grace_ends() {
    for (signing, key) in [(Signing::Hmac, "secret"), (Signing::Ed25519, "publicKey")] {
        let api = Api::start().await;
        let endpoint = api.sandbox.hookbase();
        endpoint.set_signing(signing);
        publish(&endpoint, 1);
        let (old_secret, old) = (endpoint.signing_secret(), signatures(&endpoint).await);
        let route = format!("{}/rotate-secret", route_of(&endpoint));
        assert_eq!(api.post(&route, json!({ "gracePeriodSeconds": 86_401 })).await.0, 400);

        let (_, reply) = json(api.request(Method::POST, &route)).await;
        assert_eq!(reply[key], endpoint.signing_secret());
        assert_ne!(reply[key], old_secret);
        assert_eq!(reply["previousSecretExpiresAt"], "2027-01-15T09:00:00.000Z");
        let both = signatures(&endpoint).await;
        assert_eq!((both.len(), &both[0]), (2, &old[0]));
        assert_eq!(handler_status(&api, &endpoint).await, 200);

        api.clock.advance(TimeDelta::hours(1));
        assert_eq!(signatures(&endpoint).await.len(), 1);
        assert_eq!(handler_status(&api, &endpoint).await, 200);
    }
}

#[tokio::test]
async fn the_poll_token_rotates_only_under_the_organization() {
    let api = Api::start().await;
    let endpoint = api.sandbox.hookbase();
    let route = format!("{}/rotate-poll-token", route_of(&endpoint));
    let with_old_token = poll_request(&endpoint, "");
    assert_eq!(api.status(Method::POST, &route).await, 404);

    let (_, reply) = api.post(&format!("{}/{route}", api.organization().await), json!({})).await;
    assert_eq!(reply["data"]["pollToken"], endpoint.token());
    assert_eq!(json(with_old_token).await.0, 401);
}

#[tokio::test]
async fn a_restart_keeps_the_account_and_replaces_a_deleted_default() {
    let folder = tempfile::tempdir().unwrap();
    let in_folder = |options| Options { folder: Some(folder.path().into()), ..options };
    let api = Api::start_with(in_folder).await;
    let (default, created) = (api.sandbox.hookbase(), api.subscriber(json!({})).await);
    api.post(&format!("{}/rotate-secret", route_of(&created)), json!({})).await;
    api.status(Method::DELETE, &route_of(&default)).await;
    assert_eq!(api.control(Method::POST, "publish?type=a", json!({})).await.0, 404);
    let key = api.sandbox.api_key();
    api.sandbox.stop().await;

    let api = Api::start_with(in_folder).await;
    assert_eq!(api.sandbox.api_key(), key);
    assert_eq!(api.send(json!({})).await, [created.id(), api.sandbox.hookbase().id()]);
    assert_eq!(signatures(&api.sandbox.endpoint(&created.id()).unwrap()).await.len(), 2);
}

#[tokio::test]
async fn a_state_from_before_the_api_keeps_its_position_and_gains_subscriptions() {
    let folder = tempfile::tempdir().unwrap();
    let db = rusqlite::Connection::open(folder.path().join("sandbox.db")).unwrap();
    db.execute_batch(include_str!("../../../migrations/001_polling.sql")).unwrap();
    db.execute_batch(&format!(
        "PRAGMA user_version = 1;
         INSERT INTO hookbase_endpoints (id, created_at, published, served, acknowledged)
         VALUES ('old', 0, 2, 2, 1);
         INSERT INTO hookbase_messages VALUES
             ('old', 1, 'm1', 'a', {START}000, 'text/plain', '[]', 'null', ''),
             ('old', 2, 'm2', 'a', {START}000, 'text/plain', '[]', 'null', '');"
    ))
    .unwrap();
    drop(db);

    let api = Api::start_with(|it| Options { folder: Some(folder.path().into()), ..it }).await;
    assert_eq!(page(&api.sandbox.hookbase(), "").await.ids(), ["m2"]);
    assert_eq!(column(&api.list("outbound-messages").await, "status"), ["pending", "success"]);
    assert_eq!(
        column(&api.list("webhook-subscriptions?endpointId=old").await, "eventTypeId"),
        column(&api.list("event-types").await, "id"),
    );
}
