//! Reads and writes a request's signature and id, in the places that its scheme's row names.

use super::{Hash, IdPlace, Part, Scheme, SignatureHeader, rules::TimeForm};
use crate::domain::{
    basics::{Headers, names_a_signature},
    body::Body,
};

impl SignatureHeader {
    /// The name that the request has this header under, or else its usual name.
    pub(crate) fn name_in(&self, headers: &Headers) -> &'static str {
        self.other_name.filter(|name| headers.get(name).is_some()).unwrap_or(self.name)
    }

    pub(crate) fn hash_in(&self, headers: &Headers) -> Hash {
        match self.hash_header.and_then(|name| headers.get(name)) {
            Some(choice) if choice.to_ascii_uppercase().contains("HMAC_SHA256") => Hash::Sha256,
            _ => self.hash,
        }
    }

    pub(crate) fn value<'a>(&self, headers: &'a Headers) -> Option<&'a str> {
        headers.get(self.name_in(headers))
    }
}

impl Scheme {
    /// The header that Creel verifies.
    pub(crate) fn signature(self) -> &'static SignatureHeader {
        &self.rules().signatures[0]
    }

    pub(crate) fn signature_headers(self) -> impl Iterator<Item = &'static str> {
        let all = self.rules().signatures.iter();
        all.flat_map(|header| [Some(header.name), header.other_name]).flatten()
    }

    pub(crate) fn id_headers(self) -> &'static [&'static str] {
        match self.rules().id.place {
            IdPlace::Headers(names) => names,
            IdPlace::Body(_) => &[],
        }
    }

    /// Returns the id from the headers. See also [`Self::id_in_body`].
    pub(crate) fn id(self, headers: &Headers) -> Option<&str> {
        self.id_headers().iter().find_map(|name| headers.get(name)).filter(|id| !id.is_empty())
    }

    pub(crate) fn id_in_body(self, body: &Body) -> Option<String> {
        match self.rules().id.place {
            IdPlace::Body(key) => body.top_level(key),
            IdPlace::Headers(_) => None,
        }
    }

    /// The id and the type that a request shows by itself.
    pub(crate) fn identify(
        self,
        headers: &Headers,
        body: &Body,
    ) -> (Option<String>, Option<String>) {
        let id = self.id(headers).map(Into::into).or_else(|| self.id_in_body(body));
        (id, self.event_type(headers, body))
    }

    pub(crate) fn set_id(self, headers: &mut Headers, id: &str) {
        self.id_headers().iter().for_each(|name| headers.set(name, id));
    }

    pub(crate) fn has_unique_ids(self) -> bool {
        self.rules().id.is_unique
    }

    pub(crate) fn signs_id(self) -> bool {
        self.rules().signed.contains(&Part::Id)
    }

    /// Returns the headers that a verifier needs and that the request lacks.
    pub(crate) fn missing(self, headers: &Headers) -> Vec<&'static str> {
        let needed = [
            self.id_headers().first().copied().filter(|_| self.signs_id()),
            self.timestamp_headers().first().copied(),
            Some(self.signature().name_in(headers)),
        ];
        let needed = needed.into_iter().flatten();
        needed.filter(|name| headers.get(name).is_none_or(str::is_empty)).collect()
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
            names_a_signature(name)
                && self.signature_headers().all(|own| !own.eq_ignore_ascii_case(name))
        })
    }

    /// Removes the signatures that Creel makes anew for any edit. A vendor's own signature stays
    /// until the request is signed, because it shows the form to sign in, and may still be valid.
    pub(crate) fn unsign(self, headers: &mut Headers) {
        if self.takes_general_secret() {
            let general = Self::all().filter(|scheme| scheme.takes_general_secret());
            let timestamps = general.flat_map(Self::timestamp_headers).copied();
            self.signature_headers().chain(timestamps).for_each(|name| headers.remove(name));
        }
    }

    /// Removes the signatures and timestamps that Creel makes anew for each request. With an old
    /// signature, anyone could send the request to the real handler again.
    pub(crate) fn remove_renewable(self, headers: &mut Headers) {
        if self.only_vendor_signs() {
            return;
        }
        // These two show which form to sign in.
        let other_name = self.signature().other_name.filter(|name| headers.get(name).is_some());
        if !self.rules().timestamp.is_some_and(|it| matches!(it.form, TimeForm::Any)) {
            self.timestamp_headers().iter().for_each(|name| headers.remove(name));
        }
        self.signature_headers().for_each(|name| headers.remove(name));
        other_name.into_iter().for_each(|name| headers.set(name, ""));
    }

    pub(super) fn all_entries(self, headers: &Headers) -> impl Iterator<Item = &str> {
        let header = self.signature();
        let separator = header.separator.and_then(|text| text.chars().next());
        let entries = header.value(headers).unwrap_or("").split(move |c| Some(c) == separator);
        entries.map(str::trim).filter(|entry| !entry.is_empty())
    }
}
