//! The answers to the requests by which vendors test a URL, for when no handler gives them.

use serde_json::{Value, json};

use super::{Handshake, Hash, Scheme};
use crate::domain::{
    basics::{Headers, Secret},
    body::Body,
};

impl Handshake {
    /// Returns the answer if `body` is this handshake. A string is sent as plain text.
    /// `verified_with` is the secret or the key, if it has verified the request.
    pub(crate) fn answer(self, body: &Body, verified_with: Option<&Secret>) -> Option<Value> {
        let has = |path, wanted| body.at(path).filter(|found| found == wanted);
        match self {
            Self::EchoChallenge => {
                has("type", "url_verification")?;
                body.at("challenge").map(Value::from)
            }
            // The answer is an HMAC of the sender's text, so a stranger could have anything signed.
            Self::SignToken => {
                has("event", "endpoint.url_validation")?;
                let token = body.at("payload.plainToken")?;
                let key = verified_with?.expose().as_bytes();
                let signature = hex::encode(Hash::Sha256.hmac(key, &[token.as_bytes().into()]));
                Some(json!({ "plainToken": token, "encryptedToken": signature }))
            }
            // Discord also sends a forged one, and refuses a URL that answers it.
            Self::Pong => verified_with.and(has("type", "1")).map(|_| json!({ "type": 1 })),
        }
    }
}

/// Whether this is the unsigned form by which Slack checks a URL's certificate.
pub(crate) fn is_certificate_check(headers: &Headers, body: &Body) -> bool {
    let may_be_slack = Scheme::of(headers)
        .is_none_or(|scheme| scheme.rules().handshake == Some(Handshake::EchoChallenge));
    may_be_slack && matches!(body, Body::Form(..)) && body.at("ssl_check").as_deref() == Some("1")
}
