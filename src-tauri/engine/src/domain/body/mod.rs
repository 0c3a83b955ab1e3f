//! Looks inside a body, for searching. Nothing here is ever stored or sent in its place.

mod index_text;
mod json;
mod summary;

use std::{borrow::Cow, ops::ControlFlow};

pub(crate) use index_text::words;
pub(crate) use summary::summary;

/// Only the words in the first this many bytes of a body's text are searchable.
const INDEXED_BYTES: usize = 16 << 20;

pub(crate) enum Body<'a> {
    Json(&'a str),
    /// A form, with the JSON in its field `payload`. That is how GitHub and Slack send an event.
    Form(&'a [u8], Option<Cow<'a, str>>),
    Text(Cow<'a, str>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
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

impl<'a> Body<'a> {
    /// A body counts as JSON if it parses, whatever its content type. If it is nested too deeply,
    /// it counts as text.
    pub(crate) fn new(bytes: &'a [u8], content_type: Option<&str>) -> Self {
        let is_form = content_type.is_some_and(|kind| {
            kind.trim_start().to_ascii_lowercase().starts_with("application/x-www-form-urlencoded")
        });
        match str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')) {
            Ok(text) if json::is_walkable(text) => Self::Json(text),
            _ if is_form => {
                let payload =
                    url::form_urlencoded::parse(bytes).find(|(name, _)| name == "payload");
                let payload = payload.map(|(_, text)| text).filter(|text| text.starts_with('{'));
                Self::Form(bytes, payload.filter(|text| json::is_walkable(text)))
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
            Self::Form(bytes, payload) => {
                let fields = url::form_urlencoded::parse(bytes).flat_map(<[_; 2]>::from);
                fields.for_each(|part| add(&part));
                payload.iter().flat_map(|json| json::leaves(json)).for_each(|leaf| add(&leaf.text));
            }
            Self::Text(plain) => add(plain),
        }
        text.truncate(text.floor_char_boundary(INDEXED_BYTES));
        text
    }

    /// Visits each leaf with its path. Plain text has no leaves.
    pub(crate) fn walk<'b>(
        &'b self,
        mut visit: impl FnMut(&[Step<'b>], Leaf<'b>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match self {
            Self::Json(json) => json::walk(json, visit),
            Self::Form(bytes, payload) => {
                url::form_urlencoded::parse(bytes).try_for_each(|(name, text)| {
                    let is_string = text.parse::<serde_json::Number>().is_err();
                    visit(&[Step::Key(name)], Leaf { text, is_string })
                })?;
                payload.as_ref().map_or(ControlFlow::Continue(()), |json| json::walk(json, visit))
            }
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

    /// The first string under this key of the outermost object, or in this field of a form.
    pub(crate) fn top_level(&self, name: &str) -> Option<String> {
        if let Self::Form(bytes, Some(_)) = self {
            return Body::Form(bytes, None).top_level(name);
        }
        let mut found = None;
        let _ = self.walk(|path, leaf| match path {
            [Step::Key(key)] if key == name && leaf.is_string => {
                found = Some(leaf.text.into_owned());
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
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
