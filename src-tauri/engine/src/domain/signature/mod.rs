//! Verifying and signing, in every scheme. Nothing here reads a clock.

mod diagnose;
mod key;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub(crate) use diagnose::{Case, Signed};
use key::Key;
pub(crate) use key::Reading;
use sha2::{Digest, Sha256};

use crate::domain::{
    basics::{Headers, Result, Secret, Timestamp},
    model::{Hold, Signature},
    schemes::{Encoding, Scheme},
};

/// When a message arrived, on this computer's clock and on the provider's. A timestamp is fresh if
/// it is fresh on either.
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
    /// The secrets as text, for the schemes that do not decode them.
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

    /// Returns a hash that tells these keys from others. It is too short to reveal a secret.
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
        let (prefix, entries) = (scheme.prefix(headers), scheme.entries(headers));
        let verifies = |key: &Key| {
            prefix
                .as_ref()
                .is_some_and(|prefix| key.verifies(scheme, &entries, [prefix.as_bytes(), body]))
        };
        let Some(key) = self.of(scheme).into_iter().find(verifies) else {
            return Verdict::invalid(Hold::WrongSignature);
        };

        let mut clocks = [Some(arrival.received_at), arrival.provider_time].into_iter().flatten();
        if !scheme.has_timestamp() || clocks.any(|now| scheme.is_fresh(headers, now)) {
            Verdict { signature: Signature::Valid, hold: None, reading: key.reading() }
        } else {
            let hold = Some(Hold::StaleSignature);
            Verdict { signature: Signature::Stale, hold, reading: key.reading() }
        }
    }

    /// Signs `body` with the time `now`, once for each key if the scheme allows several signatures.
    /// For an ambiguous secret it uses the `reading` that verified the event, or both if none did.
    pub(crate) fn sign(
        &self,
        (scheme, reading): (Scheme, Option<Reading>),
        headers: &mut Headers,
        id: &str,
        body: &[u8],
        now: Timestamp,
    ) {
        let keys = self.of(scheme);
        let keys = keys.iter().filter_map(|key| match (key.reading().zip(reading), key) {
            (Some((own, wanted)), _) if own != wanted => None,
            (_, Key::Hmac { bytes, .. }) => Some(bytes),
            (_, Key::Ed25519(_)) => None,
        });
        let keys: Vec<_> = keys.collect();
        let came_signed = headers.get(scheme.signature().name).is_some();

        scheme.set_id(headers, id);
        let timestamp = scheme.set_timestamp(headers, now);
        let prefix = scheme.prefix_with(Some(id), timestamp.as_deref()).unwrap_or_default();
        let timestamp_entry =
            scheme.timestamp_prefix().zip(timestamp).map(|(name, time)| name.to_owned() + &time);
        for header in scheme.rules().signatures {
            if header.is_optional && came_signed && headers.get(header.name).is_none() {
                continue;
            }
            let left_out =
                if header.separator.is_some() { 0 } else { keys.len().saturating_sub(1) };
            let signatures = keys.iter().skip(left_out).map(|key| {
                let signature = header.algorithm.sign(key, [prefix.as_bytes(), body]);
                header.prefix.to_owned() + &header.encoding.encode(&signature)
            });
            let entries: Vec<_> = timestamp_entry.iter().cloned().chain(signatures).collect();
            headers.set(header.name, entries.join(header.separator.unwrap_or(" ")));
        }
    }

    fn of(&self, scheme: Scheme) -> Vec<Key> {
        match scheme.decodes_secret() {
            true => self.decoded.clone(),
            false => self.texts.iter().map(Key::as_text).collect(),
        }
    }
}

/// Creates a secret for signing unsigned events, when the user gives none.
pub(crate) fn make_secret() -> Secret {
    Secret::new(&format!("whsec_{}", Encoding::Base64.encode(&rand::random::<[u8; 32]>())))
}

pub(crate) fn make_id() -> String {
    format!("msg_{}", hex::encode(rand::random::<[u8; 12]>()))
}
