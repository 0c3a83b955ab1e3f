//! Reads and writes the parts of a request in the places that its scheme's row names.

use std::time::Duration;

use super::{IdPlace, KeyForm, Part, Scheme, SignatureHeader, TimestampPlace};
use crate::domain::{
    basics::{Headers, Timestamp, millis},
    body::Body,
};

impl Scheme {
    /// Recognises the scheme of a request by its signature, or else by its id or its type header.
    pub(crate) fn of(headers: &Headers) -> Option<Self> {
        let first_with = |header: fn(Self) -> Option<&'static str>| {
            Self::ALL
                .iter()
                .copied()
                .find(|&scheme| header(scheme).is_some_and(|name| headers.get(name).is_some()))
        };
        first_with(|scheme| Some(scheme.signature().name))
            .or_else(|| first_with(|scheme| scheme.id_headers().first().copied()))
            .or_else(|| first_with(Self::type_header))
    }

    /// The header that Creel verifies.
    pub(crate) fn signature(self) -> &'static SignatureHeader {
        &self.rules().signatures[0]
    }

    pub(crate) fn signature_headers(self) -> impl Iterator<Item = &'static str> {
        self.rules().signatures.iter().map(|header| header.name)
    }

    pub(crate) fn decodes_secret(self) -> bool {
        matches!(self.rules().key, KeyForm::Decoded { .. })
    }

    pub(crate) fn id_headers(self) -> &'static [&'static str] {
        match self.rules().id {
            IdPlace::Headers(names) => names,
            IdPlace::Body(_) => &[],
        }
    }

    /// Returns the id from the headers. See also [`Self::id_in_body`].
    pub(crate) fn id(self, headers: &Headers) -> Option<&str> {
        self.id_headers().iter().find_map(|name| headers.get(name)).filter(|id| !id.is_empty())
    }

    pub(crate) fn id_in_body(self, body: &Body) -> Option<String> {
        match self.rules().id {
            IdPlace::Body(key) => body.top_level(key),
            IdPlace::Headers(_) => None,
        }
    }

    pub(crate) fn set_id(self, headers: &mut Headers, id: &str) {
        self.id_headers().iter().for_each(|name| headers.set(name, id));
    }

    pub(crate) fn has_timestamp(self) -> bool {
        self.rules().timestamp.is_some()
    }

    /// How far a timestamp may be from the clock. It is zero if the scheme has no timestamp.
    pub(crate) fn tolerance(self) -> Duration {
        self.rules().timestamp.as_ref().map_or(Duration::ZERO, |rules| rules.tolerance)
    }

    pub(crate) fn signed_at(self, headers: &Headers) -> Option<Timestamp> {
        let unit = millis(self.rules().timestamp.as_ref()?.unit);
        Timestamp::from_millis(self.timestamp(headers)?.parse::<i64>().ok()?.checked_mul(unit)?)
    }

    /// Whether a verifier whose clock says `now` would accept the timestamp in these headers.
    pub(crate) fn is_fresh(self, headers: &Headers, now: Timestamp) -> bool {
        self.signed_at(headers)
            .is_some_and(|at| at.seconds().abs_diff(now.seconds()) <= self.tolerance().as_secs())
    }

    /// Returns `now` as this scheme writes it, and sets the timestamp headers to that.
    pub(crate) fn set_timestamp(self, headers: &mut Headers, now: Timestamp) -> Option<String> {
        let timestamp = now.0.div_euclid(millis(self.rules().timestamp.as_ref()?.unit)).to_string();
        self.timestamp_headers().iter().for_each(|name| headers.set(name, &timestamp));
        Some(timestamp)
    }

    /// The text in front of the timestamp, if that is an entry of the signature header.
    pub(crate) fn timestamp_prefix(self) -> Option<&'static str> {
        match self.rules().timestamp.as_ref()?.place {
            TimestampPlace::InSignature(prefix) => Some(prefix),
            TimestampPlace::Headers(_) => None,
        }
    }

    /// Returns the headers that a verifier needs and that the request lacks.
    pub(crate) fn missing(self, headers: &Headers) -> Vec<&'static str> {
        let signs_id = self.rules().signed_before_body.iter().any(|part| matches!(part, Part::Id));
        let needed = [
            self.id_headers().first().filter(|_| signs_id),
            self.timestamp_headers().first(),
            Some(&self.signature().name),
        ];
        needed
            .into_iter()
            .flatten()
            .copied()
            .filter(|name| headers.get(name).is_none_or(str::is_empty))
            .collect()
    }

    /// Returns the text that the request's signature covers in front of the body.
    pub(crate) fn prefix(self, headers: &Headers) -> Option<String> {
        self.prefix_with(self.id(headers), self.timestamp(headers))
    }

    /// Returns `None` if the scheme signs a part that is not given.
    pub(crate) fn prefix_with(self, id: Option<&str>, timestamp: Option<&str>) -> Option<String> {
        let parts = self.rules().signed_before_body.iter().map(|part| match part {
            Part::Text(text) => Some(*text),
            Part::Id => id,
            Part::Timestamp => timestamp,
        });
        parts.collect()
    }

    /// Returns the request's signatures as they came, each with its prefix.
    pub(crate) fn entries(self, headers: &Headers) -> Vec<&str> {
        let is_timestamp =
            |entry: &str| self.timestamp_prefix().is_some_and(|it| entry.starts_with(it));
        self.all_entries(headers).filter(|entry| !is_timestamp(entry)).collect()
    }

    /// Returns the name of a header that looks like a signature of another scheme.
    pub(crate) fn foreign_signature(self, headers: &Headers) -> Option<&str> {
        let mut names = headers.iter().map(|(name, _)| name);
        names.find(|name| {
            let name = name.to_ascii_lowercase();
            let is_signature =
                name.contains("signature") || name.contains("hmac") || name.ends_with("-sig");
            is_signature && self.signature_headers().all(|own| own != name)
        })
    }

    /// Removes this scheme's signatures, and the timestamp headers of every scheme.
    pub(crate) fn unsign(self, headers: &mut Headers) {
        let timestamps = Self::ALL.iter().flat_map(|scheme| scheme.timestamp_headers()).copied();
        self.signature_headers().chain(timestamps).for_each(|name| headers.remove(name));
    }

    fn all_entries(self, headers: &Headers) -> impl Iterator<Item = &str> {
        let SignatureHeader { name, separator, .. } = self.signature();
        let entries = headers.get(name).unwrap_or("").split(separator.unwrap_or(" "));
        entries.map(str::trim).filter(|entry| !entry.is_empty())
    }

    fn timestamp_headers(self) -> &'static [&'static str] {
        match self.rules().timestamp.as_ref().map(|rules| &rules.place) {
            Some(TimestampPlace::Headers(names)) => names,
            Some(TimestampPlace::InSignature(_)) | None => &[],
        }
    }

    fn timestamp(self, headers: &Headers) -> Option<&str> {
        match self.timestamp_prefix() {
            Some(prefix) => self.all_entries(headers).find_map(|entry| entry.strip_prefix(prefix)),
            None => headers.get(self.timestamp_headers().first()?),
        }
    }
}
