//! The keys of `scenario.toml`, and a scenario's limits. The format can only gain keys.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

pub(crate) const INDEX_FILE: &str = "scenario.toml";
pub(super) const MAX_REQUESTS: usize = 10_000;
pub(super) const MAX_INDEX_MB: u64 = 16;
pub(super) const MAX_FILE_MB: u64 = 64;
/// For all of its files together, because a scenario is held in memory.
pub(super) const MAX_TOTAL_MB: u64 = 256;

pub(super) type Text = Spanned<String>;
pub(super) type HeaderTable = BTreeMap<String, Spanned<HeaderValues>>;

/// Its `scheme`, `path` and `headers` apply to each request that does not have its own.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Index {
    pub(super) scheme: Option<Text>,
    pub(super) path: Option<Text>,
    #[serde(default)]
    pub(super) headers: HeaderTable,
    #[serde(default)]
    pub(super) ignore: Vec<Text>,
    #[serde(default)]
    pub(super) request: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table that starts with [[request]]")]
pub(super) struct Entry {
    pub(super) body: Text,
    pub(super) id: Option<Text>,
    #[serde(rename = "type")]
    pub(super) event_type: Option<Text>,
    pub(super) scheme: Option<Text>,
    pub(super) method: Option<Text>,
    pub(super) path: Option<Text>,
    pub(super) query: Option<Text>,
    pub(super) public_url: Option<Text>,
    #[serde(default)]
    pub(super) headers: HeaderTable,
    pub(super) expect_status: Option<Spanned<i64>>,
    pub(super) expect_body: Option<Text>,
    pub(super) expect_file: Option<Text>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a header's value must be a string, or a list of strings")]
pub(super) enum HeaderValues {
    One(String),
    Repeated(Vec<String>),
}

impl HeaderValues {
    pub(super) fn all(&self) -> &[String] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Repeated(values) => values,
        }
    }
}
