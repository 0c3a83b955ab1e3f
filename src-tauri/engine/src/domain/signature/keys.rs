use std::borrow::Cow;

use sha2::{Digest, Sha256};

use super::{Arrival, Reading, Verdict, key::Key};
use crate::domain::{
    basics::{HIDDEN, Headers, Result, Secret, Timestamp},
    model::{Hold, Signature},
    schemes::{ARRIVAL_TOLERANCE, Covered, KeyForm, Scheme, url_spellings},
};

/// The keys of an endpoint or a route. There may be none.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    /// The general secrets, oldest first. They are used for every scheme that has none of its own.
    decoded: Vec<Key>,
    /// The same secrets as text, for the schemes that do not decode them.
    texts: Vec<Secret>,
    of_schemes: Vec<(Scheme, Secret)>,
    /// The token in a mailbox's public URL. Some vendors sign that URL, and events are stored
    /// without the token.
    url_secret: Option<Secret>,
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
            keys.fingerprint = fingerprint_with(keys.fingerprint, secret.expose());
        }
        Ok(keys)
    }

    /// Keys that use each secret's text where the scheme says to decode it.
    pub(super) fn undecoded(secrets: &[Secret]) -> Self {
        Self { decoded: secrets.iter().map(Key::as_text).collect(), ..Self::default() }
    }

    /// Gives `scheme` a secret of its own, in place of any earlier one.
    pub(crate) fn set(&mut self, scheme: Scheme, secret: Secret) {
        self.fingerprint = fingerprint_with(self.fingerprint, scheme.as_str());
        self.fingerprint = fingerprint_with(self.fingerprint, secret.expose());
        self.of_schemes.retain(|(other, _)| *other != scheme);
        self.of_schemes.push((scheme, secret));
    }

    pub(crate) fn set_url_secret(&mut self, secret: Secret) {
        self.url_secret = Some(secret);
    }

    /// These keys, able to sign the public URLs of the endpoint that has the `others`.
    pub(crate) fn for_urls_of(&self, others: &Self) -> Cow<'_, Self> {
        match others.url_secret == self.url_secret {
            true => Cow::Borrowed(self),
            false => Cow::Owned(Self { url_secret: others.url_secret.clone(), ..self.clone() }),
        }
    }

    /// Refuses a general secret that no verifier of `scheme` would take.
    pub(crate) fn check(secret: &Secret, scheme: Scheme) -> Result<()> {
        if scheme.decodes_secret() {
            Key::decode(secret).map(drop)
        } else {
            Key::parse(secret).map(drop)
        }
    }

    /// Refuses what cannot be the secret of `scheme`.
    pub(crate) fn check_for_scheme(secret: &Secret, scheme: Scheme) -> Result<()> {
        Key::in_scheme(scheme, secret).map(drop)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.decoded.is_empty() && self.of_schemes.is_empty()
    }

    /// Returns a hash that tells these keys from others. It is too short to reveal a secret.
    pub(crate) fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// Whether a general secret can sign. A public key can only verify.
    pub(crate) fn can_sign(&self) -> bool {
        !self.texts.is_empty()
    }

    pub(crate) fn can_sign_in(&self, scheme: Scheme) -> bool {
        self.of(scheme).iter().any(|key| matches!(key, Key::Hmac { .. }))
    }

    pub(crate) fn of_schemes(&self) -> impl Iterator<Item = (Scheme, Secret)> {
        self.of_schemes.iter().cloned()
    }

    /// The secret that was given for this scheme. Svix and Standard Webhooks share theirs.
    pub(crate) fn own_secret(&self, scheme: Scheme) -> Option<&Secret> {
        let find = |fits: &dyn Fn(Scheme) -> bool| self.of_schemes.iter().find(|it| fits(it.0));
        let found = find(&|other| other == scheme)
            .or_else(|| find(&|other| other.decodes_secret() && scheme.decodes_secret()));
        found.map(|(_, secret)| secret)
    }

    /// The newest secret that is used for this scheme.
    pub(crate) fn secret_for(&self, scheme: Scheme) -> Option<&Secret> {
        self.own_secret(scheme).or(self.texts.last())
    }

    /// Whether a request in this scheme that these keys do not verify has a wrong signature.
    pub(crate) fn are_meant_for(&self, scheme: Scheme) -> bool {
        self.own_secret(scheme).is_some()
            || (scheme.takes_general_secret() && !self.decoded.is_empty())
    }

    pub(crate) fn judge(
        &self,
        scheme: Scheme,
        headers: &Headers,
        covered: Covered,
        arrival: Arrival,
    ) -> Verdict {
        if self.decoded.is_empty() && self.own_secret(scheme).is_none() {
            return Verdict::unchecked(None);
        }
        if !scheme.missing(headers).is_empty() {
            return Verdict::invalid(Hold::MissingSignature);
        }
        let Some(key) = self.verifying_key(scheme, headers, covered) else {
            return Verdict::invalid(Hold::WrongSignature);
        };

        let mut clocks = [Some(arrival.received_at), arrival.provider_time].into_iter().flatten();
        let is_fresh = match scheme.signed_at(headers, covered.body) {
            Some(at) => clocks.any(|now| at.is_within(ARRIVAL_TOLERANCE, now)),
            // The vendor's verifier accepts a body that has no time.
            None => !scheme.has_timestamp() || scheme.time_in_body().is_some(),
        };
        match is_fresh {
            true => Verdict { signature: Signature::Valid, hold: None, reading: key.reading() },
            false => {
                let hold = Some(Hold::StaleSignature);
                Verdict { signature: Signature::Stale, hold, reading: key.reading() }
            }
        }
    }

    /// Signs with the time `now`, once for each key if the scheme allows several signatures. For an
    /// ambiguous secret it uses the `reading` that verified the event, or both if none did.
    /// Returns whether it could sign. Otherwise the headers are as they were.
    pub(crate) fn sign(
        &self,
        (scheme, reading): (Scheme, Option<Reading>),
        headers: &mut Headers,
        id: &str,
        covered: Covered,
        now: Timestamp,
    ) -> bool {
        let keys = self.of(scheme);
        let keys = keys.iter().filter_map(|key| match (key.reading().zip(reading), key) {
            (Some((own, wanted)), _) if own != wanted => None,
            (_, Key::Hmac { bytes, .. }) => Some(bytes),
            (_, Key::Ed25519(_) | Key::P256(_)) => None,
        });
        let (keys, mut signed): (Vec<_>, _) = (keys.collect(), headers.clone());
        if scheme.signs_id() || scheme.takes_general_secret() {
            scheme.set_id(&mut signed, id);
        }
        let timestamp = scheme.set_timestamp(&mut signed, now);
        let url = self.whole_url(covered);
        let covered = Covered { url: url.as_deref(), ..covered };
        let text = scheme.signed_text(&signed, timestamp.as_deref(), covered);
        let Some(text) = text.filter(|_| !keys.is_empty()) else { return false };

        let came_signed = scheme.signature().value(headers).is_some();
        let timestamp_entry =
            scheme.timestamp_prefix().zip(timestamp).map(|(name, time)| name.to_owned() + &time);
        for header in scheme.rules().signatures {
            if header.is_optional && came_signed && header.value(headers).is_none() {
                continue;
            }
            let left_out = if header.separator.is_some() { 0 } else { keys.len() - 1 };
            let signatures = keys.iter().skip(left_out).map(|key| match scheme.rules().key {
                KeyForm::Token => String::from_utf8_lossy(key).into_owned(),
                _ => {
                    header.prefix.to_owned()
                        + &header.encoding.encode(&header.hash_in(headers).hmac(key, &text))
                }
            });
            let entries: Vec<_> = timestamp_entry.iter().cloned().chain(signatures).collect();
            signed.set(header.name_in(headers), entries.join(header.separator.unwrap_or("")));
        }
        *headers = signed;
        true
    }

    /// Returns the spelling of the request's URL that its signature covers, if there is one.
    pub(crate) fn signed_url(
        &self,
        scheme: Scheme,
        headers: &Headers,
        covered: Covered,
    ) -> Option<String> {
        let mut urls = url_spellings(scheme.default_signed_url().and(covered.url)?).into_iter();
        urls.find(|url| {
            self.verifying_key(scheme, headers, Covered { url: Some(url), ..covered }).is_some()
        })
    }

    fn verifying_key(&self, scheme: Scheme, headers: &Headers, covered: Covered) -> Option<Key> {
        let url = self.whole_url(covered);
        let covered = Covered { url: url.as_deref(), ..covered };
        let text = scheme.signed_text(headers, scheme.timestamp(headers), covered)?;
        self.of(scheme).into_iter().find(|key| key.verifies(scheme, headers, &text))
    }

    fn whole_url<'a>(&self, covered: Covered<'a>) -> Option<Cow<'a, str>> {
        covered.url.map(|url| match &self.url_secret {
            Some(secret) => url.replacen(HIDDEN, secret.expose(), 1).into(),
            None => url.into(),
        })
    }

    fn of(&self, scheme: Scheme) -> Vec<Key> {
        let keys_of = |secret| Key::in_scheme(scheme, secret).unwrap_or_default();
        match self.own_secret(scheme) {
            Some(secret) => keys_of(secret),
            None if scheme.decodes_secret() => self.decoded.clone(),
            None => self.texts.iter().flat_map(keys_of).collect(),
        }
    }
}

pub(super) fn fingerprint_with(so_far: u32, text: &str) -> u32 {
    let hash = Sha256::new().chain_update(so_far.to_be_bytes()).chain_update(text).finalize();
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}
