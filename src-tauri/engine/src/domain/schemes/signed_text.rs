//! Builds the text that a signature covers.

use std::{borrow::Cow, collections::BTreeSet};

use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use url::{Position, Url, form_urlencoded};

use super::{Part, Scheme, SignedText, SignedUrl};
use crate::domain::{
    basics::Headers,
    body::{self, Body},
};

/// What a signature may cover besides a request's headers.
#[derive(Clone, Copy)]
pub(crate) struct Covered<'a> {
    pub(crate) method: &'a str,
    /// `None` if the event's source does not say where it was sent.
    pub(crate) url: Option<&'a str>,
    pub(crate) body: &'a [u8],
}

impl<'a> Covered<'a> {
    /// A POST to an unknown URL.
    pub(crate) fn body(body: &'a [u8]) -> Self {
        Self { method: "POST", url: None, body }
    }
}

impl Scheme {
    /// `None` if a signature does not cover the URL.
    pub(crate) fn default_signed_url(self) -> Option<SignedUrl> {
        self.rules().signed.iter().find_map(|part| match part {
            Part::Url(default) => Some(*default),
            _ => None,
        })
    }

    /// Returns `None` if the request lacks a part, or its body does not have the hash in its URL.
    pub(crate) fn signed_text<'a>(
        self,
        headers: &Headers,
        timestamp: Option<&str>,
        covered: Covered<'a>,
    ) -> Option<SignedText<'a>> {
        let parts = self.rules().signed.iter();
        parts.map(|&part| self.text_of(part, headers, timestamp, covered)).collect()
    }

    /// Returns the text that the request's signature covers in front of the body. `None` unless the
    /// signed text ends with the body.
    pub(crate) fn prefix(self, headers: &Headers, covered: Covered) -> Option<String> {
        let [before @ .., Part::Body | Part::ReprintedBody] = self.rules().signed else {
            return None;
        };
        let timestamp = self.timestamp(headers);
        let texts = before.iter().map(|&part| self.text_of(part, headers, timestamp, covered));
        Some(String::from_utf8_lossy(&texts.collect::<Option<Vec<_>>>()?.concat()).into_owned())
    }

    /// Puts the hash of `body` in the URL's query, if that is how this scheme covers such a body.
    pub(crate) fn set_body_hash(self, url: &mut Url, headers: &Headers, body: &[u8]) {
        let Some(name) = self.rules().signed.iter().find_map(|part| match part {
            Part::FormOrHashInUrl(name) => Some(name),
            _ => None,
        }) else {
            return;
        };
        let (start, hash) = (format!("{name}="), format!("{name}={}", sha256_hex(body)));
        let mut pairs: Vec<_> = url.query().into_iter().flat_map(|it| it.split('&')).collect();
        match pairs.iter_mut().find(|pair| pair.starts_with(&start)) {
            Some(pair) => *pair = &hash,
            None if body.is_empty() || body::is_form(headers.get("content-type")) => return,
            None => pairs.push(&hash),
        }
        let query = pairs.join("&");
        url.set_query(Some(&query));
    }

    fn text_of<'a>(
        self,
        part: Part,
        headers: &Headers,
        timestamp: Option<&str>,
        Covered { method, url, body }: Covered<'a>,
    ) -> Option<Cow<'a, [u8]>> {
        let owned = |text: &str| Cow::Owned(text.into());
        Some(match part {
            Part::Text(text) => text.as_bytes().into(),
            Part::Id => match self.id(headers) {
                Some(id) => owned(id),
                None => owned(&self.id_in_body(&Body::new(body, None))?),
            },
            Part::Timestamp => owned(timestamp?),
            Part::Method => method.as_bytes().into(),
            Part::Url(_) => url?.as_bytes().into(),
            Part::Body | Part::ReprintedBody => body.into(),
            Part::FormOrHashInUrl(name) => {
                let query = url?.split_once('?').map_or("", |(_, query)| query);
                match form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name) {
                    Some((_, hash)) if hash == sha256_hex(body) => Cow::default(),
                    Some(_) => return None,
                    None => {
                        let fields: BTreeSet<_> = form_urlencoded::parse(body).collect();
                        owned(&fields.into_iter().flat_map(<[_; 2]>::from).collect::<String>())
                    }
                }
            }
        })
    }
}

fn sha256_hex(body: &[u8]) -> String {
    hex::encode(Sha256::digest(body))
}

/// Vendors sign a URL with or without its port, its escapes, and the slash of an empty path.
pub(crate) fn url_spellings(text: &str) -> BTreeSet<String> {
    let mut all =
        BTreeSet::from([text.into(), percent_decode_str(text).decode_utf8_lossy().into()]);
    let Ok(url) = Url::parse(text) else { return all };
    let start = &url[..Position::AfterHost];
    // The parser would change the escapes of the path and the query.
    let rest = text.match_indices('/').nth(2).map_or("", |(at, _)| &text[at..]);
    all.insert(format!("{start}{rest}"));
    all.extend(url.port_or_known_default().map(|port| format!("{start}:{port}{rest}")));
    all.extend((rest == "/").then(|| text.trim_end_matches('/').into()));
    all
}
