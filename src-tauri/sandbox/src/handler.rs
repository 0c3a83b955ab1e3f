//! The sample handler. It knows only the secrets' text, as a user's handler would, and shares no
//! code with the sandbox's signer.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::{MethodRouter, get},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use ed25519_dalek::{Signature, VerifyingKey};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::Sha256;

use crate::{
    Clock, DeliveryLog, Endpoint,
    hookbase::Account,
    refusal::{Refusal, off_runtime},
};

const TOLERANCE_SECONDS: u64 = 300;

pub(crate) fn routes(
    account: Arc<Account>,
    log: DeliveryLog,
    clock: Arc<dyn Clock>,
) -> MethodRouter {
    let handler = Handler { account, log, clock, counts: Mutex::default() };
    get(counts).post(receive).with_state(Arc::new(handler))
}

struct Handler {
    account: Arc<Account>,
    log: DeliveryLog,
    clock: Arc<dyn Clock>,
    counts: Mutex<Counts>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Counts {
    accepted: u64,
    refused: u64,
}

#[derive(Debug, thiserror::Error)]
enum Rejection {
    #[error("The {0} header is missing")]
    MissingHeader(&'static str),
    #[error("webhook-timestamp is not a number of seconds")]
    UnreadableTimestamp,
    #[error("webhook-timestamp is {0} seconds from now, and at most {TOLERANCE_SECONDS} pass")]
    Stale(u64),
    #[error("No entry of webhook-signature matches a signing secret of the sandbox")]
    NoMatch,
}

async fn counts(State(handler): State<Arc<Handler>>) -> Json<Counts> {
    Json(*handler.counts.lock())
}

async fn receive(
    State(handler): State<Arc<Handler>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, Refusal> {
    off_runtime(move || {
        let mut secrets: Vec<_> =
            handler.account.endpoints().iter().map(Endpoint::signing_secret).collect();
        secrets.push(handler.log.signing_secret());
        match verify(&secrets, &headers, &body, handler.clock.now().timestamp()) {
            Ok(()) => {
                handler.counts.lock().accepted += 1;
                Ok(Json(json!({ "verified": true })))
            }
            Err(rejection) => {
                handler.counts.lock().refused += 1;
                Err(Refusal::new(StatusCode::UNAUTHORIZED, rejection.to_string()))
            }
        }
    })
    .await
}

fn verify(secrets: &[String], headers: &HeaderMap, body: &[u8], now: i64) -> Result<(), Rejection> {
    let header = |name| {
        let value = headers.get(name).and_then(|value| str::from_utf8(value.as_bytes()).ok());
        value.ok_or(Rejection::MissingHeader(name))
    };
    let (id, timestamp) = (header("webhook-id")?, header("webhook-timestamp")?);
    let entries = header("webhook-signature")?;

    let distance = now.abs_diff(timestamp.parse().map_err(|_| Rejection::UnreadableTimestamp)?);
    if distance > TOLERANCE_SECONDS {
        return Err(Rejection::Stale(distance));
    }

    let content = [id.as_bytes(), timestamp.as_bytes(), body].join(&b'.');
    let matches = |entry: &str| {
        let Some((version, encoded)) = entry.split_once(',') else { return false };
        BASE64_STANDARD.decode(encoded).is_ok_and(|signature| {
            secrets.iter().any(|secret| match version {
                "v1" => hmac_matches(secret, &content, &signature),
                "v1a" => ed25519_matches(secret, &content, &signature),
                _ => false,
            })
        })
    };
    if entries.split(' ').any(matches) { Ok(()) } else { Err(Rejection::NoMatch) }
}

fn hmac_matches(secret: &str, content: &[u8], signature: &[u8]) -> bool {
    let Some(encoded) = secret.strip_prefix("whsec_") else { return false };
    // A legacy secret is valid both as hex and as base64, and senders differ on which it is.
    let keys = [hex::decode(encoded).ok(), BASE64_STANDARD.decode(encoded).ok()];
    keys.iter()
        .flatten()
        .filter_map(|key| Hmac::<Sha256>::new_from_slice(key).ok())
        .any(|mac| mac.chain_update(content).verify_slice(signature).is_ok())
}

fn ed25519_matches(secret: &str, content: &[u8], signature: &[u8]) -> bool {
    let key = secret
        .strip_prefix("whpk_")
        .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
        .and_then(|bytes| VerifyingKey::try_from(bytes.as_slice()).ok());
    key.zip(Signature::from_slice(signature).ok())
        .is_some_and(|(key, signature)| key.verify_strict(content, &signature).is_ok())
}
