//! The signature schemes. A built-in one is a row in `rows.rs`, and `own.rs` makes a row from a
//! user's definition. The other files apply a row to a request.

mod api_version;
mod descriptor;
mod event_type;
mod handshake;
mod hashing;
mod headers;
mod own;
mod recognition;
mod rows;
mod rules;
mod signed_text;
mod timestamps;
pub(crate) mod tokens;
mod usual_names;

use std::{fmt, str::FromStr};

pub use descriptor::{Caveat, SchemeDescriptor};
pub(crate) use event_type::event_type_of;
pub(crate) use handshake::is_certificate_check;
pub(crate) use hashing::SignedText;
pub use hashing::{Encoding, Hash};
use own::OwnRow;
pub use own::SchemeDraft;
pub(crate) use recognition::fitting_schemes;
pub use rules::SignedUrl;
pub(crate) use rules::{Handshake, IdPlace, KeyForm, Part, Rules, SignatureHeader};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub(crate) use signed_text::{Covered, url_spellings};
pub(crate) use timestamps::ARRIVAL_TOLERANCE;
use ts_rs::TS;
pub use usual_names::FoundSecret;
pub(crate) use usual_names::find_secrets;

use crate::domain::basics::{Error, Result, excerpt};

/// A way of signing a webhook.
#[derive(Clone, Copy, PartialEq, Eq, Hash, TS)]
#[ts(type = "string")]
pub struct Scheme {
    word: &'static str,
    own: Option<OwnRow>,
}

/// The schemes of the providers that Creel pulls from.
#[expect(non_upper_case_globals, reason = "they were released as the variants of an enum")]
impl Scheme {
    pub const Standard: Self = Self::built_in("standard");
    /// Standard Webhooks, with each header also under a name that starts with `svix-`.
    pub const Svix: Self = Self::built_in("svix");
    pub const Stripe: Self = Self::built_in("stripe");
    pub const GitHub: Self = Self::built_in("github");
}

impl Scheme {
    const fn built_in(word: &'static str) -> Self {
        Self { word, own: None }
    }

    /// Every built-in scheme. [`Engine::schemes`](crate::Engine::schemes) has the user's own too.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        rows::ROWS.iter().map(|row| Self::built_in(row.word))
    }

    /// Its name in commands, queries and stored events.
    pub fn as_str(self) -> &'static str {
        self.word
    }

    pub(crate) fn rules(self) -> &'static Rules {
        match self.own {
            Some(own) => own.rules(),
            None => rows::ROWS.iter().find(|row| row.word == self.word).expect("a row's word"),
        }
    }

    /// Finds a built-in scheme or one of `own`, in any case.
    pub(crate) fn named(word: &str, own: &[Self]) -> Result<Self> {
        let all = Self::all().chain(own.iter().copied());
        all.clone().find(|it| it.variable() == variable_of(word.trim())).ok_or_else(|| {
            let words: Vec<_> = all.map(Self::as_str).collect();
            Error::invalid(
                format!("There is no scheme named \"{}\".", excerpt(word)),
                format!("Use one of: {}.", words.join(", ")),
            )
        })
    }

    /// Finds a built-in scheme or one that `own` defines, in any case.
    pub fn find(word: &str, own: &[SchemeDraft]) -> Result<Self> {
        Self::named(word, &Self::defined_by(own)?)
    }

    pub(crate) fn defined_by(own: &[SchemeDraft]) -> Result<Vec<Self>> {
        own.iter().cloned().map(Self::own).collect()
    }

    /// The environment variable that holds its secret.
    pub(crate) fn variable(self) -> String {
        variable_of(self.word)
    }

    /// See [`rules::SecretRules::is_general`].
    pub(crate) fn takes_general_secret(self) -> bool {
        self.rules().secret.is_general
    }

    pub(crate) fn decodes_secret(self) -> bool {
        matches!(self.rules().key, KeyForm::Decoded { .. })
    }

    pub(crate) fn only_vendor_signs(self) -> bool {
        matches!(self.rules().key, KeyForm::Ed25519 | KeyForm::P256)
    }
}

/// The start of the name of each scheme's environment variable.
pub const SECRET_VARIABLE_PREFIX: &str = "CREEL_SECRET_";

fn variable_of(word: &str) -> String {
    format!("{SECRET_VARIABLE_PREFIX}{}", word.to_ascii_uppercase().replace('-', "_"))
}

impl Default for Scheme {
    fn default() -> Self {
        Self::Standard
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word)
    }
}

impl fmt::Debug for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word)
    }
}

/// Finds only built-in schemes.
impl FromStr for Scheme {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let exact = Self::all().find(|scheme| scheme.word == word);
        exact.map_or_else(|| Self::named(word, &[]), Ok)
    }
}

impl Serialize for Scheme {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word)
    }
}

impl<'de> Deserialize<'de> for Scheme {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
