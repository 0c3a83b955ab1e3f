//! Replaces personal data with stand-ins, and touches no other byte. See `docs/scenarios.md`.
//!
//! `walk` takes a request apart into its values, and `finder` decides what to replace in each: by
//! the name of its field (`fields`), by its shape (`patterns`), or because it was found elsewhere
//! (`known`). So all requests are read once before any is changed. `masks` uses the same parts to hide
//! only credentials.

mod escapes;
mod fields;
mod finder;
mod known;
mod masks;
mod patterns;
mod stand_ins;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;

use std::ops::Range;

use bytes::Bytes;
use fields::Field;
use finder::Finder;
pub(crate) use masks::{Masks, names_a_secret};
use walk::Walk;

use super::{
    basics::{Headers, Result, credential_in, names_a_credential, to_bytes, to_text},
    body::{decompressed, is_compressed},
    model::PersonalField,
    records::{Message, Request},
};

/// The first reading of the requests.
#[derive(Default)]
pub(crate) struct Survey(Finder);

pub(crate) struct Redactor(Finder);

/// What redaction did to a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyChange {
    None,
    Replaced,
    /// It had something to replace, so it is no longer compressed.
    Decompressed,
    /// It is binary, so it was neither searched nor changed.
    Unread,
}

/// A range of a text, and what to put there. In a list they are in order, and do not overlap.
type Edit = (Range<usize>, String);

impl Survey {
    /// Call this before a request's credentials are taken out, because a body may repeat them.
    pub(crate) fn add_credentials(&mut self, Message { headers, request, .. }: &Message) {
        let in_headers = headers.iter().filter(|(name, _)| names_a_credential(name));
        let pairs = request.query.iter().flat_map(|query| query.split('&'));
        let in_query = pairs.filter(|pair| credential_in(pair).is_some());
        in_headers.for_each(|(name, value)| self.0.add_credential(name, value));
        for (name, value) in in_query.flat_map(|pair| url::form_urlencoded::parse(pair.as_bytes()))
        {
            self.0.add_credential(&name, &value);
        }
    }

    pub(crate) fn add(&mut self, message: &Message) {
        redact(message, &mut self.0);
    }

    pub(crate) fn finish(self) -> Result<Redactor> {
        self.0.with_what_it_found().map(Redactor)
    }
}

impl Redactor {
    pub(crate) fn redact(&mut self, message: &Message) -> (Message, BodyChange) {
        redact(message, &mut self.0)
    }

    /// What has been replaced, by kind and field.
    pub(crate) fn report(self) -> Vec<PersonalField> {
        self.0.report()
    }
}

fn redact(message: &Message, finder: &mut Finder) -> (Message, BodyChange) {
    let mut walk = Walk::new(finder);
    let (body, change) = redact_body(message, &mut walk);
    let mut value = |field: &str, text: &str| apply(text, &walk.value(&Field::named(field), text));
    let headers = message.headers.iter();
    let mut headers = Headers(
        headers.map(|(name, text)| (name.into(), value(&format!("header.{name}"), text))).collect(),
    );
    if change == BodyChange::Decompressed {
        headers.remove("content-encoding");
    }
    let Request { path, query, public_url, .. } = &message.request;
    let redacted = Message {
        id: message.id.as_deref().map(|text| value("id", text)),
        event_type: message.event_type.as_deref().map(|text| value("type", text)),
        request: Request {
            path: path.as_deref().map(|text| value("path", text)),
            public_url: public_url.as_deref().map(|text| value("public_url", text)),
            query: query.as_deref().map(|it| apply(it, &walk.query(&Field::named("query"), it))),
            ..message.request.clone()
        },
        content_type: message.content_type.clone(),
        scheme: message.scheme,
        headers,
        body,
        ..Message::default()
    };
    (redacted, change)
}

fn redact_body(message: &Message, walk: &mut Walk) -> (Bytes, BodyChange) {
    let (body, encoding) = (&message.body, message.headers.get("content-encoding"));
    let (plain, change) = match is_compressed(body, encoding) {
        true => (decompressed(body, encoding).map(Bytes::from), BodyChange::Decompressed),
        false => (Some(body.clone()), BodyChange::Replaced),
    };
    // A binary format may state the length of each text, which a stand-in would make wrong.
    let Some(plain) = plain.filter(|plain| !is_binary(plain)) else {
        return (body.clone(), BodyChange::Unread);
    };
    // This also keeps each byte of a text that is not UTF-8.
    let text = to_text(&plain);
    let content_type = message.headers.get("content-type").or(message.content_type.as_deref());
    match &walk.body(&text, content_type)[..] {
        [] => (body.clone(), BodyChange::None),
        edits => (to_bytes(&apply(&text, edits)).into_owned().into(), change),
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    const ESCAPE: u8 = 0x1B;
    bytes.iter().any(|&byte| byte < b' ' && !byte.is_ascii_whitespace() && byte != ESCAPE)
}

fn apply(text: &str, edits: &[Edit]) -> String {
    let (mut edited, mut end) = (String::with_capacity(text.len()), 0);
    for (range, stand_in) in edits {
        edited.extend([&text[end..range.start], stand_in]);
        end = range.end;
    }
    edited + &text[end..]
}

/// Where `part`, which is a slice of `text`, lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
