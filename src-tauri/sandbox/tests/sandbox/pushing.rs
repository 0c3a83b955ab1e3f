use std::{net::Ipv4Addr, sync::Arc};

use axum::{Router, http::HeaderMap};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use chrono::TimeDelta;
use creel_sandbox::{Options, PushError, Pusher, Sandbox};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::Response;
use sha1::Sha1;
use sha2::{Digest, Sha256};
use tokio::{net::TcpListener, sync::mpsc};

use crate::support::{ManualClock, client, options, start_with};

type Sent = (HeaderMap, Bytes);

async fn start() -> (Sandbox, Arc<ManualClock>) {
    let clock = ManualClock::new();
    (start_with(options(&clock)).await.0, clock)
}

async fn capture(vendor: &Pusher) -> Sent {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let (keep, mut kept) = mpsc::unbounded_channel();
    let receive = move |headers: HeaderMap, body: Bytes| async move {
        keep.send((headers, body)).unwrap();
    };
    let router = Router::new().route(&vendor.path(), axum::routing::post(receive));
    let server = tokio::spawn(axum::serve(listener, router).into_future());
    assert_eq!(vendor.send(port).await.unwrap(), 200);
    server.abort();
    kept.recv().await.unwrap()
}

/// Keeps the `Host` that the vendor sent to, as a tunnel would.
async fn relay(sandbox: &Sandbox, path: &str, (mut headers, body): Sent) -> Response {
    headers.remove("content-length");
    let url = format!("{}{path}", sandbox.handler_url());
    client().post(url).headers(headers).body(body).send().await.unwrap()
}

/// Twilio's signature does not survive a change of path, so it has a test of its own.
fn all_but_twilio(sandbox: &Sandbox) -> impl Iterator<Item = Pusher> {
    sandbox.pushers().into_iter().filter(|vendor| vendor.name() != "twilio")
}

#[tokio::test]
async fn the_handler_accepts_each_vendor_until_its_request_is_altered() {
    let (sandbox, _) = start().await;
    assert_eq!(sandbox.pushers().len(), 16);
    for vendor in all_but_twilio(&sandbox) {
        let (path, (headers, body)) = (vendor.path(), capture(&vendor).await);
        assert_ne!(capture(&vendor).await, (headers.clone(), body.clone()), "{path}");
        let status = async |sent| relay(&sandbox, &path, sent).await.status();
        assert_eq!(status((headers.clone(), body.clone())).await, 200, "{path}");
        assert_eq!(status((HeaderMap::new(), body.clone())).await, 401, "{path}");
        // GitLab's token does not cover the body.
        let expected = if path == "/gitlab" { 200 } else { 401 };
        assert_eq!(status((headers, [&body[..], b" "].concat().into())).await, expected, "{path}");
    }
}

#[tokio::test]
async fn the_handler_refuses_the_vendors_of_another_seed() {
    let (sandbox, clock) = start().await;
    let (other, _) = start_with(Options { seed: [7; 32], ..options(&clock) }).await;
    for vendor in all_but_twilio(&other) {
        let answer = relay(&sandbox, &vendor.path(), capture(&vendor).await).await;
        assert_eq!(answer.status(), 401, "{}", vendor.name());
    }
    assert_eq!(relay(&sandbox, "/nobody", Sent::default()).await.status(), 404);
}

#[tokio::test]
async fn the_handler_has_the_time_limit_of_each_vendors_verifier() {
    let (sandbox, clock) = start().await;
    let limits = [("slack", 300), ("paddle", 5), ("linear", 60), ("hubspot", 300), ("workos", 180)];
    for vendor in all_but_twilio(&sandbox) {
        let limit = limits.iter().find(|(name, _)| *name == vendor.name()).map(|it| it.1);
        let (path, sent) = (vendor.path(), capture(&vendor).await);
        clock.advance(TimeDelta::seconds(limit.unwrap_or(3600)));
        assert_eq!(relay(&sandbox, &path, sent.clone()).await.status(), 200, "{path}");
        clock.advance(TimeDelta::seconds(1));
        let expected = if limit.is_some() { 401 } else { 200 };
        assert_eq!(relay(&sandbox, &path, sent).await.status(), expected, "{path}");
    }
}

#[tokio::test]
async fn twilio_must_be_signed_for_the_handlers_own_url_and_gets_twiml() {
    let (sandbox, _) = start().await;
    let twilio = sandbox.pushers().into_iter().find(|it| it.name() == "twilio").unwrap();
    assert_eq!(relay(&sandbox, "/twilio", capture(&twilio).await).await.status(), 401);

    let send = async |path: &str, fields: &str, body: &'static str| {
        let mac = Hmac::<Sha1>::new_from_slice(twilio.secret().as_bytes()).unwrap();
        let mac = mac.chain_update(format!("{}{path}{fields}", sandbox.handler_url()));
        let signature = BASE64_STANDARD.encode(mac.finalize().into_bytes());
        let mut headers = HeaderMap::new();
        headers.insert("x-twilio-signature", signature.parse().unwrap());
        relay(&sandbox, path, (headers, body.into())).await
    };
    let answer = send("/twilio", "BodyHi thereTo+1", "To=%2B1&Body=Hi+there").await;
    assert_eq!(answer.headers()["content-type"], "text/xml");
    assert!(answer.text().await.unwrap().contains("<Response><Message>"));
    assert_eq!(send("/twilio", "BodyHi thereTo+1", "To=%2B2&Body=Hi+there").await.status(), 401);

    let with_hash = format!("/twilio?bodySHA256={}", hex::encode(Sha256::digest("{}")));
    assert_eq!(send(&with_hash, "", "{}").await.status(), 200);
    assert_eq!(send(&with_hash, "", "[]").await.status(), 401);
}

#[tokio::test]
async fn a_vendor_gives_up_on_a_port_that_does_not_answer() {
    let (sandbox, clock) = start().await;
    let silent = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
    let (vendors, port) = (sandbox.pushers(), silent.local_addr().unwrap().port());
    let time_passes = async {
        clock.sleeper().await;
        clock.advance(TimeDelta::seconds(10));
    };
    let (sent, ()) = tokio::join!(vendors[0].send(port), time_passes);
    assert!(matches!(sent, Err(PushError::Unanswered { .. })), "{sent:?}");
}
