//! Goes through a text and the texts inside it, such as JSON in a form or a URL in that JSON, and
//! collects the edits that the finder asks for.

use super::{
    Edit,
    escapes::Escapes,
    fields::{Field, Role},
    finder::Finder,
    range_in,
    syntax::{self, Value},
};
use crate::domain::body::{Body, boundary_of, is_json};

/// A text that is inside more texts than this is searched, but not taken apart.
const MAX_NESTING: usize = 8;

pub(super) struct Walk<'a> {
    finder: &'a mut Finder,
    nesting: usize,
}

impl<'a> Walk<'a> {
    pub(super) fn new(finder: &'a mut Finder) -> Self {
        Self { finder, nesting: 0 }
    }

    pub(super) fn body(&mut self, text: &str, content_type: Option<&str>) -> Vec<Edit> {
        let (top, content) = (Field::named(""), text.trim_start_matches('\u{feff}'));
        let values = match (Body::new(text.as_bytes(), content_type), boundary_of(content_type)) {
            _ if is_json(content) => syntax::json(&top, content),
            (_, Some(boundary)) => syntax::multipart(&top, content, &boundary),
            (Body::Xml(_), _) => syntax::xml(&top, content),
            (Body::Form(..), _) => syntax::form(&top, content, Role::Text),
            // Each line may be JSON of its own.
            _ => content
                .lines()
                .map(|written| Value { field: top.clone(), written, escapes: Escapes::None })
                .collect(),
        };
        self.values(text, values)
    }

    pub(super) fn query(&mut self, field: &Field, query: &str) -> Vec<Edit> {
        self.values(query, syntax::form(field, query, Role::InQuery))
    }

    /// `text` has no escapes left.
    pub(super) fn value(&mut self, field: &Field, text: &str) -> Vec<Edit> {
        if matches!(field.role, Role::Key | Role::Fragment) || self.nesting > MAX_NESTING {
            return self.finder.search(field, text);
        }
        if text.trim_start().starts_with(['{', '[']) && is_json(text) {
            return self.values(text, syntax::json(field, text));
        }
        match self.finder.by_field(field, text) {
            Some(edit) => vec![edit],
            None if text.contains(['?', '#', '%']) => self.values(text, syntax::prose(field, text)),
            None => self.finder.search(field, text),
        }
    }

    /// `values` are slices of `text`, in their order.
    fn values(&mut self, text: &str, values: Vec<Value>) -> Vec<Edit> {
        let mut edits = Vec::new();
        self.nesting += 1;
        for Value { field, written, escapes } in values {
            let (decoded, start) = (escapes.decode(written), range_in(text, written).start);
            for edit in self.value(&field, &decoded.text) {
                let (range, stand_in) = decoded.as_written(edit);
                edits.push((start + range.start..start + range.end, stand_in));
            }
        }
        self.nesting -= 1;
        edits
    }
}
