//! The sample handler. It knows only the secrets' text, as a user's handler would, and shares no
//! code with the sandbox's signer.

mod pushed;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, Uri},
    response::Response,
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use ed25519_dalek::{Signature, VerifyingKey};
use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use pushed::Pushed;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::Sha256;

use crate::{
    Clock, DeliveryLog, Endpoint, Pusher,
    context::Context,
    hookbase::Account,
    refusal::{Refusal, off_runtime},
    vendors::Vendors,
};

pub(crate) const PATH: &str = "/sandbox/handler";

const TOLERANCE_SECONDS: u64 = 300;
const STANDARD: [&str; 3] = ["webhook-id", "webhook-timestamp", "webhook-signature"];
const SVIX: [&str; 3] = ["svix-id", "svix-timestamp", "svix-signature"];
const STRIPE: &str = "stripe-signature";
const GITHUB: &str = "x-hub-signature-256";

pub(crate) fn router(
    account: Arc<Account>,
    log: DeliveryLog,
    vendors: Vendors,
    context: &Arc<Context>,
) -> Router {
    let (pushers, clock) = (Pusher::all(context), context.clock.clone());
    let handler = Handler { account, log, vendors, pushers, clock, counts: Mutex::default() };
    Router::new()
        .route(PATH, get(counts).post(receive))
        .route(&format!("{PATH}/{{vendor}}"), post(receive_pushed))
        .with_state(Arc::new(handler))
}

struct Handler {
    account: Arc<Account>,
    log: DeliveryLog,
    vendors: Vendors,
    pushers: Vec<Pusher>,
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
    #[error("{0} is not a timestamp")]
    UnreadableTimestamp(&'static str),
    #[error("{name} is {distance} seconds from now, and at most {limit} pass")]
    Stale { name: &'static str, distance: u64, limit: u64 },
    #[error("bodySHA256 is not the hash of the body")]
    WrongBodyHash,
    #[error("No entry of {0} matches a signing secret of the sandbox")]
    NoMatch(&'static str),
}

async fn counts(State(handler): State<Arc<Handler>>) -> Json<Counts> {
    Json(*handler.counts.lock())
}

async fn receive(
    State(handler): State<Arc<Handler>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Json<Value>, Refusal> {
    off_runtime(move || handler.count(handler.verify(&headers, &body))).await?;
    Ok(Json(json!({ "verified": true })))
}

async fn receive_pushed(
    State(handler): State<Arc<Handler>>,
    Path(vendor): Path<String>,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Refusal> {
    off_runtime(move || {
        let pusher = handler.pushers.iter().find(|pusher| pusher.name() == vendor);
        let unknown = || Refusal::new(StatusCode::NOT_FOUND, "The sandbox has no such vendor");
        let (secret, now_ms) =
            (pusher.ok_or_else(unknown)?.secret(), handler.clock.now().timestamp_millis());
        let request = Pushed { vendor: &vendor, uri: &uri, headers: &headers, body: &body, now_ms };
        handler.count(request.verify(&secret)).map(|()| pushed::answer(&vendor))
    })
    .await
}

impl Handler {
    fn count(&self, verdict: Result<(), Rejection>) -> Result<(), Refusal> {
        let mut counts = self.counts.lock();
        match verdict {
            Ok(()) => counts.accepted += 1,
            Err(_) => counts.refused += 1,
        }
        verdict.map_err(|rejection| Refusal::new(StatusCode::UNAUTHORIZED, rejection.to_string()))
    }

    /// In the scheme that the request's headers belong to.
    fn verify(&self, headers: &HeaderMap, body: &[u8]) -> Result<(), Rejection> {
        let (Vendors { svix, stripe, github, .. }, now) =
            (&self.vendors, self.clock.now().timestamp());
        if let Ok(entries) = header(headers, STRIPE) {
            return verify_stripe(&stripe.signing_secret(), entries, body, now);
        }
        if let Ok(entry) = header(headers, GITHUB) {
            let signature = entry.strip_prefix("sha256=").unwrap_or_default();
            let matches = hex_matches(&github.signing_secret(), body, signature);
            return if matches { Ok(()) } else { Err(Rejection::NoMatch(GITHUB)) };
        }
        let mut secrets: Vec<_> =
            self.account.endpoints().iter().map(Endpoint::signing_secret).collect();
        secrets.extend([self.log.signing_secret(), svix.signing_secret()]);
        let names =
            if SVIX.iter().any(|&name| headers.contains_key(name)) { SVIX } else { STANDARD };
        verify_standard(&secrets, names, headers, body, now)
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &'static str) -> Result<&'a str, Rejection> {
    let value = headers.get(name).and_then(|value| str::from_utf8(value.as_bytes()).ok());
    value.ok_or(Rejection::MissingHeader(name))
}

fn check_time(name: &'static str, timestamp: &str, now: i64) -> Result<(), Rejection> {
    match now.abs_diff(timestamp.parse().map_err(|_| Rejection::UnreadableTimestamp(name))?) {
        0..=TOLERANCE_SECONDS => Ok(()),
        distance => Err(Rejection::Stale { name, distance, limit: TOLERANCE_SECONDS }),
    }
}

fn verify_stripe(secret: &str, entries: &str, body: &[u8], now: i64) -> Result<(), Rejection> {
    let values = |key| entries.split(',').filter_map(move |entry| entry.strip_prefix(key));
    let timestamp = values("t=").next().unwrap_or_default();
    check_time("The t of stripe-signature", timestamp, now)?;
    let content = [timestamp.as_bytes(), body].join(&b'.');
    let matches = values("v1=").any(|signature| hex_matches(secret, &content, signature));
    if matches { Ok(()) } else { Err(Rejection::NoMatch(STRIPE)) }
}

/// The key is the secret's whole text.
fn hex_matches(secret: &str, content: &[u8], signature: &str) -> bool {
    hex::decode(signature)
        .is_ok_and(|signature| mac_matches::<Hmac<Sha256>>(secret.as_bytes(), content, &signature))
}

fn mac_matches<M: Mac + KeyInit>(key: &[u8], content: &[u8], signature: &[u8]) -> bool {
    M::new_from_slice(key)
        .is_ok_and(|mac| mac.chain_update(content).verify_slice(signature).is_ok())
}

fn verify_standard(
    secrets: &[String],
    [id_name, time_name, signature_name]: [&'static str; 3],
    headers: &HeaderMap,
    body: &[u8],
    now: i64,
) -> Result<(), Rejection> {
    let (id, timestamp) = (header(headers, id_name)?, header(headers, time_name)?);
    let entries = header(headers, signature_name)?;
    check_time(time_name, timestamp, now)?;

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
    if entries.split(' ').any(matches) { Ok(()) } else { Err(Rejection::NoMatch(signature_name)) }
}

fn hmac_matches(secret: &str, content: &[u8], signature: &[u8]) -> bool {
    let Some(encoded) = secret.strip_prefix("whsec_") else { return false };
    // A legacy secret is valid both as hex and as base64, and senders differ on which it is.
    let keys = [hex::decode(encoded).ok(), BASE64_STANDARD.decode(encoded).ok()];
    keys.iter().flatten().any(|key| mac_matches::<Hmac<Sha256>>(key, content, signature))
}

fn ed25519_matches(secret: &str, content: &[u8], signature: &[u8]) -> bool {
    let key = secret
        .strip_prefix("whpk_")
        .and_then(|encoded| BASE64_STANDARD.decode(encoded).ok())
        .and_then(|bytes| VerifyingKey::try_from(bytes.as_slice()).ok());
    key.zip(Signature::from_slice(signature).ok())
        .is_some_and(|(key, signature)| key.verify_strict(content, &signature).is_ok())
}
