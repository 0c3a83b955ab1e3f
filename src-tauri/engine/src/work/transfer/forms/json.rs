//! Splits JSON into its values without printing them again, so that each keeps its bytes.

use std::collections::HashMap;

use bytes::Bytes;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Deserializer, value::RawValue};

use super::entry::{Entries, Entry, Fault, Parsed, line_ends, oldest_first};
use crate::domain::excerpt;

pub(super) type Members<'a> = HashMap<String, &'a RawValue>;

/// Values that follow each other in valid JSON, each with the line on which it starts.
pub(super) struct Values {
    rest: Bytes,
    line: u64,
}

impl Iterator for Values {
    type Item = (u64, Bytes);

    fn next(&mut self) -> Option<Self::Item> {
        let gap = self.rest.iter().take_while(|it| it.is_ascii_whitespace() || **it == b',');
        self.take_bytes(gap.count());
        let mut values = Deserializer::from_slice(&self.rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (line, length) = (self.line, values.byte_offset());
        Some((line, self.take_bytes(length)))
    }
}

impl Values {
    /// The values at the top of `text`, as in JSON Lines or the output of jq.
    pub(super) fn of(text: &Bytes) -> Result<Self, Fault> {
        check(text)?;
        Ok(Self { rest: text.clone(), line: 1 })
    }

    /// The elements of `array`, which starts on `line`. `None` if it is another kind of value.
    pub(super) fn in_array(line: u64, array: &Bytes) -> Option<Self> {
        array.starts_with(b"[").then(|| Self { rest: array.slice(1..), line })
    }

    /// The elements of the array that these keys lead to in `value`, which starts on `line`.
    pub(super) fn at(line: u64, value: &Bytes, keys: &[&str]) -> Option<Self> {
        let mut inner = &value[..];
        for key in keys {
            inner = members(inner).remove(*key)?.get().as_bytes();
        }
        let before = &value[..inner.as_ptr().addr() - value.as_ptr().addr()];
        Self::in_array(line + line_ends(before), &value.slice_ref(inner))
    }

    fn take_bytes(&mut self, length: usize) -> Bytes {
        let taken = self.rest.split_to(length);
        self.line += line_ends(&taken);
        taken
    }
}

/// Accepts any number of values, one after the other.
pub(super) fn check(text: &[u8]) -> Result<(), Fault> {
    let mut values = Deserializer::from_slice(text).into_iter::<IgnoredAny>();
    values.try_for_each(|value| value.map(drop)).map_err(|error| Fault {
        line: error.line() as u64,
        message: match error.is_eof() {
            true => "The JSON ends too soon. It may have been cut off.".into(),
            false => format!("It is not JSON: {} at column {}.", cause(&error), error.column()),
        },
    })
}

pub(super) fn is_one_value(text: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(text).is_ok()
}

/// Empty for anything but an object.
pub(super) fn members(value: &[u8]) -> Members<'_> {
    serde_json::from_slice(value).unwrap_or_default()
}

/// `what` completes the sentence "It is not …".
pub(super) fn parse<'a, T: Deserialize<'a>>(value: &'a [u8], what: &str) -> Result<T, String> {
    serde_json::from_slice(value).map_err(|error| format!("It is not {what}: {}.", cause(&error)))
}

/// Reads the requests of a capture. They are in the array at `keys`, or jq has taken them out of it.
pub(super) fn requests(
    text: &Bytes,
    keys: &[&str],
    mut read: impl FnMut(&[u8]) -> Parsed,
) -> Result<Entries, Fault> {
    let requests = Values::of(text)?.flat_map(|(line, value)| {
        let list = Values::at(line, &value, keys).or_else(|| Values::in_array(line, &value));
        list.unwrap_or(Values { rest: value, line })
    });
    oldest_first(requests.map(|(line, value)| Entry { line, parsed: read(&value) }))
}

/// The error without its position, and without the value that it quotes, which may be a secret.
fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let text = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    match (text.split_once(" \""), text.rsplit_once("\", ")) {
        (Some((start, _)), Some((_, end))) => excerpt(&format!("{start}, {end}")),
        _ => excerpt(text),
    }
}
