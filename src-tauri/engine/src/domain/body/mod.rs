//! Looks inside a body, for searching and showing. Nothing here is ever stored or sent in its place.

mod index_text;
mod json;
mod multipart;
mod phrase;
mod summary;
mod unpack;
mod xml;

use std::{borrow::Cow, ops::ControlFlow};

pub(crate) use index_text::words;
pub(crate) use json::{Token, is_json, leaf, tokens, walk_as_written, with_top_level_value};
pub(crate) use phrase::{Phrase, split_words};
use serde_json::Value;
pub(crate) use summary::summary;
pub(crate) use unpack::{Unpacked, boundary_of, decompressed, is_compressed, reply_text};

/// GitHub and Slack send an event as JSON in this field of a form, so its paths also start at the top.
const PAYLOAD_FIELD: &str = "payload";
/// Only the words in the first this many bytes of a body's text are searchable.
const INDEXED_BYTES: usize = 16 << 20;

pub(crate) enum Body<'a> {
    Json(&'a str),
    /// A form, with those of its fields that hold JSON.
    Form(&'a [u8], Vec<(Cow<'a, str>, Cow<'a, str>)>),
    Xml(&'a str),
    Text(Cow<'a, str>),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

/// A value that is not an object or an array.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Leaf<'a> {
    /// A string's content, or anything else as it was written.
    pub(crate) text: Cow<'a, str>,
    pub(crate) is_string: bool,
}

impl<'a> Leaf<'a> {
    /// A value of a form or of XML, where only its text tells a number from a string.
    fn untyped(text: Cow<'a, str>) -> Self {
        Self { is_string: text.parse::<serde_json::Number>().is_err(), text }
    }
}

/// Whether the value of a field is a JSON object or array.
fn holds_json(text: &str) -> bool {
    text.starts_with(['{', '[']) && json::is_walkable(text)
}

pub(crate) fn is_form(content_type: Option<&str>) -> bool {
    content_type.is_some_and(|kind| {
        kind.trim_start().to_ascii_lowercase().starts_with("application/x-www-form-urlencoded")
    })
}

impl<'a> Body<'a> {
    /// A body counts as JSON if it parses, whatever its content type. If it is nested too deeply,
    /// it counts as text.
    pub(crate) fn new(bytes: &'a [u8], content_type: Option<&str>) -> Self {
        match str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')) {
            Ok(text) if json::is_walkable(text) => Self::Json(text),
            Ok(text) if xml::is_xml(text, content_type) => Self::Xml(text),
            _ if is_form(content_type) => {
                let fields = url::form_urlencoded::parse(bytes);
                Self::Form(bytes, fields.filter(|(_, text)| holds_json(text)).collect())
            }
            _ => Self::Text(String::from_utf8_lossy(bytes)),
        }
    }

    /// Its names and values in their order, with escapes decoded.
    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        let mut add = |part: &str| text.extend([part, " "]);
        match self {
            Self::Json(json) => json::leaves(json).for_each(|leaf| add(&leaf.text)),
            Self::Form(bytes, with_json) => {
                let fields = url::form_urlencoded::parse(bytes).flat_map(<[_; 2]>::from);
                fields.for_each(|part| add(&part));
                let leaves = with_json.iter().flat_map(|(_, json)| json::leaves(json));
                leaves.for_each(|leaf| add(&leaf.text));
            }
            Self::Xml(xml) => {
                add(xml);
                self.each(|_, leaf| {
                    if let Cow::Owned(unescaped) = leaf.text {
                        add(&unescaped);
                    }
                });
            }
            Self::Text(plain) => add(plain),
        }
        text.truncate(text.floor_char_boundary(INDEXED_BYTES));
        text
    }

    /// The fields of JSON or of a form, as JSON. A form's `payload` stands for the whole form.
    pub(crate) fn fields_as_json(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Json(json) => Some((*json).into()),
            Self::Form(_, with_json) => match with_json.iter().find(|it| it.0 == PAYLOAD_FIELD) {
                Some((_, json)) => Some(json[..].into()),
                None => self.form_as_json().map(Into::into),
            },
            Self::Xml(_) | Self::Text(_) => None,
        }
    }

    /// A form as an object, in which a field that holds JSON is that JSON. `None` for any other body.
    pub(crate) fn form_as_json(&self) -> Option<String> {
        let Self::Form(bytes, _) = self else { return None };
        let members =
            url::form_urlencoded::parse(bytes).map(|(name, text)| match holds_json(&text) {
                true => format!("{}:{text}", Value::from(name)),
                false => format!("{}:{}", Value::from(name), Value::from(text)),
            });
        Some(format!("{{{}}}", members.collect::<Vec<_>>().join(",")))
    }

    /// Visits each leaf with its path. Plain text has no leaves.
    pub(crate) fn walk<'b>(
        &'b self,
        mut visit: impl FnMut(&[Step<'b>], Leaf<'b>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self {
            Self::Json(json) => json::walk(json, Vec::new(), visit),
            Self::Form(bytes, with_json) => {
                url::form_urlencoded::parse(bytes)
                    .try_for_each(|(name, text)| visit(&[Step::Key(name)], Leaf::untyped(text)))?;
                with_json.iter().try_for_each(|(name, json)| {
                    if name == PAYLOAD_FIELD {
                        json::walk(json, Vec::new(), &mut visit)?;
                    }
                    json::walk(json, vec![Step::Key(name.clone())], &mut visit)
                })
            }
            Self::Xml(xml) => xml::walk(xml, visit),
            Self::Text(_) => ControlFlow::Continue(()),
        }
    }

    pub(crate) fn any(&self, test: impl Fn(&[Step], &Leaf) -> bool) -> bool {
        let visit = |path: &[Step], leaf| match test(path, &leaf) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        self.walk(visit).is_break()
    }

    /// The first string under this key of the outermost object or element, or in this field of a
    /// form.
    pub(crate) fn top_level(&self, name: &str) -> Option<String> {
        let depth = match self {
            Self::Form(bytes, with_json) if !with_json.is_empty() => {
                return Body::Form(bytes, Vec::new()).top_level(name);
            }
            Self::Xml(_) => 2,
            _ => 1,
        };
        self.first(|path, leaf| {
            leaf.is_string
                && path.len() == depth
                && matches!(path.last(), Some(Step::Key(key)) if key == name)
        })
    }

    /// The first string or number at a path such as `event.type`, which leaves out the indexes of
    /// arrays.
    pub(crate) fn at(&self, wanted: &str) -> Option<String> {
        self.first(|path, leaf| {
            let keys = path.iter().filter_map(|step| match step {
                Step::Key(key) => Some(&**key),
                Step::Index(_) => None,
            });
            let is_value = leaf.is_string || leaf.text.starts_with(|c: char| c.is_ascii_digit());
            is_value && keys.eq(wanted.split('.'))
        })
    }

    /// The type that the body's own shape gives: that of the JSON in a form, or the name of the
    /// outermost element of XML.
    pub(crate) fn own_type(&self) -> Option<String> {
        match self {
            Self::Form(_, with_json) => {
                with_json.iter().find_map(|(_, json)| Body::Json(json).top_level("type"))
            }
            Self::Xml(xml) => xml::root_name(xml),
            Self::Json(_) | Self::Text(_) => None,
        }
    }

    fn first(&self, is_wanted: impl Fn(&[Step], &Leaf) -> bool) -> Option<String> {
        let mut found = None;
        let _ = self.walk(|path, leaf| match is_wanted(path, &leaf) {
            true => {
                found = Some(leaf.text.into_owned());
                ControlFlow::Break(())
            }
            false => ControlFlow::Continue(()),
        });
        found.filter(|text| !text.is_empty())
    }

    pub(crate) fn each<'b>(&'b self, mut visit: impl FnMut(&[Step<'b>], Leaf<'b>)) {
        let _ = self.walk(|path, leaf| {
            visit(path, leaf);
            ControlFlow::Continue(())
        });
    }
}
