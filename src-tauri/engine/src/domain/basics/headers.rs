//! Headers between the wire, where a value is bytes, and [`Headers`], where it is text.

use std::{borrow::Cow, collections::HashSet};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A byte from 0x80 up that is not part of UTF-8 text is stored as the character at this code point
/// plus the byte's value. Those characters are for private use.
const RAW_BYTE_BASE: u32 = 0x10_FE00;

/// These describe one connection or its framing, not the message, so they are never forwarded.
pub(crate) const CONNECTION_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "expect",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// Names and values, in order and with repeats.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Headers(pub Vec<(String, String)>);

impl Headers {
    /// The first value under `name`, in any case.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.retain(|(key, _)| !key.eq_ignore_ascii_case(name));
    }

    /// Leaves `value` as the only one under `name`.
    pub(crate) fn set(&mut self, name: &str, value: impl Into<String>) {
        self.remove(name);
        self.0.push((name.to_owned(), value.into()));
    }

    /// A value for people to read. A byte that is not UTF-8 is written as in `caf\xE9`.
    pub fn readable(value: &str) -> String {
        let parts = value.chars().map(|c| match raw_byte(c) {
            Some(byte) => format!("\\x{byte:02X}"),
            None => c.into(),
        });
        parts.collect()
    }
}

pub(crate) fn without_connection_headers(headers: &Headers) -> Headers {
    let listed = headers.get("connection").into_iter().flat_map(|names| names.split(','));
    let listed: HashSet<_> = listed.map(|name| name.trim().to_ascii_lowercase()).collect();
    let is_dropped = |name: &str| {
        CONNECTION_HEADERS.iter().any(|known| known.eq_ignore_ascii_case(name))
            || (!listed.is_empty() && listed.contains(&name.to_ascii_lowercase()))
    };
    Headers(headers.0.iter().filter(|(name, _)| !is_dropped(name)).cloned().collect())
}

/// Converts the bytes of a value to text, in a way that [`to_bytes`] can undo.
pub(crate) fn to_text(bytes: &[u8]) -> String {
    if bytes.is_ascii() {
        return String::from_utf8_lossy(bytes).into();
    }
    let stand_in = |byte: &u8| char::from_u32(RAW_BYTE_BASE + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match raw_byte(c) {
                // Otherwise this character would be sent as the one byte that it stands for.
                Some(_) => text.extend(c.to_string().as_bytes().iter().filter_map(stand_in)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

/// Returns the original bytes of a value.
pub(crate) fn to_bytes(value: &str) -> Cow<'_, [u8]> {
    if value.is_ascii() {
        return value.as_bytes().into();
    }
    let mut bytes = Vec::with_capacity(value.len());
    for c in value.chars() {
        match raw_byte(c) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

fn raw_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(RAW_BYTE_BASE)?).ok().filter(|byte| !byte.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_from_their_text() {
        for bytes in [&b"plain"[..], "café".as_bytes(), b"caf\xE9\xFF", "\u{10FEE9}".as_bytes()] {
            assert_eq!(to_bytes(&to_text(bytes)), bytes);
        }
        assert_eq!(to_text("café".as_bytes()), "café");
        assert_eq!(Headers::readable(&to_text(b"caf\xE9")), r"caf\xE9");
    }
}
