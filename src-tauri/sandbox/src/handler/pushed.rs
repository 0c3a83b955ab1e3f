//! How an application verifies and answers each vendor that pushes.

use std::collections::BTreeSet;

use axum::{
    Json,
    http::{HeaderMap, Uri, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::Verifier;
use hmac::{Hmac, KeyInit, Mac};
use p256::{ecdsa, pkcs8::DecodePublicKey};
use serde_json::{Value, json};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::{Rejection, header, hex_matches, mac_matches};

const SECONDS: i64 = 1000;
const MILLISECONDS: i64 = 1;
const STOCK_REPLY: &str = "There are 3 willow creels in stock.";
const TWIML: &str = r#"<?xml version="1.0" encoding="UTF-8"?><Response><Message>It ships today.</Message></Response>"#;

/// A request to one vendor's path.
pub(super) struct Pushed<'a> {
    pub(super) vendor: &'a str,
    pub(super) uri: &'a Uri,
    pub(super) headers: &'a HeaderMap,
    pub(super) body: &'a [u8],
    pub(super) now_ms: i64,
}

/// Takes a secret or a public key, the signed content, and the signature.
type Matches = fn(&str, &[u8], &str) -> bool;

impl Pushed<'_> {
    /// The time limits are those of each vendor's own verifier.
    pub(super) fn verify(&self, secret: &str) -> Result<(), Rejection> {
        let (body, value) = (self.body, |name| header(self.headers, name));
        let check = |matches: Matches, name, prefix, content: &[u8]| {
            let is_match = matches(secret, content, self.entry(name, prefix)?);
            if is_match { Ok(()) } else { Err(Rejection::NoMatch(name)) }
        };
        let after = |start: &str| [start.as_bytes(), body].concat();
        match self.vendor {
            "shopify" => check(base64_matches::<Hmac<Sha256>>, "x-shopify-hmac-sha256", "", body),
            "slack" => {
                let name = "x-slack-request-timestamp";
                let time = self.fresh(name, value(name)?, SECONDS, 300)?;
                check(hex_matches, "x-slack-signature", "v0=", &after(&format!("v0:{time}:")))
            }
            "twilio" => check(
                base64_matches::<Hmac<Sha1>>,
                "x-twilio-signature",
                "",
                &self.twilio_content()?,
            ),
            "paddle" => {
                let name = "paddle-signature";
                let time = self.fresh(name, self.entry(name, "ts=")?, SECONDS, 5)?;
                check(hex_matches, name, "h1=", &after(&format!("{time}:")))
            }
            "linear" => {
                let event: Value = serde_json::from_slice(body).unwrap_or_default();
                let name = "webhookTimestamp";
                self.fresh(name, &event[name].to_string(), MILLISECONDS, 60)?;
                check(hex_matches, "linear-signature", "", body)
            }
            "gitlab" => check(|secret, _, token| secret == token, "x-gitlab-token", "", body),
            "square" => {
                let content = after(&self.public_url()?);
                check(base64_matches::<Hmac<Sha256>>, "x-square-hmacsha256-signature", "", &content)
            }
            "hubspot" => {
                let name = "x-hubspot-request-timestamp";
                let time = self.fresh(name, value(name)?, MILLISECONDS, 300)?;
                let content =
                    [b"POST", self.public_url()?.as_bytes(), body, time.as_bytes()].concat();
                check(base64_matches::<Hmac<Sha256>>, "x-hubspot-signature-v3", "", &content)
            }
            "zoom" => {
                let time = value("x-zm-request-timestamp")?;
                check(hex_matches, "x-zm-signature", "v0=", &after(&format!("v0:{time}:")))
            }
            "sendgrid" => {
                let content = after(value("x-twilio-email-event-webhook-timestamp")?);
                check(ecdsa_matches, "x-twilio-email-event-webhook-signature", "", &content)
            }
            "discord" => {
                let content = after(value("x-signature-timestamp")?);
                check(ed25519_matches, "x-signature-ed25519", "", &content)
            }
            "meta" => check(hex_matches, "x-hub-signature-256", "sha256=", body),
            "workos" => {
                let name = "workos-signature";
                let time = self.fresh(name, self.entry(name, "t=")?, MILLISECONDS, 180)?;
                check(hex_matches, name, "v1=", &after(&format!("{time}.")))
            }
            "line" => check(base64_matches::<Hmac<Sha256>>, "x-line-signature", "", body),
            "notion" => check(hex_matches, "x-notion-signature", "sha256=", body),
            "razorpay" => check(hex_matches, "x-razorpay-signature", "", body),
            _ => Err(Rejection::NoMatch("the signature")),
        }
    }

    /// The header's last entry with that prefix, without the prefix.
    fn entry(&self, name: &'static str, prefix: &str) -> Result<&str, Rejection> {
        let mut entries = header(self.headers, name)?.rsplit([',', ';']);
        Ok(entries.find_map(|entry| entry.trim().strip_prefix(prefix)).unwrap_or_default())
    }

    /// Returns `time` if it is at most `limit` seconds from now.
    fn fresh<'t>(
        &self,
        name: &'static str,
        time: &'t str,
        unit_ms: i64,
        limit: u64,
    ) -> Result<&'t str, Rejection> {
        let number: i64 = time.parse().map_err(|_| Rejection::UnreadableTimestamp(name))?;
        let distance = self.now_ms.abs_diff(number.saturating_mul(unit_ms)) / 1000;
        if distance <= limit { Ok(time) } else { Err(Rejection::Stale { name, distance, limit }) }
    }

    /// Twilio's helper checks the URL that the request came to. For a body that is not a form,
    /// that URL holds the body's hash.
    fn twilio_content(&self) -> Result<Vec<u8>, Rejection> {
        let mut content = self.url_with(self.uri.path())?;
        let mut query = form_urlencoded::parse(self.uri.query().unwrap_or_default().as_bytes());
        match query.find(|(name, _)| name == "bodySHA256") {
            Some((_, hash)) if hash == hex::encode(Sha256::digest(self.body)) => {}
            Some(_) => return Err(Rejection::WrongBodyHash),
            None => {
                let fields: BTreeSet<_> = form_urlencoded::parse(self.body).collect();
                content.extend(fields.into_iter().flat_map(|(name, value)| [name, value]));
            }
        }
        Ok(content.into_bytes())
    }

    /// The URL that is registered at the vendor, whose path does not have the handler's in it.
    fn public_url(&self) -> Result<String, Rejection> {
        self.url_with(&format!("/{}", self.vendor))
    }

    fn url_with(&self, path: &str) -> Result<String, Rejection> {
        let protocol = header(self.headers, "x-forwarded-proto").unwrap_or("http");
        let query = self.uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Ok(format!("{protocol}://{}{path}{query}", header(self.headers, "host")?))
    }
}

/// The vendors that show the answer to a person each want their own format.
pub(super) fn answer(vendor: &str) -> Response {
    let json = match vendor {
        "twilio" => return ([(CONTENT_TYPE, "text/xml")], TWIML).into_response(),
        "slack" => json!({ "response_type": "ephemeral", "text": STOCK_REPLY }),
        "discord" => json!({ "type": 4, "data": { "content": STOCK_REPLY } }),
        _ => json!({ "verified": true }),
    };
    Json(json).into_response()
}

fn base64_matches<M: Mac + KeyInit>(secret: &str, content: &[u8], signature: &str) -> bool {
    let signature = BASE64_STANDARD.decode(signature);
    signature.is_ok_and(|signature| mac_matches::<M>(secret.as_bytes(), content, &signature))
}

fn ecdsa_matches(key: &str, content: &[u8], signature: &str) -> bool {
    let decode = |text| BASE64_STANDARD.decode(text).unwrap_or_default();
    let key = ecdsa::VerifyingKey::from_public_key_der(&decode(key)).ok();
    key.zip(ecdsa::Signature::from_der(&decode(signature)).ok())
        .is_some_and(|(key, signature)| key.verify(content, &signature).is_ok())
}

fn ed25519_matches(key: &str, content: &[u8], signature: &str) -> bool {
    let decode = |text| hex::decode(text).unwrap_or_default();
    let key = ed25519_dalek::VerifyingKey::try_from(decode(key).as_slice()).ok();
    key.zip(ed25519_dalek::Signature::from_slice(&decode(signature)).ok())
        .is_some_and(|(key, signature)| key.verify_strict(content, &signature).is_ok())
}
