use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::TimeDelta;
use creel_sandbox::{Endpoint, Flaw, Message, Sandbox, Signing};
use ed25519_dalek::{Signature, VerifyingKey};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::support::*;

/// What is signed for [`message`] at the start of the clock.
const CONTENT: &str = r#"m1.1800000000.{"n":1}"#;

fn message() -> Message {
    Message { id: Some("m1".into()), ..Message::new("ping", r#"{"n":1}"#) }
}

pub(crate) fn as_base64(secret: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(secret.split_once('_').unwrap().1).unwrap()
}

fn as_hex(secret: &str) -> Vec<u8> {
    hex::decode(secret.strip_prefix("whsec_").unwrap()).unwrap()
}

pub(crate) fn reference_entry(key: &[u8], content: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).unwrap().chain_update(content);
    format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
}

async fn served(endpoint: &Endpoint, message: Message) -> Value {
    endpoint.publish(message);
    page(endpoint, "").await.data.pop().unwrap()
}

async fn secret_and_signature(endpoint: &Endpoint, signing: Signing) -> (String, String) {
    endpoint.set_signing(signing);
    let message = served(endpoint, message()).await;
    (endpoint.signing_secret(), text(&message["headers"]["webhook-signature"]).to_owned())
}

async fn forward(sandbox: &Sandbox, message: &Value) -> (u16, Value) {
    let mut request = client().post(sandbox.handler_url()).body(text(&message["body"]).to_owned());
    for (name, value) in message["headers"].as_object().unwrap() {
        request = request.header(name, text(value));
    }
    json(request).await
}

/// The sandbox derives its keys, so it is tied to the known vector through the reference.
#[tokio::test]
async fn hmac_signatures_agree_with_a_reference_that_gives_the_known_vector() {
    let vector = "v1,R2vQpN5mfc5n3rG3VqT3NEMJzAYSx9yLqAlpuFW/uUw=";
    let modern = "whsec_EHu5YlTb4L6JFxsTMeaxFDD2vvCf3LU7IzXpd/Yvl58=";
    let legacy = "whsec_107bb96254dbe0be89171b1331e6b11430f6bef09fdcb53b2335e977f62f979f";
    assert_eq!(reference_entry(&as_base64(modern), CONTENT), vector);
    assert_eq!(reference_entry(&as_hex(legacy), CONTENT), vector);

    let (_sandbox, endpoint) = start().await;
    let (secret, signature) = secret_and_signature(&endpoint, Signing::Hmac).await;
    assert_eq!(signature, reference_entry(&as_base64(&secret), CONTENT));

    let (_, both) = secret_and_signature(&endpoint, Signing::Rotating).await;
    let (older, current) = both.split_once(' ').unwrap();
    assert_eq!(current, signature);
    assert_ne!(older, signature);

    let (secret, signature) = secret_and_signature(&endpoint, Signing::HexSecret).await;
    assert_eq!(secret.len(), legacy.len());
    assert_eq!(signature, reference_entry(&as_hex(&secret), CONTENT));

    let (same, signature) = secret_and_signature(&endpoint, Signing::HexSecretReadAsBase64).await;
    assert_eq!(same, secret);
    assert_eq!(signature, reference_entry(&as_base64(&secret), CONTENT));
}

#[tokio::test]
async fn an_ed25519_signature_verifies_with_the_public_key() {
    let (_sandbox, endpoint) = start().await;
    let (public, entry) = secret_and_signature(&endpoint, Signing::Ed25519).await;

    assert!(public.starts_with("whpk_"));
    let key = VerifyingKey::try_from(as_base64(&public).as_slice()).unwrap();
    let bytes = BASE64_STANDARD.decode(entry.strip_prefix("v1a,").unwrap()).unwrap();
    key.verify_strict(CONTENT.as_bytes(), &Signature::from_slice(&bytes).unwrap()).unwrap();
}

#[tokio::test]
async fn a_message_is_signed_when_served_by_the_shifted_clock() {
    let clock = ManualClock::new();
    let (_sandbox, endpoint) = start_with(options(&clock)).await;
    endpoint.publish(message());
    clock.advance(TimeDelta::hours(1));
    endpoint.set_clock_offset(-600);

    let response = poll(&endpoint, "").await;
    assert_eq!(response.headers()["date"], "Fri, 15 Jan 2027 08:50:00 GMT");
    let message = response.json::<Page>().await.unwrap().data.remove(0);
    assert_eq!(message["timestamp"], "2027-01-15T08:00:00.000Z");
    assert_eq!(message["headers"]["webhook-timestamp"], "1800003000");
    let key = as_base64(&endpoint.signing_secret());
    let expected = reference_entry(&key, r#"m1.1800003000.{"n":1}"#);
    assert_eq!(message["headers"]["webhook-signature"], expected);
}

#[tokio::test]
async fn the_handler_accepts_every_scheme_until_the_body_is_altered() {
    use Signing::*;
    let (sandbox, endpoint) = start().await;
    for signing in [Hmac, HexSecret, HexSecretReadAsBase64, Rotating, Ed25519] {
        endpoint.set_signing(signing);
        let mut message = served(&endpoint, message()).await;
        assert_eq!(forward(&sandbox, &message).await.0, 200, "{signing:?}");
        message["body"] = r#"{"n":2}"#.into();
        assert_eq!(forward(&sandbox, &message).await.0, 401, "{signing:?}");
    }
    forward(&sandbox, &served(&endpoint, message()).await).await;

    let (_, counts) = json(client().get(sandbox.handler_url())).await;
    assert_eq!(counts, json!({ "accepted": 6, "refused": 5 }));
}

#[tokio::test]
async fn the_handler_says_why_it_refuses_a_flawed_message() {
    let (sandbox, endpoint) = start().await;
    for (flaw, expected_status, expected_text) in [
        (Flaw::WrongSignature, 401, "No entry"),
        (Flaw::NoSignature, 401, "webhook-signature header is missing"),
        (Flaw::SignedAgo(301), 401, "301 seconds"),
        (Flaw::SignedAgo(-301), 401, "301 seconds"),
        (Flaw::SignedAgo(300), 200, "verified"),
    ] {
        let message = served(&endpoint, Message { flaw: Some(flaw), ..message() }).await;
        let (status, reply) = forward(&sandbox, &message).await;
        assert_eq!(status, expected_status, "{reply}");
        assert!(reply.to_string().contains(expected_text), "{reply}");
    }
}
