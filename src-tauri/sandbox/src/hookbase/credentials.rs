//! An endpoint's token and keys, and the signatures that they make.

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::{DateTime, Utc};
use ed25519_dalek::{Signer, SigningKey};
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use crate::{
    seed::{Seed, hmac_sha256},
    store::JsonColumn,
};

/// How an endpoint signs the messages that it serves.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signing {
    /// HMAC-SHA256 with a base64 secret.
    #[default]
    Hmac,
    /// A legacy secret of 64 hex digits, which are decoded as hex.
    HexSecret,
    /// The same 64 digits, decoded as base64.
    HexSecretReadAsBase64,
    /// Two entries: an older key's, then the current one's.
    Rotating,
    /// `v1a` entries. The signing secret is the public key, `whpk_…`.
    Ed25519,
}

/// All that is needed, beside the seed, to derive an endpoint's secrets.
#[derive(Clone)]
pub(super) struct Credentials {
    pub(super) endpoint_id: String,
    pub(super) token_version: i64,
    pub(super) secret_version: i64,
    pub(super) signing: Signing,
    /// Until this time, in milliseconds, the previous key signs too.
    pub(super) grace_ends_at: i64,
    /// The token works only if this is true.
    pub(super) is_polled: bool,
}

impl Credentials {
    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            endpoint_id: row.get("id")?,
            token_version: row.get("token_version")?,
            secret_version: row.get("secret_version")?,
            signing: row.get::<_, JsonColumn<_>>("signing")?.0,
            grace_ends_at: row.get("grace_ends_at")?,
            is_polled: row.get::<_, String>("endpoint_type")? == "polling",
        })
    }

    pub(super) fn save(&self, db: &Connection) -> rusqlite::Result<()> {
        db.execute(
            "UPDATE hookbase_endpoints
             SET token_version = ?2, secret_version = ?3, signing = ?4, grace_ends_at = ?5
             WHERE id = ?1",
            (
                &self.endpoint_id,
                self.token_version,
                self.secret_version,
                JsonColumn(self.signing),
                self.grace_ends_at,
            ),
        )
        .map(drop)
    }

    pub(super) fn token(&self, seed: &Seed) -> String {
        let bytes = seed.derive("hookbase poll token", &self.endpoint_id, self.token_version);
        format!("whpoll_{}", hex::encode(&bytes[..24]))
    }

    pub(super) fn signing_secret(&self, seed: &Seed) -> String {
        let key = self.key(seed, self.secret_version);
        match self.signing {
            Signing::Hmac | Signing::Rotating => format!("whsec_{}", BASE64_STANDARD.encode(key)),
            Signing::HexSecret | Signing::HexSecretReadAsBase64 => {
                format!("whsec_{}", hex::encode(key))
            }
            Signing::Ed25519 => {
                let public = SigningKey::from_bytes(&key).verifying_key();
                format!("whpk_{}", BASE64_STANDARD.encode(public))
            }
        }
    }

    /// The value of `webhook-signature`.
    pub(super) fn sign(&self, seed: &Seed, content: &str, now: DateTime<Utc>) -> String {
        let entry = |version| self.entry(self.key(seed, version), content.as_bytes());
        if self.signing == Signing::Rotating || now.timestamp_millis() < self.grace_ends_at {
            format!("{} {}", entry(self.secret_version - 1), entry(self.secret_version))
        } else {
            entry(self.secret_version)
        }
    }

    fn entry(&self, key: [u8; 32], content: &[u8]) -> String {
        let v1 = |key: &[u8]| format!("v1,{}", BASE64_STANDARD.encode(hmac_sha256(key, content)));
        match self.signing {
            Signing::Hmac | Signing::HexSecret | Signing::Rotating => v1(&key),
            Signing::HexSecretReadAsBase64 => {
                v1(&BASE64_STANDARD.decode(hex::encode(key)).expect("64 hex digits are base64"))
            }
            Signing::Ed25519 => {
                let signature = SigningKey::from_bytes(&key).sign(content);
                format!("v1a,{}", BASE64_STANDARD.encode(signature.to_bytes()))
            }
        }
    }

    fn key(&self, seed: &Seed, version: i64) -> [u8; 32] {
        seed.derive("hookbase signing key", &self.endpoint_id, version)
    }
}
