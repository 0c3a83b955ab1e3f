//! Hides secrets, credentials and signatures in any text, and leaves personal data as it is.

use std::{cmp::Reverse, sync::LazyLock};

use regex::Regex;

use super::{apply, fields::Field, finder::Finder, patterns, walk::Walk};
use crate::domain::basics::HIDDEN;

/// A shorter value would also be found where it is no secret.
const MIN_SECRET_BYTES: usize = 6;

/// A hash in hex or in base64, as a signature is. A handler that refuses a request often prints
/// the signature that it got, or the one that it expected. A Git commit's id is too short to match.
static SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        "[0-9a-fA-F]{64,}",
        "sha1=[0-9a-fA-F]{40}",
        "(?-u:\\b)[A-Za-z0-9+/]{86}==",
        "[A-Za-z0-9+/]{43}=(?-u:\\B)",
        "[A-Za-z0-9+/]{27}=(?-u:\\B)",
    ];
    Regex::new(&forms.join("|")).expect("a valid pattern")
});

#[derive(Clone, Default)]
pub(crate) struct Masks {
    /// The longest first, because one may be part of another.
    secrets: Vec<String>,
}

impl Masks {
    /// From now on, `secret` is hidden wherever it is.
    pub(crate) fn add(&mut self, secret: &str) {
        let secret = patterns::without_prefix(secret.trim());
        if secret.len() >= MIN_SECRET_BYTES && !self.secrets.iter().any(|it| it == secret) {
            self.secrets.push(secret.into());
            self.secrets.sort_by_key(|secret| Reverse(secret.len()));
        }
    }

    /// The content type tells a form or XML, whose fields may have the names of credentials.
    pub(crate) fn text(&self, text: &str, content_type: Option<&str>) -> String {
        let text = self.secrets.iter().fold(text.to_owned(), |text, it| text.replace(it, HIDDEN));
        let edits = Walk::new(&mut Finder::of_credentials()).body(&text, content_type);
        SIGNATURE.replace_all(&apply(&text, &edits), HIDDEN).into()
    }

    /// For a value that is shown without the text around it. `path` has dots between its keys.
    pub(crate) fn value(&self, path: &str, value: &str) -> String {
        if names_a_secret(path) { HIDDEN.into() } else { self.text(value, None) }
    }
}

/// Whether the last key of this path is one such as `token` or `client_secret`.
pub(crate) fn names_a_secret(path: &str) -> bool {
    Field::named(path).is_token()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_all_else_stays() {
        let mut masks = Masks::default();
        masks.add("whsec_b3duIHNlY3JldA");
        masks.add("Bearer plain-words");
        let (hex, base64) = ("ab".repeat(32), format!("{}=", "Ab1".repeat(14) + "A"));
        let form = Some("application/x-www-form-urlencoded");
        for (text, content_type, masked) in [
            ("key b3duIHNlY3JldA, plain-words", None, "key [hidden], [hidden]"),
            (
                &format!("got t=1,v1={hex} and v1,{base64}."),
                None,
                "got t=1,v1=[hidden] and v1,[hidden].",
            ),
            (
                r#"{"token":"abc","email":"a@b.example"}"#,
                None,
                r#"{"token":"[hidden]","email":"a@b.example"}"#,
            ),
            ("used sk_live_1234567890", None, "used sk_live_[hidden]"),
        ] {
            assert_eq!(masks.text(text, content_type), masked);
        }
        assert!(!masks.text("text=hi&token=abc", form).contains("abc"));
        let commit = "a1".repeat(20);
        assert_eq!(masks.text(&commit, None), commit);
        assert_eq!(masks.value("data.client_secret", "\"x\""), HIDDEN);
    }
}
