//! The keys of `creel.toml`. `docs/project-file.md` explains them.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::{
    domain::{Encoding, Hash, SignedUrl, Stream},
    provider::ProviderKind,
};

/// A key that may be left out, with its place in the file.
pub(super) type Key<T> = Option<Spanned<T>>;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Tables {
    pub(super) endpoint: Vec<EndpointTable>,
    pub(super) route: Vec<RouteTable>,
    pub(super) scheme: Vec<SchemeTable>,
    pub(super) view: Vec<ViewTable>,
    pub(super) test: Vec<TestTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[endpoint]]")]
pub(super) struct EndpointTable {
    pub(super) name: Spanned<String>,
    pub(super) provider: Spanned<ProviderKind>,
    pub(super) url: Key<Word>,
    pub(super) token_env: Key<String>,
    pub(super) secret_env: Key<String>,
    pub(super) backfill: Key<bool>,
    pub(super) event_type: Key<String>,
    pub(super) webhook: Key<String>,
    pub(super) auth_header: Key<String>,
    pub(super) monthly_budget: Key<u32>,
    pub(super) source: Key<String>,
    pub(super) app_id: Key<Word>,
    pub(super) accounts: Key<Vec<String>>,
    pub(super) thin_events: Key<bool>,
    pub(super) max_message_mb: Key<u32>,
    pub(super) reply: Key<Word>,
    pub(super) bind: Key<String>,
    pub(super) public_url: Key<String>,
    pub(super) allow_unverified: Key<Vec<String>>,
    #[serde(default)]
    pub(super) scheme_secrets_env: BTreeMap<String, Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[route]]")]
pub(super) struct RouteTable {
    pub(super) name: Spanned<String>,
    pub(super) target: Spanned<Word>,
    pub(super) endpoints: Key<Vec<Spanned<String>>>,
    pub(super) events: Key<Vec<String>>,
    pub(super) query: Key<String>,
    pub(super) streams: Key<Vec<Stream>>,
    pub(super) secret_env: Key<String>,
    #[serde(default)]
    pub(super) headers: BTreeMap<String, Spanned<HeaderValues>>,
    pub(super) timeout: Key<Limit>,
    pub(super) max_attempts: Key<u32>,
    pub(super) concurrency: Key<u32>,
    pub(super) max_age: Key<Limit>,
    #[serde(default)]
    pub(super) keep_path: bool,
    pub(super) signed_url: Option<SignedUrl>,
    #[serde(default)]
    pub(super) skip_verify: bool,
    #[serde(default)]
    pub(super) allow_remote: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[scheme]]")]
pub(super) struct SchemeTable {
    pub(super) name: Spanned<String>,
    pub(super) header: Spanned<String>,
    pub(super) prefix: Key<String>,
    pub(super) algorithm: Option<Hash>,
    pub(super) encoding: Option<Encoding>,
    pub(super) signed: Key<String>,
    pub(super) timestamp_header: Key<String>,
    pub(super) id_header: Key<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[view]]")]
pub(super) struct ViewTable {
    pub(super) name: Spanned<String>,
    pub(super) query: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[test]]")]
pub(super) struct TestTable {
    pub(super) name: Spanned<String>,
    pub(super) scenarios: Spanned<Vec<Spanned<String>>>,
    pub(super) target: Spanned<Word>,
    pub(super) secret_env: Key<String>,
    pub(super) reset: Key<String>,
    pub(super) state: Key<String>,
    #[serde(default)]
    pub(super) chaos: bool,
    pub(super) runs: Key<u32>,
    pub(super) settle: Option<Limit>,
    #[serde(default)]
    pub(super) fresh_time: bool,
    #[serde(default)]
    pub(super) ignore: Vec<String>,
    #[serde(default)]
    pub(super) set: Vec<Spanned<String>>,
    #[serde(default)]
    pub(super) headers: BTreeMap<String, Spanned<HeaderValues>>,
    pub(super) timeout: Key<Limit>,
    #[serde(default)]
    pub(super) keep_path: bool,
    pub(super) signed_url: Option<SignedUrl>,
    #[serde(default)]
    pub(super) skip_verify: bool,
    #[serde(default)]
    pub(super) allow_remote: bool,
}

impl TestTable {
    /// A test reaches its handler with some of the keys of a route.
    pub(super) fn as_route(&self) -> RouteTable {
        RouteTable {
            name: self.name.clone(),
            target: self.target.clone(),
            secret_env: self.secret_env.clone(),
            headers: self.headers.clone(),
            timeout: self.timeout.clone(),
            keep_path: self.keep_path,
            signed_url: self.signed_url,
            skip_verify: self.skip_verify,
            allow_remote: self.allow_remote,
            endpoints: None,
            events: None,
            query: None,
            streams: None,
            max_attempts: None,
            concurrency: None,
            max_age: None,
        }
    }
}

/// Text that needs no quotes if it is a number, such as a port or a status.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "this must be text in quotes, or a whole number")]
pub(super) enum Word {
    Text(String),
    Number(i64),
}

impl Word {
    pub(super) fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Number(number) => number.to_string(),
        }
    }
}

/// TOML has each key once, so a header that repeats has a list.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "a header's value must be text in quotes, or a list of such texts")]
pub(super) enum HeaderValues {
    One(String),
    Several(Vec<String>),
}

impl HeaderValues {
    pub(super) fn as_slice(&self) -> &[String] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Several(values) => values,
        }
    }
}

/// A duration in milliseconds, or `None` for no limit.
#[derive(Clone, Deserialize)]
#[serde(try_from = "Word")]
pub(super) struct Limit(pub(super) Option<u64>);

impl TryFrom<Word> for Limit {
    type Error = &'static str;

    fn try_from(word: Word) -> Result<Self, Self::Error> {
        match (word.text().as_str(), humantime::parse_duration(&word.text())) {
            ("none", _) => Ok(Self(None)),
            (_, Ok(span)) => Ok(Self(Some(span.as_millis().try_into().unwrap_or(u64::MAX)))),
            _ => Err(r#"this must be a duration such as "30s" or "2h", or "none""#),
        }
    }
}
