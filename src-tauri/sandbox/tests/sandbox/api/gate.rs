use chrono::TimeDelta;
use creel_sandbox::Fault;

use super::*;

#[tokio::test]
async fn only_the_key_opens_only_the_known_routes_of_its_organization() {
    let api = Api::start().await;
    let url = format!("{}/api/auth/me", api.sandbox.base_url());
    let refused =
        client().get(url).bearer_auth(api.sandbox.hookbase().token()).send().await.unwrap();
    assert_eq!(refused.status(), 401);
    assert!(refused.headers().contains_key("x-request-id"));
    assert!(refused.json::<Value>().await.unwrap()["error"].is_string());

    let organization = api.organization().await;
    assert_eq!(api.get(&format!("{organization}/event-types")).await, api.get("event-types").await);
    assert_eq!(api.status(Method::GET, "organizations/other/event-types").await, 403);
    assert_eq!(api.status(Method::GET, "outbound-messages/stats/summary").await, 404);
    assert_eq!(api.status(Method::POST, "event-types").await, 404);
}

#[tokio::test]
async fn unknown_keys_and_parameters_are_refused() {
    let api = Api::start().await;
    let mut named = api.new_endpoint();
    named["name"] = "Mine".into();
    let (status, reply) = api.post("webhook-endpoints", named).await;
    assert_eq!(status, 400);
    assert!(text(&reply["details"]["formErrors"][0]).contains("`name`"), "{reply}");
    for query in ["page=2", "limit=0", "limit=101", "cursor=nonsense"] {
        assert_eq!(api.status(Method::GET, &format!("webhook-endpoints?{query}")).await, 400);
    }
    assert_eq!(api.list("webhook-applications").await[0]["totalEndpoints"], 1);
}

#[tokio::test]
async fn a_cursor_works_only_when_it_is_percent_encoded() {
    let api = Api::start().await;
    let first = api.get("event-types?limit=4").await;
    let cursor = text(&first["pagination"]["nextCursor"]);
    assert!("+|:/=".chars().all(|sign| cursor.contains(sign)), "{cursor}");
    assert_eq!(api.status(Method::GET, &format!("event-types?cursor={cursor}")).await, 400);
    assert_eq!(api.list("event-types?limit=4").await, api.list("event-types").await);
}

#[tokio::test]
async fn the_sixty_first_call_in_a_minute_is_refused() {
    let clock = ManualClock::new();
    let api = Api { sandbox: start_with(options(&clock)).await.0, clock };
    for _ in 0..60 {
        api.get("auth/me").await;
    }
    api.clock.advance(TimeDelta::seconds(45));
    let refused = api.request(Method::GET, "auth/me").send().await.unwrap();
    assert_eq!(refused.status(), 429);
    assert_eq!(refused.headers()["retry-after"], "15");
    api.clock.advance(TimeDelta::seconds(15));
    api.get("auth/me").await;
}

#[tokio::test]
async fn a_fault_replaces_a_matching_call_and_a_lost_reply_follows_one() {
    let api = Api::start().await;
    let forbidden = Fault::Status { status: 403, retry_after: None };
    api.sandbox.inject_api("POST", "webhook-endpoints", forbidden, 1);
    api.sandbox.inject_api("POST", "webhook-endpoints", Fault::Cut, 1);
    api.sandbox.lose_api_reply("POST", "webhook-endpoints", 1);
    let create = || api.request(Method::POST, "webhook-endpoints").json(&api.new_endpoint());

    let (status, reply) = json(create()).await;
    assert_eq!((status, text(&reply["code"])), (403, "FORBIDDEN"));
    assert!(create().send().await.unwrap().bytes().await.is_err());
    assert_eq!(api.get("webhook-endpoints?limit=9").await["data"].as_array().unwrap().len(), 1);
    assert!(create().send().await.is_err());
    assert_eq!(api.list("webhook-endpoints").await.len(), 2);
    assert_eq!(json(create()).await.0, 201);

    let calls = api.sandbox.api_calls();
    let statuses: Vec<_> = calls.iter().map(|call| call.status).collect();
    assert_eq!(statuses, [403, 200, 200, 0, 200, 201]);
    assert_eq!((&*calls[2].method, &*calls[2].path), ("GET", "/api/webhook-endpoints?limit=9"));
}

#[tokio::test]
async fn odd_shapes_say_the_same_things_the_other_way() {
    let api = Api::start().await;
    let plain = api.list("event-types").await.remove(0);
    api.control(Method::PATCH, "account", json!({ "odd_shapes": true })).await;
    let odd = api.list("event-types").await.remove(0);
    assert_eq!((&plain["isEnabled"], &odd["isEnabled"]), (&json!(true), &json!(1)));
    let example: Value = serde_json::from_str(text(&odd["examplePayload"])).unwrap();
    assert!(example.is_object());
    assert_eq!(example, plain["examplePayload"]);

    let endpoint = api.sandbox.hookbase();
    let route = format!("{}/{}/rotate-poll-token", api.organization().await, route_of(&endpoint));
    assert_eq!(api.post(&route, json!({})).await.1, json!({ "pollToken": endpoint.token() }));
}

#[tokio::test]
async fn the_account_can_be_driven_over_http_alone() {
    let api = Api::start().await;
    let endpoint = api.subscriber(json!({})).await;
    let switches = format!("endpoints/{}", endpoint.id());
    assert_eq!(api.control(Method::GET, &switches, json!({})).await.1["token"], endpoint.token());

    publish(&endpoint, 1);
    api.control(Method::POST, &format!("{switches}/expire"), json!({})).await;
    assert_eq!(api.dead_letters().await.len(), 1);
    api.control(Method::PATCH, "account", json!({ "retention": 5, "rate_limit": 3 })).await;
    api.clock.advance(TimeDelta::seconds(5));
    assert!(api.dead_letters().await.is_empty());

    for (mut fault, expected) in [
        (json!({ "fault": { "status": { "status": 503 } } }), 200),
        (json!({ "lose_reply": true }), 200),
        (json!({ "lose_reply": true, "fault": "reset" }), 400),
        (json!({}), 400),
    ] {
        (fault["method"], fault["path_contains"]) = ("GET".into(), "auth/me".into());
        assert_eq!(api.control(Method::POST, "api-faults", fault).await.0, expected);
    }
    for _ in 0..3 {
        drop(api.request(Method::GET, "auth/me").send().await);
    }

    let (_, account) = api.control(Method::GET, "account", json!({})).await;
    assert_eq!(account["api_url"], api.sandbox.base_url());
    assert_eq!(account["api_key"], api.sandbox.api_key());
    assert_eq!(account["application_id"], api.sandbox.application_id());
    let statuses = account["calls"].as_array().unwrap().iter().map(|call| call["status"].clone());
    assert!(statuses.collect::<Vec<_>>().ends_with(&[503.into(), 0.into(), 429.into()]));
}
