//! Finds the credentials in a request by their names, to hide them or leave them out.

use super::Headers;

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
        let credentials = self.0.iter_mut().filter(|(name, _)| names_a_credential(name));
        credentials.for_each(|(_, value)| *value = HIDDEN.into());
    }

    /// Undoes [`Self::mask`] in headers that the user may have edited since.
    pub(crate) fn unmask(&mut self, original: &Self) {
        let mut unused: Vec<_> = original.iter().collect();
        for (name, value) in self.0.iter_mut().filter(|(_, value)| value.trim() == HIDDEN) {
            if let Some(at) = unused.iter().position(|it| it.0.eq_ignore_ascii_case(name.trim())) {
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
