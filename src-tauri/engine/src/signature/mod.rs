//! Verifying and signing, in every scheme. Nothing here reads a clock.

mod diagnose;
mod key;
mod scheme;
#[cfg(test)]
mod tests;

use std::time::Duration;

use base64::Engine;
pub(crate) use diagnose::{Case, Signed};
use hmac::{Hmac, KeyInit, Mac};
pub(crate) use key::Reading;
use key::{BASE64, Key};
use scheme::{GITHUB, GITHUB_SHA1, STANDARD, STRIPE, SVIX};
pub(crate) use scheme::{GITHUB_EVENT, GITHUB_ID};
use sha2::{Digest, Sha256};

use crate::{Headers, Hold, Result, Scheme, Secret, Signature, Timestamp};

/// How far a signature's timestamp may be from the clock, either way.
pub(crate) const TOLERANCE: Duration = Duration::from_secs(300);
/// Each takes a pass over the body, where one pass serves for any number of HMACs.
const MOST_ED25519_SIGNATURES: usize = 8;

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
pub(crate) struct Keys {
    decoded: Vec<Key>,
    /// For the schemes that do not decode them.
    texts: Vec<Secret>,
    fingerprint: u32,
}

impl Keys {
    pub(crate) fn parse<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Result<Self> {
        let mut keys = Self::default();
        for secret in secrets {
            let decoded = Key::parse(secret)?;
            if decoded.iter().all(|key| matches!(key, Key::Hmac { .. })) {
                keys.texts.push(secret.clone());
            }
            keys.decoded.extend(decoded);
            let so_far = Sha256::new().chain_update(keys.fingerprint.to_be_bytes());
            let hash = so_far.chain_update(secret.expose()).finalize();
            keys.fingerprint = u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]);
        }
        Ok(keys)
    }

    /// Refuses a secret that no verifier of `scheme` would take.
    pub(crate) fn check(secret: &Secret, scheme: Scheme) -> Result<()> {
        if scheme.decodes_secret() {
            Key::decode(secret).map(drop)
        } else {
            Key::parse(secret).map(drop)
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.decoded.is_empty()
    }

    /// Tells these keys from others. It is too short to give a secret away.
    pub(crate) fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// A public key can only verify.
    pub(crate) fn can_sign(&self) -> bool {
        !self.texts.is_empty()
    }

    pub(crate) fn judge(
        &self,
        scheme: Scheme,
        headers: &Headers,
        body: &[u8],
        arrival: Arrival,
    ) -> Verdict {
        if self.is_empty() {
            return Verdict::unchecked(None);
        }
        if !scheme.missing(headers).is_empty() {
            return Verdict::invalid(Hold::MissingSignature);
        }
        let verifies = |key: &Key| {
            scheme.prefix(headers).is_some_and(|prefix| {
                Content { prefix: &prefix, body }.is_signed_by(
                    key,
                    scheme,
                    &scheme.entries(headers),
                )
            })
        };
        let Some(key) = self.of(scheme).into_iter().find(verifies) else {
            return Verdict::invalid(Hold::WrongSignature);
        };

        let mut clocks = [Some(arrival.received_at), arrival.provider_time].into_iter().flatten();
        if !scheme.has_timestamp() || clocks.any(|now| is_fresh(scheme, headers, now)) {
            Verdict { signature: Signature::Valid, hold: None, reading: key.reading() }
        } else {
            let hold = Some(Hold::StaleSignature);
            Verdict { signature: Signature::Stale, hold, reading: key.reading() }
        }
    }

    /// Signs `body` as of `now`, with an entry for each key where the scheme has room. Of an
    /// ambiguous secret it uses the `reading` that verified the event, or both where none did.
    pub(crate) fn sign(
        &self,
        (scheme, reading): (Scheme, Option<Reading>),
        headers: &mut Headers,
        id: &str,
        body: &[u8],
        now: Timestamp,
    ) {
        let timestamp = now.seconds().to_string();
        let tags = |prefix: &str| -> Vec<_> {
            let tags = self.of(scheme).into_iter().filter_map(|key| {
                match (key.reading().zip(reading), key) {
                    (Some((own, wanted)), _) if own != wanted => None,
                    (_, Key::Hmac { mac, .. }) => {
                        Some(Content { prefix, body }.fed_to(&mac).finalize().into_bytes())
                    }
                    (_, Key::Ed25519(_)) => None,
                }
            });
            tags.collect()
        };
        scheme.set_id(headers, id);
        match scheme {
            Scheme::Standard | Scheme::Svix => {
                let entries = tags(&format!("{id}.{timestamp}."))
                    .into_iter()
                    .map(|tag| format!("v1,{}", BASE64.encode(tag)));
                let entries = entries.collect::<Vec<_>>().join(" ");
                for [_, time, signature] in
                    [STANDARD].into_iter().chain((scheme == Scheme::Svix).then_some(SVIX))
                {
                    headers.set(time, &timestamp);
                    headers.set(signature, &entries);
                }
            }
            Scheme::Stripe => {
                let entries = tags(&format!("{timestamp}."))
                    .into_iter()
                    .map(|tag| format!(",v1={}", hex::encode(tag)));
                headers.set(STRIPE, format!("t={timestamp}{}", entries.collect::<String>()));
            }
            Scheme::GitHub => {
                // GitHub sends both. A sender that gave only the newer one is left as it was.
                let wants_sha1 =
                    headers.get(GITHUB_SHA1).is_some() || headers.get(GITHUB).is_none();
                tags("")
                    .pop()
                    .into_iter()
                    .for_each(|tag| headers.set(GITHUB, format!("sha256={}", hex::encode(tag))));
                let wanted = self.texts.last().filter(|_| wants_sha1);
                if let Some(Ok(mac)) =
                    wanted.map(|text| Hmac::<sha1::Sha1>::new_from_slice(text.expose().as_bytes()))
                {
                    headers.set(
                        GITHUB_SHA1,
                        format!(
                            "sha1={}",
                            hex::encode(mac.chain_update(body).finalize().into_bytes())
                        ),
                    );
                }
            }
        }
    }

    fn of(&self, scheme: Scheme) -> Vec<Key> {
        match scheme.decodes_secret() {
            true => self.decoded.clone(),
            false => self.texts.iter().filter_map(|text| Key::as_text(text).ok()).collect(),
        }
    }
}

/// For events that come with no signature, where the user gives no secret.
pub(crate) fn make_secret() -> Secret {
    Secret::new(&format!("whsec_{}", BASE64.encode(rand::random::<[u8; 32]>())))
}

pub(crate) fn make_id() -> String {
    format!("msg_{}", hex::encode(rand::random::<[u8; 12]>()))
}

/// Whether a verifier whose clock says `now` would accept these headers' timestamp.
pub(crate) fn is_fresh(scheme: Scheme, headers: &Headers, now: Timestamp) -> bool {
    scheme
        .signed_at(headers)
        .is_some_and(|at| at.seconds().abs_diff(now.seconds()) <= TOLERANCE.as_secs())
}

/// What a signature covers.
struct Content<'a> {
    prefix: &'a str,
    body: &'a [u8],
}

impl Content<'_> {
    fn fed_to<M: Mac + Clone>(&self, mac: &M) -> M {
        mac.clone().chain_update(self.prefix).chain_update(self.body)
    }

    fn is_signed_by(&self, key: &Key, scheme: Scheme, entries: &[&str]) -> bool {
        match key {
            Key::Hmac { mac, .. } => {
                let mac = self.fed_to(mac);
                // `verify_slice` compares in constant time.
                entries
                    .iter()
                    .filter_map(|entry| scheme.tag(entry))
                    .any(|tag| mac.clone().verify_slice(&tag).is_ok())
            }
            Key::Ed25519(public) => {
                let content = [self.prefix.as_bytes(), self.body].concat();
                let signatures = entries
                    .iter()
                    .filter_map(|entry| BASE64.decode(entry.strip_prefix("v1a,")?).ok());
                signatures
                    .filter_map(|bytes| ed25519_dalek::Signature::from_slice(&bytes).ok())
                    .take(MOST_ED25519_SIGNATURES)
                    .any(|signature| public.verify_strict(&content, &signature).is_ok())
            }
        }
    }
}
