use serde::Serialize;
use ts_rs::TS;

use super::{Event, Seek};
use crate::domain::basics::{Error, Result, Timestamp, ViewId};

/// A query as a search box shows it. Offsets count UTF-16 units, as JavaScript does.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct QueryReading {
    pub terms: Vec<QueryTerm>,
    /// The texts and values that a matching event holds.
    pub highlights: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct QueryTerm {
    pub start: usize,
    pub end: usize,
    /// As it was typed.
    pub text: String,
    /// `type`, `since`, `body` and so on. `None` for plain text.
    pub field: Option<String>,
    pub negated: bool,
    pub mistake: Option<Error>,
}

/// A remark on a valid query that probably does not mean what its author thinks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct QueryHint {
    pub message: String,
    /// The whole query as it was probably meant.
    pub query: Option<String>,
}

/// Text to put in place of a query's UTF-16 units from `start` to `end`.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Completion {
    pub start: usize,
    pub end: usize,
    pub text: String,
    pub hint: Option<String>,
    /// False for a key or a path, which still lacks its value.
    pub is_whole_term: bool,
}

/// What a search has found so far.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Finds {
    /// Newest first.
    pub events: Vec<Event>,
    /// Where to continue, if the search stopped before it filled the page or reached the end.
    pub go_on: Option<Seek>,
}

/// When the events that a filter picks happened, in equal steps, oldest first.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct Histogram {
    pub total: u64,
    pub start: Timestamp,
    pub step_ms: u64,
    /// Empty when nothing matches.
    pub bars: Vec<Bar>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Bar {
    pub events: u64,
    /// How many of those are held or dead letters.
    pub troubled: u64,
}

/// A query with a name.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct View {
    pub id: ViewId,
    pub name: String,
    pub query: String,
    /// Set in an overview, when the query names an endpoint that does not exist.
    pub problem: Option<Error>,
}

impl View {
    /// Returns the name trimmed.
    pub(crate) fn check_name(name: &str) -> Result<String> {
        const MAX_NAME: usize = 60;
        let name = name.trim();
        if (1..=MAX_NAME).contains(&name.chars().count()) && !name.contains(char::is_control) {
            return Ok(name.into());
        }
        let message = format!("A view needs a name of up to {MAX_NAME} characters, on one line.");
        Err(Error::invalid(message, "Choose one such as Refunds."))
    }
}
