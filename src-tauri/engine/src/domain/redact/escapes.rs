//! Decodes a value's escapes, and remembers where each was, so that an edit of the decoded text can
//! be made in the written one.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Edit;

const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Escapes {
    None,
    Json,
    Xml,
    /// `%40`, and `+` for a space.
    Form,
    /// `%40`, in text that may or may not be a URL.
    Percent,
}

pub(super) struct Decoded<'a> {
    pub(super) text: Cow<'a, str>,
    written: &'a str,
    escapes: Escapes,
    /// Where each escape ends, in `text` and in `written`.
    ends: Vec<(usize, usize)>,
}

impl Escapes {
    pub(super) fn decode(self, written: &str) -> Decoded<'_> {
        let (mut text, mut ends, mut copied) = (String::new(), Vec::new(), 0);
        for (at, _) in written.match_indices(self.starts()) {
            if at >= copied
                && let Some((character, length)) = self.read(&written[at..])
            {
                text += &written[copied..at];
                text.push(character);
                copied = at + length;
                ends.push((text.len(), copied));
            }
        }
        let text =
            if ends.is_empty() { written.into() } else { (text + &written[copied..]).into() };
        Decoded { text, written, escapes: self, ends }
    }

    fn starts(self) -> &'static [char] {
        match self {
            Self::None => &[],
            Self::Json => &['\\'],
            Self::Xml => &['&'],
            Self::Form => &['%', '+'],
            Self::Percent => &['%'],
        }
    }

    /// The character of the escape that `rest` starts with, and the length of that escape.
    fn read(self, rest: &str) -> Option<(char, usize)> {
        let first_that_decodes = |lengths: &[usize], decode: fn(&str) -> Option<String>| {
            lengths.iter().find_map(|&length| {
                Some((decode(rest.get(..length)?)?.parse::<char>().ok()?, length))
            })
        };
        match self {
            Self::None => None,
            // Half of a surrogate pair is valid JSON but not valid text.
            Self::Json => first_that_decodes(&[2, 6, 12], |it| {
                serde_json::from_str(&format!("\"{it}\"")).ok()
            })
            .or(Some((char::REPLACEMENT_CHARACTER, 6))),
            Self::Xml => {
                let length = 1 + rest.bytes().take("&#x10FFFF;".len()).position(|it| it == b';')?;
                first_that_decodes(&[length], |it| {
                    Some(quick_xml::escape::unescape(it).ok()?.into())
                })
            }
            Self::Form if rest.starts_with('+') => Some((' ', 1)),
            Self::Form | Self::Percent => first_that_decodes(&[3, 6, 9, 12], |it| {
                Some(percent_decode_str(it).decode_utf8().ok()?.into())
            }),
        }
    }
}

impl Decoded<'_> {
    /// Turns an edit of the decoded text into one of the written text. A stand-in has no character
    /// that JSON or XML would need to escape.
    pub(super) fn as_written(&self, (range, stand_in): Edit) -> Edit {
        let range = self.written_offset(range.start)..self.written_offset(range.end);
        let stand_in = match self.escapes {
            Escapes::Form => url::form_urlencoded::byte_serialize(stand_in.as_bytes()).collect(),
            Escapes::Percent if self.written[range.clone()].contains('%') => {
                utf8_percent_encode(&stand_in, ESCAPED_IN_URLS).collect()
            }
            _ => stand_in,
        };
        (range, stand_in)
    }

    fn written_offset(&self, offset: usize) -> usize {
        let before = &self.ends[..self.ends.partition_point(|&(end, _)| end <= offset)];
        let (decoded, written) = before.last().unwrap_or(&(0, 0));
        written + (offset - decoded)
    }
}
