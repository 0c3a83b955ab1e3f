use chrono::TimeDelta;
use creel_sandbox::Fault;
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_bad_parameter_is_400_and_an_unknown_id_is_404() {
    let (_sandbox, log, _) = start_log().await;
    let id = log.append(vec![row()]).remove(0);
    for query in [
        "limit=0",
        "limit=101",
        "limit=ten",
        "limit=1&limit=2",
        "status=lost",
        "type=",
        "type=order.*",
        "webhook=wh_1",
        &format!("starting_after={}", &id[1..]),
        &format!("starting_after={}", id.to_lowercase()),
        &format!("ending_before={id}"),
    ] {
        let refused = outcome(get(&log, &format!("?{query}"))).await;
        assert_eq!(refused, "400 invalid_query_param", "{query}");
    }
    for unknown in [&log.merchant_id(), "short"] {
        assert_eq!(outcome(get(&log, &format!("/{unknown}"))).await, "404 resource_missing");
    }
}

#[tokio::test]
async fn five_wrong_keys_in_a_minute_lock_out_the_right_one_too() {
    let (_sandbox, log, clock) = start_log().await;
    let old = log.key();
    log.rotate_key();
    for _ in 0..4 {
        assert_eq!(outcome(without_key(&log, "/any")).await, "401 authentication_error");
    }
    assert_eq!(outcome(get(&log, "")).await, "200");

    clock.advance(TimeDelta::seconds(60));
    for _ in 0..5 {
        let request = without_key(&log, "").bearer_auth(&old);
        assert_eq!(outcome(request).await, "401 authentication_error");
    }
    assert_eq!(outcome(without_key(&log, "")).await, "429 too_many_auth_failures 60");
    clock.advance(TimeDelta::milliseconds(59_500));
    assert_eq!(outcome(get(&log, "")).await, "429 too_many_auth_failures 1");
    clock.advance(TimeDelta::milliseconds(500));
    assert_eq!(outcome(get(&log, "")).await, "200");
}

#[tokio::test]
async fn both_routes_share_the_rate_limit() {
    let (_sandbox, log, clock) = start_log().await;
    let one = format!("/{}", log.append(vec![row()])[0]);
    log.set_rate_limit(Some(1));
    assert_eq!(outcome(get(&log, "")).await, "200");
    clock.advance(TimeDelta::seconds(45));
    assert_eq!(outcome(get(&log, &one)).await, "429 rate_limit_exceeded 15");
    clock.advance(TimeDelta::seconds(15));
    assert_eq!(outcome(get(&log, &one)).await, "200");
}

#[tokio::test]
async fn refusals_and_faults_take_their_turns_and_are_recorded() {
    let (_sandbox, log, _) = start_log().await;
    for expected in [
        "400 invalid_query_param",
        "401 authentication_error",
        "404 resource_missing",
        "429 rate_limit_exceeded 2",
        "429 too_many_auth_failures 60",
        "500 api_error",
    ] {
        log.refuse(expected.split(' ').nth(1).unwrap(), 1);
        assert_eq!(outcome(get(&log, "")).await, expected);
    }
    log.inject(Fault::Reset, 1);
    log.inject(Fault::Cut, 1);
    assert!(get(&log, "").send().await.is_err());
    assert!(get(&log, "").send().await.unwrap().text().await.is_err());
    list(&log, "limit=1").await;

    let requests = log.requests();
    let statuses: Vec<_> = requests.iter().map(|request| request.status).collect();
    assert_eq!(statuses, [400, 401, 404, 429, 429, 500, 0, 200, 200]);
    assert_eq!(requests[8].path, "/v1/events?limit=1");
}

#[tokio::test]
async fn what_the_page_leaves_unknown_is_switched_over_http() {
    let (_sandbox, log, _) = start_log().await;
    log.append(vec![row()]);
    let switches = format!("{}/sandbox/log", log.url());
    let patch = async |settings| json(client().patch(&switches).json(&settings)).await.0;

    let odd = json!({ "auth_header": "X-Api-Key", "sends_date": false, "merchant_id": "other" });
    assert_eq!(patch(odd).await, 200);
    assert_eq!(outcome(get(&log, "")).await, "401 authentication_error");
    let reply = without_key(&log, "").header("x-api-key", log.key()).send().await.unwrap();
    assert!(!reply.headers().contains_key("date"));
    assert!(reply.text().await.unwrap().contains(r#""merchant_id":"other""#));

    assert_eq!(patch(json!({ "auth_header": null, "sends_date": true })).await, 200);
    assert_eq!(patch(json!({ "rate_limit": 0, "misspelt": true })).await, 400);
    let reply = get(&log, "").send().await.unwrap().error_for_status().unwrap();
    assert_eq!(reply.headers()["date"], "Fri, 15 Jan 2027 08:00:00 GMT");
}
