//! Reads a reply one part at a time, so that a bad part spoils no other and a body keeps its bytes.

use std::{borrow::Cow, fmt, ops::Deref};

use bytes::Bytes;
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, SeqAccess, Visitor},
};
use serde_json::{error::Category, value::RawValue};

use crate::domain::Headers;

/// Creel never asks for more than 250. The limit is needed because a message of two bytes takes
/// hundreds in memory.
const MAX_ITEMS: usize = 10_000;
const TOO_MANY_ITEMS: &str = "it has more than 10,000 messages";

pub(crate) struct Document<'a> {
    bytes: &'a Bytes,
    text: Cow<'a, str>,
}

impl<'a> Document<'a> {
    pub(crate) fn new(bytes: &'a Bytes) -> Self {
        Self { bytes, text: mask_bad_utf8(bytes) }
    }

    /// The error says why the reply is not a `T`.
    pub(crate) fn read<'t, T: Deserialize<'t>>(&'t self) -> Result<T, &'static str> {
        serde_json::from_str(&self.text).map_err(|error| match error.classify() {
            Category::Data if error.to_string().starts_with(TOO_MANY_ITEMS) => TOO_MANY_ITEMS,
            Category::Data => "its JSON has an unexpected shape",
            Category::Eof => "it ends too soon",
            _ => "it is not JSON",
        })
    }

    /// The reply's own bytes for a part that [`Self::read`] gave.
    pub(crate) fn original(&self, part: &str) -> Bytes {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        self.bytes.slice(start..start + part.len())
    }
}

/// Returns text of the same length as `bytes`, so that offsets are the same in both.
fn mask_bad_utf8(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mask = |chunk: std::str::Utf8Chunk| {
            chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())
        };
        bytes.utf8_chunks().map(mask).collect()
    })
}

/// A page of a list, in the form that several providers share.
#[derive(Deserialize)]
pub(crate) struct List<'a> {
    #[serde(borrow)]
    pub(crate) data: Items<'a>,
    pub(crate) has_more: bool,
}

/// A page's messages, unread.
pub(crate) struct Items<'a>(Vec<&'a RawValue>);

impl<'a> Deref for Items<'a> {
    type Target = [&'a RawValue];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Items<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Elements;

        impl<'de> Visitor<'de> for Elements {
            type Value = Items<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an array")
            }

            fn visit_seq<S: SeqAccess<'de>>(self, mut array: S) -> Result<Self::Value, S::Error> {
                let items = std::iter::from_fn(|| array.next_element().transpose());
                match items.take(MAX_ITEMS + 1).collect::<Result<Vec<_>, _>>()? {
                    items if items.len() > MAX_ITEMS => Err(de::Error::custom(TOO_MANY_ITEMS)),
                    items => Ok(Items(items)),
                }
            }
        }

        deserializer.deserialize_seq(Elements)
    }
}

/// An object's members in their order, with repeats, and with their values unread.
pub(crate) struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Fields<'a> {
    /// The member's JSON, unless it is missing or null.
    pub(crate) fn get(&self, name: &str) -> Option<&'a str> {
        self.raw(name).filter(|raw| *raw != "null")
    }

    pub(crate) fn raw(&self, name: &str) -> Option<&'a str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, raw)| raw.get())
    }

    pub(crate) fn string(&self, name: &str) -> Option<String> {
        serde_json::from_str(self.get(name)?).ok()
    }

    pub(crate) fn object(&self, name: &str) -> Option<Self> {
        serde_json::from_str(self.get(name)?).ok()
    }

    /// Each member's name, and its JSON.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().map(|(name, raw)| (name.as_str(), raw.get()))
    }

    /// The members of the object under `name`. Some services put that object's JSON in a string.
    pub(crate) fn headers(&self, name: &str) -> Headers {
        let json = self.get(name).map(as_text).unwrap_or_default();
        let Ok(object) = serde_json::from_str::<Fields>(&json) else { return Headers::default() };
        let present = object.iter().filter(|(_, value)| *value != "null");
        Headers(present.map(|(name, value)| (name.into(), as_text(value))).collect())
    }
}

/// A string's content, or any other JSON as it was written.
pub(crate) fn as_text(json: &str) -> String {
    serde_json::from_str(json).unwrap_or_else(|_| json.to_owned())
}

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;

        impl<'de> Visitor<'de> for Members {
            type Value = Fields<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                let members = std::iter::from_fn(|| map.next_entry().transpose());
                members.collect::<Result<_, _>>().map(Fields)
            }
        }

        deserializer.deserialize_map(Members)
    }
}
