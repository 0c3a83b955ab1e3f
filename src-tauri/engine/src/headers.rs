//! Headers between the wire, where a value is bytes, and [`Headers`], where it is text.

use std::borrow::Cow;

use reqwest::header::HeaderMap;

use crate::Headers;

/// A byte from 0x80 up that is not part of UTF-8 text is stored as the character with this number
/// plus its own. Those characters are for private use.
const RAW_BYTE_BASE: u32 = 0x10_FE00;

impl From<&HeaderMap> for Headers {
    fn from(map: &HeaderMap) -> Self {
        Self(
            map.iter().map(|(name, value)| (name.to_string(), to_text(value.as_bytes()))).collect(),
        )
    }
}

impl Headers {
    /// A value for people to read. A byte that is not UTF-8 is written as in `caf\xE9`.
    pub fn readable(value: &str) -> String {
        let parts = value.chars().map(|c| match raw_byte(c) {
            Some(byte) => format!("\\x{byte:02X}"),
            None => c.into(),
        });
        parts.collect()
    }
}

fn to_text(bytes: &[u8]) -> String {
    let stand_in = |byte: &u8| char::from_u32(RAW_BYTE_BASE + u32::from(*byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match raw_byte(c) {
                // It would otherwise go out as the one byte that it stands for.
                Some(_) => text.extend(c.to_string().as_bytes().iter().filter_map(stand_in)),
                None => text.push(c),
            }
        }
        text.extend(chunk.invalid().iter().filter_map(stand_in));
    }
    text
}

/// The bytes that a value came as.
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

/// Whether a header of this name may hold a secret.
pub(crate) fn names_a_credential(name: &str) -> bool {
    const WORDS: [&str; 7] = ["auth", "cookie", "key", "pass", "secret", "session", "token"];
    const HARMLESS: [&str; 7] = [
        "author",
        "idempotency-key",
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

    #[test]
    fn a_harmless_name_is_told_from_a_credential() {
        for name in ["Authorization", "X-Api-Key", "X-Auth", "X-Author-Token", "Set-Cookie"] {
            assert!(names_a_credential(name), "{name}");
        }
        for name in ["X-Event-Key", "X-Author", "Idempotency-Key", "X-Signature-Key-Id"] {
            assert!(!names_a_credential(name), "{name}");
        }
    }
}
