//! The files in `data/`, which are built into the program. Its README explains their fields.
//!
//! A mistake in them is a panic, which the tests find by rendering every sample.

use std::{collections::BTreeMap, sync::LazyLock};

use include_dir::{Dir, include_dir};
use serde::Deserialize;

static DATA: Dir = include_dir!("$CARGO_MANIFEST_DIR/data");

/// In the order in which they are listed.
const VENDORS: [&str; 6] = ["stripe", "github", "shopify", "paddle", "slack", "clerk"];

pub(crate) static CATALOGS: LazyLock<[Catalog; VENDORS.len()]> = LazyLock::new(|| {
    VENDORS.map(|vendor| {
        let catalog = toml::from_str(file(vendor, "catalog.toml"));
        Catalog { vendor, ..catalog.unwrap_or_else(|error| panic!("{vendor}: {error}")) }
    })
});

pub(crate) type Names = BTreeMap<String, String>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Catalog {
    #[serde(skip)]
    pub(crate) vendor: &'static str,
    pub(crate) title: String,
    pub(crate) scheme: String,
    pub(crate) style: Style,
    pub(crate) time_format: String,
    pub(crate) envelope: Option<String>,
    #[serde(default)]
    pub(crate) open_objects: Vec<String>,
    pub(crate) common_paths: Vec<String>,
    pub(crate) headers: Names,
    pub(crate) ids: Names,
    #[serde(default)]
    pub(crate) aliases: Names,
    #[serde(rename = "sample")]
    pub(crate) kinds: Vec<Kind>,
    #[serde(default, rename = "story")]
    pub(crate) stories: Vec<Story>,
}

/// How a body is written.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Style {
    Pretty,
    Compact,
    /// Compact, with each `/` written as `\/`.
    EscapedSlashes,
    Form,
}

/// One type of event.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kind {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) body: String,
    #[serde(default)]
    pub(crate) without_envelope: bool,
    pub(crate) style: Option<Style>,
    #[serde(default)]
    pub(crate) headers: Names,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Story {
    pub(crate) name: String,
    pub(crate) about: String,
    #[serde(rename = "step")]
    pub(crate) steps: Vec<Step>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Step {
    pub(crate) sample: String,
    pub(crate) body: Option<String>,
    #[serde(default)]
    pub(crate) aliases: Names,
}

impl Catalog {
    pub(crate) fn kind(&self, name: &str) -> &Kind {
        let kind = self.kinds.iter().find(|kind| kind.name == name);
        kind.unwrap_or_else(|| panic!("{} has no sample {name}", self.vendor))
    }

    /// The text of a shared object.
    pub(crate) fn object(&self, name: &str) -> &'static str {
        file(self.vendor, &format!("{name}.json"))
    }
}

fn file(vendor: &str, name: &str) -> &'static str {
    let text = DATA.get_file(format!("{vendor}/{name}")).and_then(|file| file.contents_utf8());
    text.unwrap_or_else(|| panic!("data/{vendor}/{name} is missing"))
}
