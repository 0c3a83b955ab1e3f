//! What the vendors' SDKs cannot show: exact bytes, the passing of time, and a restart.

use chrono::TimeDelta;
use creel_sandbox::{Feed, Options, Published, Sandbox};
use reqwest::RequestBuilder;
use serde_json::json;

use crate::support::*;

const PAYLOAD: &str = r#"{"z": 1.50,"a":12345678901234567890123,"é":"\u00e9"}"#;

fn get<Api>(feed: &Feed<Api>, url: &str) -> RequestBuilder {
    client().get(url).bearer_auth(feed.token()).header("user-agent", "tests")
}

async fn body<Api>(feed: &Feed<Api>, url: &str) -> String {
    get(feed, url).send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
}

fn publish_to<Api>(feed: &Feed<Api>, count: usize) -> Vec<String> {
    feed.publish(vec![Published::new("push", PAYLOAD); count])
}

fn lease_url(sandbox: &Sandbox) -> String {
    sandbox.svix().lease_url().replace("{consumer_id}", "worker")
}

#[tokio::test]
async fn payloads_are_served_verbatim_until_their_time_is_up() {
    let clock = ManualClock::new();
    let sandbox = Sandbox::start(options(&clock)).await.unwrap();
    let (svix, stripe, github) = (sandbox.svix(), sandbox.stripe(), sandbox.github());
    let (_, _, ids) = (publish_to(&svix, 1), publish_to(&github, 1), publish_to(&stripe, 1));
    assert!(body(&svix, &lease_url(&sandbox)).await.contains(PAYLOAD));

    clock.advance(TimeDelta::days(3));
    let deliveries = format!("{}/deliveries", github.hook_url());
    let delivery = format!("{deliveries}/{}", json(get(&github, &deliveries)).await.1[0]["id"]);
    assert!(body(&github, &delivery).await.contains(PAYLOAD));
    clock.advance(TimeDelta::seconds(1));
    assert_eq!(json(get(&github, &deliveries)).await, (200, json!([])));

    clock.advance(TimeDelta::days(27) - TimeDelta::seconds(1));
    let events = format!("{}/v1/events", stripe.url());
    let indented = format!("\n      \"data\": {{\n        \"object\": {PAYLOAD}\n      }},\n");
    assert!(body(&stripe, &events).await.contains(&indented));
    clock.advance(TimeDelta::seconds(1));
    let (status, reply) = json(get(&stripe, &format!("{events}?ending_before={}", ids[0]))).await;
    assert_eq!((status, text(&reply["error"]["code"])), (400, "resource_missing"));
}

#[tokio::test]
async fn a_lease_holds_until_its_end_or_its_last_offset_even_through_a_restart() {
    let (clock, folder) = (ManualClock::new(), tempfile::tempdir().unwrap());
    let options = Options { folder: Some(folder.path().into()), ..options(&clock) };
    let sandbox = Sandbox::start(options.clone()).await.unwrap();
    publish_to(&sandbox.svix(), 3);
    let token = sandbox.svix().rotate_token();
    body(&sandbox.svix(), &format!("{}?lease_duration_ms=5000", lease_url(&sandbox))).await;
    sandbox.stop().await;

    let sandbox = Sandbox::start(options).await.unwrap();
    let (svix, url) = (sandbox.svix(), lease_url(&sandbox));
    let commit = async |offset: u64| {
        let request = client().post(format!("{url}/commit")).bearer_auth(&token);
        request.json(&json!({ "offset": offset })).send().await.unwrap().status().as_u16()
    };
    assert_eq!((commit(3).await, svix.committed("worker")), (400, None));
    assert_eq!((commit(0).await, json(get(&svix, &url)).await.0), (204, 423));
    clock.advance(TimeDelta::seconds(5));
    assert_eq!(json(get(&svix, &url)).await.1["data"][0]["offset"], 1);
    assert_eq!((commit(2).await, commit(1).await, svix.committed("worker")), (204, 204, Some(2)));
    assert_eq!(json(get(&svix, &url)).await, (200, json!({ "data": [], "done": true })));
    assert_eq!(svix.requests()[0].method, "POST");
}

#[tokio::test]
async fn bad_requests_are_refused_in_each_vendors_way() {
    let (sandbox, _) = start().await;
    let (svix, stripe, github) = (sandbox.svix(), sandbox.stripe(), sandbox.github());
    let (events, hook) = (format!("{}/v1/events", stripe.url()), github.hook_url());
    let id = publish_to(&stripe, 1).remove(0);
    for (request, status) in [
        (get(&svix, &svix.lease_url()), 422),
        (get(&svix, &format!("{}x", svix.iterator_url())), 404),
        (get(&svix, &format!("{}?iterator=x", svix.iterator_url())), 400),
        (get(&stripe, &format!("{events}?limit=101")), 400),
        (get(&stripe, &format!("{events}?starting_after={id}&ending_before={id}")), 400),
        (get(&stripe, &format!("{events}/evt_1")), 404),
        (get(&svix, &events), 401),
        (get(&github, &format!("{hook}/deliveries?cursor=x")), 400),
        (get(&github, &format!("{hook}9/deliveries")), 404),
        (get(&github, &hook.replace("storefront", "other")), 404),
        (client().get(&hook).bearer_auth(github.token()), 403),
    ] {
        let (found, reply) = json(request).await;
        assert_eq!(found, status, "{reply}");
    }

    github.set_rate_limit(Some(1));
    body(&github, &hook).await;
    let reply = get(&github, &hook).send().await.unwrap();
    assert_eq!(reply.status(), 403);
    assert_eq!(reply.headers()["x-ratelimit-remaining"], "0");
    assert_eq!(reply.headers()["x-ratelimit-reset"], (START + 60).to_string());
}

#[tokio::test]
async fn the_shop_trades_with_all_three() {
    let clock = ManualClock::new();
    let sandbox = Sandbox::start(Options { traffic: true, ..options(&clock) }).await.unwrap();
    clock.tick().await;
    let (stripe, github) = (sandbox.stripe(), sandbox.github());
    for list in [
        json(get(&sandbox.svix(), &lease_url(&sandbox))).await.1["data"].take(),
        json(get(&stripe, &format!("{}/v1/events", stripe.url()))).await.1["data"].take(),
        json(get(&github, &format!("{}/deliveries", github.hook_url()))).await.1,
    ] {
        assert_eq!(list.as_array().unwrap().len(), 9);
    }
}

#[tokio::test]
async fn stripe_and_github_play_their_own_stories() {
    let clock = ManualClock::new();
    let sandbox = Sandbox::start(Options { traffic: true, ..options(&clock) }).await.unwrap();
    let (stripe, github) = (sandbox.stripe(), sandbox.github());
    for _ in 0..7 {
        clock.tick().await;
    }
    let events = json(get(&stripe, &format!("{}/v1/events?limit=100", stripe.url()))).await.1;
    let [past_due, failed, .., first] = events["data"].as_array().unwrap().as_slice() else {
        panic!("too few events: {events}")
    };
    assert_eq!(first["type"], "customer.created");
    assert_eq!(first["data"]["object"]["object"], "customer");
    assert_eq!(failed["type"], "invoice.payment_failed");
    assert_eq!(past_due["data"]["object"]["latest_invoice"], failed["data"]["object"]["id"]);
    assert_eq!(past_due["data"]["previous_attributes"], json!({ "status": "active" }));

    let deliveries = format!("{}/deliveries", github.hook_url());
    let oldest = json(get(&github, &deliveries)).await.1[14].take();
    assert_eq!([&oldest["event"], &oldest["action"]], ["pull_request", "opened"]);
    let delivery = json(get(&github, &format!("{deliveries}/{}", oldest["id"]))).await.1;
    assert_eq!(delivery["request"]["payload"]["repository"]["full_name"], "tackle-shop/storefront");
}

#[tokio::test]
async fn a_late_event_is_listed_behind_those_that_were_made_after_it() {
    let (sandbox, _) = start().await;
    let (stripe, github) = (sandbox.stripe(), sandbox.github());
    let events = format!("{}/v1/events", stripe.url());
    let first = publish_to(&stripe, 1).remove(0);
    let late = stripe.publish_late(vec![Published::new("push", "{}")], TimeDelta::seconds(3));
    let listed = json(get(&stripe, &events)).await.1["data"].take();
    assert_eq!([text(&listed[0]["id"]), text(&listed[1]["id"])], [&first, &late[0]]);
    assert_eq!(listed[1]["created"], START - 3);
    let newer = json(get(&stripe, &format!("{events}?ending_before={first}"))).await.1;
    assert_eq!(newer["data"], json!([]));

    publish_to(&github, 1);
    let switch = client().post(format!("{}/sandbox/github/events?late_by=240", sandbox.base_url()));
    let late = json(switch.json(&json!([{ "event_type": "push", "payload": "{}" }]))).await.1;
    let listed = json(get(&github, &format!("{}/deliveries", github.hook_url()))).await.1;
    assert_eq!(listed[1]["guid"], late["ids"][0]);
    assert_eq!(listed[1]["delivered_at"], "2027-01-15T07:56:00Z");
}

#[tokio::test]
async fn a_renamed_repository_redirects_its_former_name_on_the_same_origin() {
    let (sandbox, _) = start().await;
    let (github, base) = (sandbox.github(), sandbox.base_url());
    let guid = publish_to(&github, 1).remove(0);
    let former = format!("{}/deliveries?per_page=5", github.hook_url());
    let switch = client().patch(format!("{base}/sandbox/github/repository"));
    assert_eq!(json(switch.json(&json!({ "name": "webshop", "sends_forms": true }))).await.0, 200);

    assert_eq!(json(get(&github, &former)).await.1[0]["guid"], guid);
    let asked: Vec<_> = github.requests().into_iter().map(|r| (r.status, r.path)).collect();
    let route = "hooks/512000001/deliveries?per_page=5";
    assert_eq!(asked[0], (301, format!("/repos/tackle-shop/storefront/{route}")));
    assert_eq!(asked[1], (200, format!("/repositories/870000001/{route}")));

    assert_eq!(github.hook_url(), format!("{base}/repos/tackle-shop/webshop/hooks/512000001"));
    let hook = json(get(&github, &github.hook_url())).await.1;
    assert_eq!(
        (text(&hook["url"]), text(&hook["config"]["content_type"])),
        (&*github.hook_url(), "form")
    );
    assert_eq!(github.requests().len(), 3);
}
