//! A `WHERE` clause whose terms are known only at run time. Values are always bound.

use rusqlite::{Params, ToSql, params_from_iter};

#[derive(Default)]
pub(crate) struct Condition<'a> {
    terms: Vec<String>,
    values: Vec<Box<dyn ToSql + 'a>>,
}

impl<'a> Condition<'a> {
    pub(crate) fn and(&mut self, term: impl Into<String>) {
        self.terms.push(term.into());
    }

    /// Adds a term with one `?`, unless there is no value for it.
    pub(crate) fn and_given(&mut self, term: &str, value: Option<impl ToSql + 'a>) {
        if let Some(value) = value {
            self.and(term);
            self.bind(value);
        }
    }

    /// Adds a term that holds the SQL of `inner`, and no other `?`.
    pub(crate) fn and_nested(&mut self, term: String, inner: Self) {
        self.and(term);
        self.values.extend(inner.values);
    }

    /// Gives the next `?` its value.
    pub(crate) fn bind(&mut self, value: impl ToSql + 'a) {
        self.values.push(Box::new(value));
    }

    pub(crate) fn sql(&self) -> String {
        if self.terms.is_empty() { "TRUE".into() } else { self.terms.join(" AND ") }
    }

    pub(crate) fn params(&self) -> impl Params {
        params_from_iter(&self.values)
    }
}

/// A pattern for `GLOB` in which only `*` is special.
pub(crate) fn glob(pattern: &str) -> String {
    pattern.replace('[', "[[]").replace('?', "[?]")
}
