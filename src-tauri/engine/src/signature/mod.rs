//! Standard Webhooks signatures, as Hookbase uses them. Nothing here reads a clock.

mod diagnose;
mod key;
#[cfg(test)]
mod tests;

use std::time::Duration;

use base64::Engine;
pub(crate) use diagnose::{Case, Signed};
use hmac::Mac;
pub(crate) use key::Reading;
use key::{BASE64, Key};

use crate::{Headers, Hold, Result, Secret, Signature, Timestamp};

pub(crate) const ID: &str = "webhook-id";
pub(crate) const TIMESTAMP: &str = "webhook-timestamp";
pub(crate) const SIGNATURE: &str = "webhook-signature";

/// How far a signature's timestamp may be from the clock, either way.
pub(crate) const TOLERANCE: Duration = Duration::from_secs(300);

/// When a message came, by both clocks. A timestamp that is fresh by either is fresh.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) received_at: Timestamp,
    pub(crate) provider_time: Option<Timestamp>,
}

impl Arrival {
    /// What the provider's clock said when this computer's said `moment`.
    pub(crate) fn by_provider(self, moment: Timestamp) -> Timestamp {
        // `Date` has whole seconds and a reply takes time, so a small difference means nothing.
        const SLACK: Duration = Duration::from_secs(5);
        let (here, there) = (self.received_at, self.provider_time.unwrap_or(self.received_at));
        match (here.since(there), there.since(here)) {
            (ahead, behind) if ahead.max(behind) > SLACK => moment - ahead + behind,
            _ => moment,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Verdict {
    pub(crate) signature: Signature,
    pub(crate) hold: Option<Hold>,
    pub(crate) reading: Option<Reading>,
}

impl Verdict {
    pub(crate) const UNSIGNED: Self =
        Self { signature: Signature::Unsigned, hold: None, reading: None };

    pub(crate) fn unchecked(hold: Option<Hold>) -> Self {
        Self { signature: Signature::Unchecked, hold, reading: None }
    }

    fn invalid(hold: Hold) -> Self {
        Self { signature: Signature::Invalid, hold: Some(hold), reading: None }
    }
}

/// The keys of an endpoint or a route, oldest first. There may be none.
#[derive(Clone, Default)]
pub(crate) struct Keys(Vec<Key>);

impl Keys {
    pub(crate) fn parse<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Result<Self> {
        let keys = secrets.into_iter().map(Key::parse).collect::<Result<Vec<_>>>()?;
        Ok(Self(keys.concat()))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A public key can only verify.
    pub(crate) fn can_sign(&self) -> bool {
        self.0.iter().any(|key| matches!(key, Key::Hmac { .. }))
    }

    pub(crate) fn judge(&self, headers: &Headers, body: &[u8], arrival: Arrival) -> Verdict {
        if self.is_empty() {
            return Verdict::unchecked(None);
        }
        let [Some(id), Some(timestamp), Some(entries)] =
            [ID, TIMESTAMP, SIGNATURE].map(|name| headers.get(name).filter(|v| !v.is_empty()))
        else {
            return Verdict::invalid(Hold::MissingSignature);
        };
        let content = Content { id, timestamp, body };
        let Some(key) = self.0.iter().find(|key| content.is_signed_by(key, entries)) else {
            return Verdict::invalid(Hold::WrongSignature);
        };

        let mut clocks = [Some(arrival.received_at), arrival.provider_time].into_iter().flatten();
        if clocks.any(|now| is_fresh(headers, now)) {
            Verdict { signature: Signature::Valid, hold: None, reading: key.reading() }
        } else {
            let hold = Some(Hold::StaleSignature);
            Verdict { signature: Signature::Stale, hold, reading: key.reading() }
        }
    }

    /// Signs `body` as of `now`, with an entry for each key. Of an ambiguous secret it uses the
    /// `reading` that verified the event, or both where none did.
    pub(crate) fn sign(
        &self,
        headers: &mut Headers,
        id: &str,
        body: &[u8],
        reading: Option<Reading>,
        now: Timestamp,
    ) {
        let timestamp = now.seconds().to_string();
        let content = Content { id, timestamp: &timestamp, body };
        let entries = self.0.iter().filter_map(|key| match (key, key.reading().zip(reading)) {
            (_, Some((own, wanted))) if own != wanted => None,
            (Key::Hmac { mac, .. }, _) => {
                let tag = content.fed_to(mac).finalize().into_bytes();
                Some(format!("v1,{}", BASE64.encode(tag)))
            }
            (Key::Ed25519(_), _) => None,
        });
        let entries = entries.collect::<Vec<_>>().join(" ");
        headers.set(ID, id);
        headers.set(TIMESTAMP, timestamp);
        headers.set(SIGNATURE, entries);
    }
}

/// For events that come with no signature, where the user gives no secret.
pub(crate) fn make_secret() -> Secret {
    Secret::new(&format!("whsec_{}", BASE64.encode(rand::random::<[u8; 32]>())))
}

pub(crate) fn make_id() -> String {
    format!("msg_{}", hex::encode(rand::random::<[u8; 12]>()))
}

pub(crate) fn signed_at(headers: &Headers) -> Option<Timestamp> {
    Timestamp::from_seconds(headers.get(TIMESTAMP)?.parse().ok()?)
}

/// Whether a verifier whose clock says `now` would accept these headers' timestamp.
pub(crate) fn is_fresh(headers: &Headers, now: Timestamp) -> bool {
    signed_at(headers).is_some_and(|at| at.seconds().abs_diff(now.seconds()) <= TOLERANCE.as_secs())
}

/// What a signature covers.
struct Content<'a> {
    id: &'a str,
    timestamp: &'a str,
    body: &'a [u8],
}

impl Content<'_> {
    fn parts(&self) -> [&[u8]; 5] {
        [self.id.as_bytes(), b".", self.timestamp.as_bytes(), b".", self.body]
    }

    fn fed_to<M: Mac + Clone>(&self, mac: &M) -> M {
        self.parts().into_iter().fold(mac.clone(), Mac::chain_update)
    }

    fn is_signed_by(&self, key: &Key, entries: &str) -> bool {
        let signatures = |version: &'static str| {
            let encoded = entries.split_whitespace().filter_map(move |e| e.strip_prefix(version));
            encoded.filter_map(|text| BASE64.decode(text).ok())
        };
        match key {
            Key::Hmac { mac, .. } => {
                let mac = self.fed_to(mac);
                // `verify_slice` compares in constant time.
                signatures("v1,").any(|tag| mac.clone().verify_slice(&tag).is_ok())
            }
            Key::Ed25519(public) => {
                let content = self.parts().concat();
                signatures("v1a,")
                    .filter_map(|bytes| ed25519_dalek::Signature::from_slice(&bytes).ok())
                    .any(|signature| public.verify_strict(&content, &signature).is_ok())
            }
        }
    }
}
