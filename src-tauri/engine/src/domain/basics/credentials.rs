//! Finds the credentials in a request by their names, to hide them or leave them out.

use std::collections::BTreeSet;

use super::{Headers, excerpt};

/// What is shown in place of a credential.
pub const HIDDEN: &str = "[hidden]";

/// Whether a header of this name may hold a secret.
pub(crate) fn names_a_credential(name: &str) -> bool {
    const WORDS: [&str; 7] = ["auth", "cookie", "key", "pass", "secret", "session", "token"];
    const HARMLESS: [&str; 8] = [
        "author",
        "idempotency-key",
        "idempotency-token",
        "event-key",
        "partition-key",
        "cache-key",
        "key-id",
        "keyword",
    ];
    let name = name.to_ascii_lowercase();
    let rest = HARMLESS.iter().fold(name.clone(), |rest, harmless| rest.replace(harmless, "-"));
    ["authoriz", "authoris"].iter().any(|word| name.contains(word))
        || WORDS.iter().any(|word| rest.contains(word))
}

/// Whether a header of this name may hold a signature.
pub(crate) fn names_a_signature(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.contains("signature") || name.contains("hmac") || name.ends_with("-sig")
}

/// Returns the name in `pair`, which is `name=value` from a query, if the value may be a secret.
pub(crate) fn credential_in(pair: &str) -> Option<&str> {
    const ONLY_IN_QUERIES: [&str; 5] = ["code", "jwt", "pwd", "sig", "signature"];
    let (written, _) = pair.split_once('=').filter(|(_, value)| !value.is_empty())?;
    let (name, _) = url::form_urlencoded::parse(pair.as_bytes()).next()?;
    let name = name.to_ascii_lowercase().replace('_', "-");
    (names_a_credential(&name) || ONLY_IN_QUERIES.contains(&name.as_str())).then_some(written)
}

/// Replaces the value of each credential in a query with [`HIDDEN`].
pub fn masked_query(query: &str) -> String {
    let mask =
        |pair: &str| credential_in(pair).map_or(pair.into(), |name| format!("{name}={HIDDEN}"));
    query.split('&').map(mask).collect::<Vec<_>>().join("&")
}

/// As [`masked_query`], for a text that may end in `?` and a query.
pub fn masked_url(url: &str) -> String {
    url.split_once('?')
        .map_or(url.into(), |(start, query)| format!("{start}?{}", masked_query(query)))
}

/// Returns the query without its credentials, or `None` if it has nothing else.
pub(crate) fn without_credentials(query: &str) -> Option<String> {
    let kept: Vec<_> = query.split('&').filter(|pair| credential_in(pair).is_none()).collect();
    (!kept.is_empty()).then(|| kept.join("&"))
}

/// The names of the credentials that were taken out of requests, before those go in a file.
#[derive(Default)]
pub(crate) struct TakenCredentials {
    header_names: BTreeSet<String>,
    query_names: BTreeSet<String>,
}

impl TakenCredentials {
    pub(crate) fn take_from(
        &mut self,
        headers: &mut Headers,
        query: &mut Option<String>,
        public_url: &mut Option<String>,
    ) {
        let taken = headers.0.extract_if(.., |(name, _)| names_a_credential(name));
        self.header_names.extend(taken.map(|(name, _)| name.to_ascii_lowercase()));
        *query = query.as_deref().and_then(|query| self.take_from_query(query));
        let urls = headers.0.iter_mut().filter(|(name, _)| holds_a_url(name)).map(|(_, url)| url);
        for url in urls.chain(public_url) {
            if let Some((start, query)) = url.split_once('?') {
                *url =
                    self.take_from_query(query).map_or(start.into(), |it| format!("{start}?{it}"));
            }
        }
    }

    /// Parts of a sentence, such as "these headers: cookie".
    pub(crate) fn describe(self) -> Vec<String> {
        let lists = [("headers", self.header_names), ("parts of queries", self.query_names)];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let part = |(what, names)| {
            format!("these {what}: {}", excerpt(&Vec::<String>::from_iter(names).join(", ")))
        };
        lists.map(part).collect()
    }

    fn take_from_query(&mut self, query: &str) -> Option<String> {
        self.query_names.extend(query.split('&').filter_map(credential_in).map(Into::into));
        without_credentials(query)
    }
}

/// Whether a header of this name holds a URL, whose query may have a credential. Some proxies copy
/// the request's own URL into one.
pub(crate) fn holds_a_url(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["location", "referer", "-uri", "-url"].iter().any(|end| name.ends_with(end))
}

fn masked_value(name: &str, value: &str) -> String {
    match names_a_credential(name) {
        true => HIDDEN.into(),
        false if holds_a_url(name) => masked_url(value),
        false => value.into(),
    }
}

/// Undoes [`masked_query`] in a query that the user may have edited since.
pub(crate) fn unmasked_query(edited: &str, original: &str) -> String {
    let mut hidden: Vec<_> = original.split('&').filter(|it| credential_in(it).is_some()).collect();
    let restored = edited.split('&').map(|pair| {
        let found = hidden.iter().position(|original| masked_query(original) == pair);
        found.map_or(pair, |at| hidden.remove(at))
    });
    restored.collect::<Vec<_>>().join("&")
}

impl Headers {
    /// Replaces the value of each credential with [`HIDDEN`].
    pub(crate) fn mask(&mut self) {
        self.0.iter_mut().for_each(|(name, value)| *value = masked_value(name, value));
    }

    /// Undoes [`Self::mask`] in headers that the user may have edited since.
    pub(crate) fn unmask(&mut self, original: &Self) {
        let mut unused: Vec<_> = original.iter().collect();
        for (name, value) in self.0.iter_mut().filter(|(_, value)| value.contains(HIDDEN)) {
            let is_its_original = |&(other, plain): &(&str, &str)| {
                other.eq_ignore_ascii_case(name.trim())
                    && masked_value(other, plain) == value.trim()
            };
            if let Some(at) = unused.iter().position(is_its_original) {
                *value = unused.remove(at).1.into();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_harmless_name_is_told_from_a_credential() {
        for name in ["Authorization", "X-Api-Key", "X-Auth", "X-Author-Token", "Set-Cookie"] {
            assert!(names_a_credential(name), "{name}");
        }
        for name in ["X-Event-Key", "X-Author", "Idempotency-Key", "X-Signature-Key-Id"] {
            assert!(!names_a_credential(name), "{name}");
        }
    }

    #[test]
    fn a_masked_query_comes_back_after_an_edit() {
        let query = "a=1&%74oken=s%20t&token=u&code=c&zip_code=9&key=&hub.verify_token=v";
        let masked = masked_query(query);
        assert_eq!(
            masked,
            "a=1&%74oken=[hidden]&token=[hidden]&code=[hidden]&zip_code=9&key=&hub.verify_token=[hidden]"
        );
        assert_eq!(
            unmasked_query(&masked.replace("a=1", "b=2"), query),
            query.replace("a=1", "b=2")
        );
    }
}
