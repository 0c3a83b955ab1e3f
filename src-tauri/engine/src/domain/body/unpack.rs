//! Makes a body readable: decompresses it, converts its charset, and splits it into its parts.

use std::{borrow::Cow, io::Read};

use encoding_rs::{Encoding, UTF_8};
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use mime::Mime;

use super::{Body, multipart, xml};
use crate::domain::basics::Headers;

/// A small compressed body can expand without bound, so Creel unpacks at most this much of one.
const MAX_UNPACKED_MB: usize = 16;
const MAX_GROWTH_IF_HELD: usize = 32;
const MAX_CODINGS: usize = 3;

/// A body as it is shown and searched. Most bodies need no change, and are only borrowed.
pub(crate) struct Unpacked<'a> {
    pub(crate) bytes: Cow<'a, [u8]>,
    pub(crate) content_type: Option<&'a str>,
    /// What was done to it, each as the end of a sentence: "decompressed from gzip".
    pub(crate) steps: Vec<String>,
    /// Only its start could be unpacked, because it is over the limit or damaged.
    pub(crate) is_partial: bool,
}

impl<'a> Unpacked<'a> {
    /// `content_encoding` is the header of that name. A step that fails is left out.
    pub(crate) fn new(
        bytes: &'a [u8],
        content_type: Option<&'a str>,
        content_encoding: Option<&str>,
    ) -> Self {
        Self::up_to(MAX_UNPACKED_MB << 20, bytes, content_type, content_encoding)
    }

    /// A held event is unpacked less far. Anyone can send those, and only their stored size is
    /// limited.
    pub(crate) fn for_index(
        bytes: &'a [u8],
        content_type: Option<&'a str>,
        content_encoding: Option<&str>,
        is_held: bool,
    ) -> Self {
        let limit =
            if is_held { bytes.len().saturating_mul(MAX_GROWTH_IF_HELD) } else { usize::MAX };
        Self::up_to(limit.min(MAX_UNPACKED_MB << 20), bytes, content_type, content_encoding)
    }

    pub(crate) fn of_request(bytes: &'a [u8], headers: &'a Headers) -> Self {
        Self::new(bytes, headers.get("content-type"), headers.get("content-encoding"))
    }

    fn up_to(
        limit: usize,
        bytes: &'a [u8],
        content_type: Option<&'a str>,
        content_encoding: Option<&str>,
    ) -> Self {
        let mut body =
            Self { bytes: bytes.into(), content_type, steps: Vec::new(), is_partial: false };
        for coding in content_encoding.unwrap_or("").rsplit(',').take(MAX_CODINGS) {
            let coding = coding.trim().to_ascii_lowercase();
            if let Some((plain, is_whole)) = decompress(&body.bytes, &coding, limit) {
                body.is_partial |= !is_whole;
                body.replace(plain, format!("decompressed from {coding}"));
            }
        }
        if body.bytes.len() > limit {
            return body;
        }
        let boundary = boundary_of(content_type);
        if let Some(json) = boundary.and_then(|it| multipart::as_json(&body.bytes, &it)) {
            body.content_type = Some("application/json");
            body.replace(json, "split into its parts, which are shown as JSON".into());
        } else if let Some((text, charset)) = in_utf8(&body.bytes, content_type) {
            body.replace(text.into(), format!("converted from {charset}"));
        }
        body
    }

    /// Also decodes a form that has JSON in a field. Search reads such a form as it is.
    pub(crate) fn for_display(mut self) -> Self {
        let body = self.body();
        let has_json = matches!(&body, Body::Form(_, with_json) if !with_json.is_empty());
        let Some(json) = body.form_as_json().filter(|_| has_json) else { return self };
        self.content_type = Some("application/json");
        self.replace(json.into(), "split into its fields, which are shown as JSON".into());
        self
    }

    fn replace(&mut self, bytes: Vec<u8>, step: String) {
        self.bytes = bytes.into();
        self.steps.push(step);
    }

    pub(crate) fn body(&self) -> Body<'_> {
        Body::new(&self.bytes, self.content_type)
    }

    /// Tells the user what was done. `None` if the body is shown as it is.
    pub(crate) fn note(&self) -> Option<String> {
        let partial = match self.is_partial {
            true => {
                format!(" This is only its start: it is damaged, or over {MAX_UNPACKED_MB} MB.")
            }
            false => String::new(),
        };
        (!self.steps.is_empty()).then(|| {
            format!(
                "For reading, the body was {}.{partial} The bytes that are stored and sent are \
                 unchanged.",
                self.steps.join(" and ")
            )
        })
    }
}

/// Returns up to `limit` bytes of a handler's reply as text, and whether that is only its start.
pub(crate) fn reply_text(bytes: &[u8], headers: &Headers, limit: usize) -> (String, bool) {
    let (content_type, encoding) = (headers.get("content-type"), headers.get("content-encoding"));
    let reply = Unpacked::up_to(limit, bytes, content_type, encoding);
    (String::from_utf8_lossy(&reply.bytes).into_owned(), reply.is_partial)
}

pub(crate) fn is_compressed(bytes: &[u8], content_encoding: Option<&str>) -> bool {
    decompress(bytes, &last_coding(content_encoding), 1).is_some()
}

/// Undoes the last compression. `None` if the body is over the limit or damaged.
pub(crate) fn decompressed(bytes: &[u8], content_encoding: Option<&str>) -> Option<Vec<u8>> {
    let (plain, is_whole) =
        decompress(bytes, &last_coding(content_encoding), MAX_UNPACKED_MB << 20)?;
    is_whole.then_some(plain)
}

fn last_coding(content_encoding: Option<&str>) -> String {
    let last = content_encoding.and_then(|list| list.rsplit(',').next()).unwrap_or("");
    last.trim().to_ascii_lowercase()
}

/// Returns as much as can be read, and whether that is all. `None` if nothing can.
fn decompress(bytes: &[u8], coding: &str, limit: usize) -> Option<(Vec<u8>, bool)> {
    let read = |decoder: &mut dyn Read| {
        let mut plain = Vec::new();
        let is_whole =
            decoder.take(limit as u64 + 1).read_to_end(&mut plain).is_ok_and(|n| n <= limit);
        plain.truncate(limit);
        // A relay may have decompressed the body and kept the header, and text can look like the
        // start of a compressed stream.
        let is_real = !plain.is_empty() && (is_whole || str::from_utf8(bytes).is_err());
        is_real.then_some((plain, is_whole))
    };
    match coding {
        "gzip" | "x-gzip" => read(&mut MultiGzDecoder::new(bytes)),
        // Some senders leave out the zlib wrapper that the standard asks for.
        "deflate" => read(&mut ZlibDecoder::new(bytes))
            .or_else(|| read(&mut DeflateDecoder::new(bytes)).filter(|(_, is_whole)| *is_whole)),
        "br" => read(&mut brotli_decompressor::Decompressor::new(bytes, 4096)),
        "zstd" => read(&mut ruzstd::decoding::StreamingDecoder::new(bytes).ok()?),
        _ => None,
    }
}

/// Returns the text and its charset's name, if that is declared and the bytes are not UTF-8 as
/// they are.
pub(super) fn in_utf8(bytes: &[u8], content_type: Option<&str>) -> Option<(String, &'static str)> {
    let label = parameter(content_type, "charset").map(String::into_bytes);
    let label =
        label.or_else(|| bytes.starts_with(b"<?xml").then(|| xml::declared_charset(bytes))?);
    let declared = label.and_then(|label| Encoding::for_label(&label));
    let charset = Encoding::for_bom(bytes).map(|(charset, _)| charset).or(declared)?;
    let is_readable = charset.is_ascii_compatible() && str::from_utf8(bytes).is_ok();
    (charset != UTF_8 && !is_readable)
        .then(|| (charset.decode(bytes).0.into_owned(), charset.name()))
}

/// What separates the parts of a multipart body.
pub(crate) fn boundary_of(content_type: Option<&str>) -> Option<String> {
    parameter(content_type, "boundary")
}

fn parameter(content_type: Option<&str>, name: &str) -> Option<String> {
    let with_parameters = content_type.filter(|text| text.contains(';'))?;
    Some(with_parameters.trim().parse::<Mime>().ok()?.get_param(name)?.as_str().into())
}

#[cfg(test)]
mod tests {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    #[test]
    fn plain_text_stays_as_it_is_under_any_encoding_header() {
        for coding in ["gzip", "deflate", "br", "zstd", "identity"] {
            for first in ' '..='~' {
                let text = format!("{first}\"order\": \"a relay has decompressed this body\"}}");
                let unpacked = Unpacked::new(text.as_bytes(), None, Some(coding));
                assert_eq!(unpacked.bytes, text.as_bytes(), "{coding} {first}");
            }
        }
    }

    #[test]
    fn a_held_body_is_unpacked_only_to_a_multiple_of_its_size() {
        let plain = "word ".repeat(100_000);
        let packed = compress_to_vec(plain.as_bytes(), CompressionLevel::Fastest);
        assert_eq!(Unpacked::new(&packed, None, Some("zstd")).bytes, plain.as_bytes());
        let held = Unpacked::for_index(&packed, None, Some("zstd"), true);
        assert_eq!((held.bytes.len(), held.is_partial), (packed.len() * MAX_GROWTH_IF_HELD, true));
    }
}
