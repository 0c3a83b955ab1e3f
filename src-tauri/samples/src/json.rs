//! JSON that keeps the order of its keys and the digits of its numbers.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

#[derive(Debug, Clone)]
pub(crate) enum Json {
    /// A number, `true`, `false` or `null`, as it was written.
    Bare(Box<RawValue>),
    Text(String),
    /// A string of a data file that has placeholders. What a user gives is never one.
    Template(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub(crate) fn parse(text: &str) -> serde_json::Result<Self> {
        // Unlike a raw value, this stops at a depth that the stack can bear.
        serde_json::from_str::<serde_json::Value>(text)?;
        Self::from_raw(serde_json::from_str(text)?)
    }

    fn from_raw(raw: &RawValue) -> serde_json::Result<Self> {
        let text = raw.get();
        Ok(match text.as_bytes().first() {
            Some(b'"') => Self::Text(serde_json::from_str(text)?),
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text)?;
                Self::Array(items.into_iter().map(Self::from_raw).collect::<Result<_, _>>()?)
            }
            Some(b'{') => {
                let Members(members) = serde_json::from_str(text)?;
                let members = members.into_iter().map(|(key, raw)| Ok((key, Self::from_raw(raw)?)));
                Self::Object(members.collect::<serde_json::Result<_>>()?)
            }
            _ => Self::Bare(raw.to_owned()),
        })
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Bare(raw) if raw.get() == "null")
    }

    /// The text of a value that is neither an array nor an object.
    pub(crate) fn scalar(&self) -> Option<&str> {
        match self {
            Self::Bare(raw) => Some(raw.get()),
            Self::Text(text) | Self::Template(text) => Some(text),
            Self::Array(_) | Self::Object(_) => None,
        }
    }

    /// An object's members, or an array's items under their indexes.
    pub(crate) fn children(&self) -> Vec<(String, &Self)> {
        match self {
            Self::Array(items) => {
                items.iter().zip(0..).map(|(it, n)| (n.to_string(), it)).collect()
            }
            Self::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn child(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Array(items) => items.get(key.parse::<usize>().ok()?),
            Self::Object(members) => members.iter().find(|it| it.0 == key).map(|it| &it.1),
            _ => None,
        }
    }

    pub(crate) fn at(&self, path: &[String]) -> Option<&Self> {
        path.iter().try_fold(self, |json, key| json.child(key))
    }

    /// Writes `value` at `path`, and creates what is missing on the way.
    pub(crate) fn put(&mut self, path: &[String], value: Self) {
        let Some((key, rest)) = path.split_first() else { return *self = value };
        let empty = Self::Object(Vec::new());
        match (&mut *self, key.parse::<usize>()) {
            (Self::Array(items), Ok(index)) => {
                let index = index.min(items.len());
                items.extend((index == items.len()).then_some(empty));
                items[index].put(rest, value);
            }
            (Self::Object(members), _) => {
                let index = members.iter().position(|it| it.0 == *key).unwrap_or(members.len());
                members.extend((index == members.len()).then(|| (key.clone(), empty)));
                members[index].1.put(rest, value);
            }
            _ => {
                *self = empty;
                self.put(path, value);
            }
        }
    }

    /// Two objects are merged key by key. Any other `patch` replaces the value.
    pub(crate) fn merge(&mut self, patch: Self) {
        match (self, patch) {
            (Self::Object(members), Self::Object(patches)) => {
                for (key, patch) in patches {
                    match members.iter_mut().find(|it| it.0 == key) {
                        Some((_, value)) => value.merge(patch),
                        None => members.push((key, patch)),
                    }
                }
            }
            (value, patch) => *value = patch,
        }
    }

    /// Calls `change` on each value that is neither an array nor an object.
    pub(crate) fn change_scalars(&mut self, change: &mut impl FnMut(&mut Self)) {
        match self {
            Self::Array(items) => items.iter_mut().for_each(|it| it.change_scalars(change)),
            Self::Object(members) => members.iter_mut().for_each(|it| it.1.change_scalars(change)),
            scalar => change(scalar),
        }
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bare(raw) => raw.serialize(serializer),
            Self::Text(text) | Self::Template(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(members) => serializer.collect_map(members.iter().map(|(k, v)| (k, v))),
        }
    }
}

/// An object's members in their order, which a map would lose.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
