use creel_sandbox::Sandbox;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::*;

const FORM: &str = "application/x-www-form-urlencoded";

fn request(sandbox: &Sandbox, method: Method, path: &str) -> RequestBuilder {
    client().request(method, format!("{}/sandbox/{path}", sandbox.base_url()))
}

async fn call(sandbox: &Sandbox, method: Method, path: &str, body: Value) -> Value {
    let (status, reply) = json(request(sandbox, method, path).body(body.to_string())).await;
    assert_eq!(status, 200, "{reply}");
    reply
}

#[tokio::test]
async fn a_published_body_keeps_its_bytes_and_gets_a_fitting_type() {
    let (sandbox, endpoint) = start().await;
    let large = "x".repeat(5 << 20);
    for (declared, body, expected) in [
        (Some(FORM), "{ \"b\":1.0 }\r\n", "application/json"),
        (Some(FORM), "a=1&a=2&b=x+y%20z", FORM),
        (Some("application/json; charset=utf-8"), "{", "application/json; charset=utf-8"),
        (Some("text/plain"), "{}", "text/plain"),
        (None, &large, "text/plain"),
    ] {
        let mut request = client().post(sandbox.publish_url() + "?type=a.b").body(body.to_owned());
        if let Some(declared) = declared {
            request = request.header("content-type", declared);
        }
        let (_, reply) = json(request).await;

        let message = page(&endpoint, "").await.data.pop().unwrap();
        assert_eq!((&message["id"], text(&message["eventType"])), (&reply["id"], "a.b"));
        assert_eq!(message["contentType"], expected);
        assert!(message["body"] == body);
    }
}

#[tokio::test]
async fn a_mistaken_request_is_explained_and_changes_nothing() {
    let (sandbox, endpoint) = start().await;
    let post = |path, body: &'static [u8]| request(&sandbox, Method::POST, path).body(body);
    let bad_status = br#"{"fault":{"status":{"status":7}}}"#;
    for (request, expected_status, expected_text) in [
        (post("publish", b"{}"), 400, "?type="),
        (post("publish?type=a", b"\xff"), 400, "UTF-8"),
        (post("endpoints/default/messages", br#"[{"eventType":"a"}]"#), 400, "eventType"),
        (post("endpoints/default/faults", bad_status), 400, "status"),
        (post("endpoints/unknown/rotate-token", b""), 404, "no such endpoint"),
        (post("publish?type=a", b"{}").header("origin", "https://example.com"), 403, "Origin"),
        (post("publish?type=a", b"{}").header("host", "example.com"), 403, "Host"),
    ] {
        let (status, reply) = json(request).await;
        assert_eq!(status, expected_status, "{reply}");
        assert!(text(&reply["error"]).contains(expected_text), "{reply}");
    }
    assert!(page(&endpoint, "").await.data.is_empty());
}

#[tokio::test]
async fn an_endpoint_can_be_driven_over_http_alone() {
    let (sandbox, _) = start().await;
    let created = call(&sandbox, Method::POST, "endpoints", Value::Null).await;
    let path = format!("endpoints/{}", text(&created["id"]));
    let post =
        async |action, body| call(&sandbox, Method::POST, &format!("{path}/{action}"), body).await;
    let poll = async |token: &Value, query: &str| {
        json(client().get(format!("{}?{query}", text(&created["url"]))).bearer_auth(text(token)))
            .await
    };

    let messages = json!([{ "event_type": "a", "body": "1", "flaw": { "signed_ago": 10 } }]);
    let ids = post("messages", messages).await;
    let (_, page) = poll(&created["token"], "").await;
    assert_eq!(page["data"][0]["id"], ids["ids"][0]);
    assert_eq!(page["data"][0]["headers"]["webhook-timestamp"], (START - 10).to_string());

    let token = post("rotate-token", Value::Null).await["token"].take();
    post("faults", json!({ "fault": { "status": { "status": 503 } }, "times": 2 })).await;
    post("faults", json!({ "fault": { "reply": { "status": 418, "body": "{}" } } })).await;
    post("forget-cursors", Value::Null).await;
    poll(&created["token"], "").await;
    for _ in 0..4 {
        poll(&token, &format!("cursor={}", text(&page["nextCursor"]))).await;
    }

    let state = call(&sandbox, Method::GET, &path, Value::Null).await;
    let statuses: Vec<_> =
        state["polls"].as_array().unwrap().iter().map(|p| &p["status"]).collect();
    assert_eq!(statuses, [200, 401, 503, 503, 418, 400]);
    assert_eq!(state["unacknowledged"], 1);
    assert_eq!(state["signing_secret"], created["signing_secret"]);
}

#[tokio::test]
async fn a_patch_changes_only_the_switches_that_it_names() {
    let (sandbox, endpoint) = start().await;
    let patch = async |body| call(&sandbox, Method::PATCH, "endpoints/default", body).await;
    patch(json!({ "rate_limit": 1, "retry_after": 0 })).await;
    let reply = patch(json!({ "clock_offset": 60, "signing": "ed25519" })).await;
    assert!(text(&reply["signing_secret"]).starts_with("whpk_"));

    let response = poll(&endpoint, "").await;
    assert_eq!(response.headers()["retry-after"], "0");
    assert_eq!(response.headers()["date"], "Fri, 15 Jan 2027 08:01:00 GMT");
    assert_eq!(poll(&endpoint, "").await.status(), 429);
    patch(json!({ "rate_limit": null })).await;
    assert_eq!(poll(&endpoint, "").await.status(), 200);
}

#[tokio::test]
async fn traffic_is_switched_over_http() {
    let (sandbox, _) = start().await;
    for on in [true, false] {
        call(&sandbox, Method::PUT, "traffic", json!({ "on": on })).await;
        assert_eq!(sandbox.traffic(), on);
    }
}
