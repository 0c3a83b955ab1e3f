//! The query language of `docs/search.md`. This is its only parser, and `store::search` is its only
//! matcher.

mod arrival;
mod endpoints;
pub(crate) mod fields;
pub(crate) mod inside;
mod number;
#[cfg(test)]
mod tests;
pub(crate) mod tokens;
pub(crate) mod type_pattern;

pub(crate) use arrival::{may_take_from, term_that_fails_on_arrival};
pub use endpoints::replace_endpoint_in_query;
pub(crate) use endpoints::unknown_endpoint;
pub(crate) use inside::BodyTest;

use tokens::Word;

use crate::domain::{
    basics::{Error, EventKey, Result, Timestamp, excerpt},
    model::{ForwardState, Origin, QueryReading, QueryTerm, Signature, Stream},
};

pub(crate) const MAX_QUERY_BYTES: usize = 4000;
const MAX_TERMS: usize = 50;
/// SQLite refuses an expression that is 1,000 deep.
const MAX_ALTERNATIVES: usize = 200;

/// All its terms must hold. With none, it matches every event.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Query(pub(crate) Vec<Term>);

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Term {
    pub(crate) negated: bool,
    /// One of them must hold.
    pub(crate) tests: Vec<Test>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Test {
    Text(String),
    Type(Pattern),
    Id(Pattern),
    Endpoint(Pattern),
    Signature(Signature),
    Forward(ForwardState),
    /// The lowest and the highest. `None` is no answer.
    Status(Option<(u16, u16)>),
    /// The same, for any attempt.
    Ever(Option<(u16, u16)>),
    /// Text in a handler's latest reply, in any case.
    Reply(String),
    AnswerChanged,
    Since(Timestamp),
    Until(Timestamp),
    ReceivedSince(Timestamp),
    Starred,
    History,
    Origin(Origin),
    Body(BodyTest),
    Path(Pattern),
    /// In capitals.
    Method(String),
    Stream(Stream),
    Scheme(String),
    /// The name is in lower case. With no value, the header only has to be there.
    Header {
        name: String,
        value: Option<Pattern>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pattern {
    pub(crate) text: String,
    /// Whether its `*` stands for any text.
    pub(crate) is_wild: bool,
}

impl Query {
    /// Times such as `2h` count back from `now`.
    pub(crate) fn parse(text: &str, now: Timestamp) -> Result<Self> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(too_long());
        }
        let terms = terms(text, now).map(|(word, term)| {
            term.map_err(|error| Error {
                message: format!("In \"{}\": {}", excerpt(&text[word.range]), error.message),
                ..error
            })
        });
        terms.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn check(text: &str) -> Result<()> {
        Self::parse(text, any_moment()).map(drop)
    }

    /// Whether the query explicitly asks for edited or composed events.
    pub(crate) fn names_made_events(&self) -> bool {
        self.0.iter().filter(|term| !term.negated).flat_map(|term| &term.tests).any(|test| {
            match test {
                Test::Origin(origin) => matches!(origin, Origin::Edited | Origin::Composed),
                Test::Id(id) => id.text.parse::<EventKey>().is_ok(),
                _ => false,
            }
        })
    }
}

/// Never fails: each term carries its own mistake.
pub fn read_query(text: &str) -> QueryReading {
    let mut reading = QueryReading { terms: Vec::new(), highlights: Vec::new() };
    for (word, term) in terms(text, any_moment()) {
        let wanted = term.iter().filter(|term| !term.negated).flat_map(|term| &term.tests);
        reading.highlights.extend(wanted.filter_map(|test| match test {
            Test::Text(text) => Some(text.trim_end_matches('*').to_owned()),
            Test::Body(test) => test.exact_value().map(Into::into),
            _ => None,
        }));
        let (negated, letters) = word.sign();
        reading.terms.push(QueryTerm {
            start: utf16_offset(text, word.range.start),
            end: utf16_offset(text, word.range.end),
            field: fields::name(letters),
            text: text[word.range.clone()].into(),
            negated,
            mistake: term.err(),
        });
    }
    reading.highlights.retain(|text| !text.is_empty());
    reading
}

/// Stops after the first term that exceeds a limit.
fn terms(text: &str, now: Timestamp) -> impl Iterator<Item = (Word, Result<Term>)> {
    let start = &text[..text.ceil_char_boundary(MAX_QUERY_BYTES + 1)];
    let mut words = tokens::split(start);
    words.truncate(MAX_TERMS + 1);
    let count = words.len();
    let mut alternatives = 0;
    words.into_iter().zip(1..).map(move |(word, number)| {
        let (negated, letters) = word.sign();
        let mut tests = match word.is_open {
            true => Err(Error::invalid("A quote is not closed.", "Add the closing quote.")),
            false => fields::read(letters, now),
        };
        alternatives += tests.as_ref().map_or(1, Vec::len);
        if number > MAX_TERMS
            || alternatives > MAX_ALTERNATIVES
            || (number == count && text.len() > MAX_QUERY_BYTES)
        {
            tests = Err(too_long());
        }
        (word, tests.map(|tests| Term { negated, tests }))
    })
}

fn too_long() -> Error {
    let message = format!(
        "A query can have {MAX_TERMS} terms, {MAX_ALTERNATIVES} values and {MAX_QUERY_BYTES} bytes."
    );
    Error::invalid(message, "Shorten it.")
}

/// A time to parse with when only the syntax of the terms matters.
fn any_moment() -> Timestamp {
    chrono::DateTime::UNIX_EPOCH.into()
}

pub(crate) fn utf16_offset(text: &str, byte: usize) -> usize {
    text[..byte].encode_utf16().count()
}
