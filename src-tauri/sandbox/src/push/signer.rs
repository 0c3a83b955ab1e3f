//! Turns a vendor's key into the secret that it gives out, and into signatures.

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::Signer as _;
use hmac::{Hmac, KeyInit, Mac};
use p256::{ecdsa, pkcs8::EncodePublicKey};
use sha1::Sha1;

use crate::seed::hmac_sha256;

#[derive(Clone, Copy)]
pub(super) enum Signer {
    HexSha256,
    Base64Sha256,
    Base64Sha1,
    /// The secret itself is sent.
    Token,
    Ecdsa,
    Ed25519,
}

impl Signer {
    pub(super) fn secret(self, key: [u8; 32]) -> String {
        match self {
            Self::Ecdsa => {
                let spki = ecdsa_key(key).verifying_key().to_public_key_der();
                BASE64_STANDARD.encode(spki.expect("a P-256 key has an encoding").as_bytes())
            }
            Self::Ed25519 => {
                hex::encode(ed25519_dalek::SigningKey::from_bytes(&key).verifying_key())
            }
            _ => hex::encode(&key[..16]),
        }
    }

    /// An HMAC's key is the secret's text, not the bytes that it spells.
    pub(super) fn sign(self, key: [u8; 32], text: &str) -> String {
        let (secret, text) = (self.secret(key), text.as_bytes());
        match self {
            Self::HexSha256 => hex::encode(hmac_sha256(secret.as_bytes(), text)),
            Self::Base64Sha256 => BASE64_STANDARD.encode(hmac_sha256(secret.as_bytes(), text)),
            Self::Base64Sha1 => {
                let mac = Hmac::<Sha1>::new_from_slice(secret.as_bytes());
                let mac = mac.expect("HMAC takes a key of any length").chain_update(text);
                BASE64_STANDARD.encode(mac.finalize().into_bytes())
            }
            Self::Token => secret,
            Self::Ecdsa => {
                let signature: ecdsa::Signature = ecdsa_key(key).sign(text);
                BASE64_STANDARD.encode(signature.to_der().as_bytes())
            }
            Self::Ed25519 => {
                hex::encode(ed25519_dalek::SigningKey::from_bytes(&key).sign(text).to_bytes())
            }
        }
    }
}

fn ecdsa_key(mut key: [u8; 32]) -> ecdsa::SigningKey {
    // A private key must be above zero and below the curve's order, which starts with 0xff.
    key[0] = key[0].clamp(0x01, 0xfe);
    ecdsa::SigningKey::from_slice(&key).expect("the key is in range")
}
