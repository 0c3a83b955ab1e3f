use creel_sandbox::{Fault, Flaw, Message};
use futures_util::FutureExt;
use reqwest::Response;

use crate::support::*;

async fn read_half(response: &mut Response) {
    let half = response.content_length().unwrap() as usize / 2;
    let mut received = 0;
    while received < half {
        received += response.chunk().await.unwrap().unwrap().len();
    }
    assert_eq!(received, half);
}

#[tokio::test]
async fn faults_take_their_turns_on_authorised_polls_and_acknowledge_nothing() {
    let (_sandbox, endpoint) = start().await;
    publish(&endpoint, 1);
    let query = after(&page(&endpoint, "limit=7").await);
    endpoint.inject(Fault::Status { status: 503, retry_after: Some("soon".into()) }, 2);
    endpoint.inject(Fault::Cut, 0);
    endpoint.inject(Fault::Reset, 1);
    let headers = vec![("content-type".into(), "text/html".into())];
    endpoint.inject(Fault::Reply { status: 200, headers, body: b"<h1>Wi-Fi".into() }, 1);

    json(client().get(endpoint.poll_url())).await;
    for _ in 0..2 {
        assert_eq!(poll(&endpoint, &query).await.headers()["retry-after"], "soon");
    }
    assert!(poll_request(&endpoint, &query).send().await.is_err());
    let portal = poll(&endpoint, &query).await;
    assert_eq!(portal.headers()["content-type"], "text/html");
    assert_eq!(portal.text().await.unwrap(), "<h1>Wi-Fi");
    assert_eq!(endpoint.unacknowledged(), 1);
    page(&endpoint, &query).await;

    let polls = endpoint.polls();
    let statuses: Vec<_> = polls.iter().map(|poll| poll.status).collect();
    assert_eq!(statuses, [200, 401, 503, 503, 0, 200, 200]);
    assert_eq!((polls[0].limit, polls[0].served), (Some(7), 1));
    assert_eq!(polls[4].cursor.as_deref(), query.strip_prefix("cursor="));
}

#[tokio::test]
async fn a_cut_sends_half_of_a_page_of_any_size() {
    let (_sandbox, endpoint) = start().await;
    for size in [1, 4 << 20] {
        endpoint.publish(Message::new("blob", &"x".repeat(size)));
        endpoint.inject(Fault::Cut, 1);
        let mut response = poll(&endpoint, "").await;
        read_half(&mut response).await;
        assert!(response.chunk().await.is_err());
    }
}

#[tokio::test]
async fn a_stall_holds_up_neither_other_polls_nor_stopping() {
    let (sandbox, endpoint) = start().await;
    let ids = publish(&endpoint, 1);
    endpoint.inject(Fault::Stall, 1);
    let mut stalled = poll(&endpoint, "").await;
    read_half(&mut stalled).await;

    assert_eq!(page(&endpoint, "").await.ids(), ids);
    assert!(stalled.chunk().now_or_never().is_none());
    sandbox.stop().await;
    assert!(stalled.chunk().await.is_err());
}

#[tokio::test]
async fn odd_messages_are_served_as_asked() {
    let (_sandbox, endpoint) = start().await;
    let flawed = |flaw| Message { flaw: Some(flaw), ..Message::new("odd", "{}") };
    let headers = vec![("Content-Type".into(), "a/b".into()), ("host".into(), "relay".into())];
    endpoint.publish_all(vec![
        flawed(Flaw::Error("Payload unavailable".into())),
        flawed(Flaw::Raw("[ 1.10 ]".into())),
        Message { headers, ..Message::new("odd", "a=1") },
    ]);

    let wire = poll(&endpoint, "").await.text().await.unwrap();
    assert!(wire.contains("},[ 1.10 ],{"), "{wire}");
    let data = serde_json::from_str::<Page>(&wire).unwrap().data;
    assert_eq!(data[0]["error"], "Payload unavailable");
    assert_eq!(data[0].get("body"), None);
    assert_eq!(data[2]["payload"], "a=1");
    assert_eq!(data[2]["headers"]["host"], "relay");
    assert_eq!(data[2]["headers"]["Content-Type"], "a/b");
    assert_eq!(data[2]["headers"].get("content-type"), None);
}
