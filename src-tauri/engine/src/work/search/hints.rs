//! Hints for a query that is valid, but probably does not mean what its author thinks.

use std::{ops::Range, time::Duration};

use super::complete;
use crate::{
    domain::{
        QueryHint, Result, Seek, excerpt,
        query::{
            BodyTest, Query, Term, Test,
            fields::{self, Head},
            inside,
            tokens::{self, Letter, Word},
        },
    },
    store::{Connection, search::Search},
    support::Clock,
};

/// How long to look for an event that has a path. The search may have to read every body.
const PATH_SEARCH_TIME: Duration = Duration::from_millis(200);
/// How alike two paths must be, from 0 to 1, for one to be taken as a misspelling of the other.
const MIN_SIMILARITY: f64 = 0.75;

/// Returns no hints for a query with a mistake, which has its own message.
pub(crate) fn hints(db: &Connection, text: &str, clock: &dyn Clock) -> Result<Vec<QueryHint>> {
    let Ok(query) = Query::parse(text, clock.now()) else { return Ok(Vec::new()) };
    let hinter = Hinter { db, clock, text, words: tokens::split(text) };
    let (mut hints, mut index) = (Vec::new(), 0);
    while let Some(term) = query.0.get(index) {
        let (hint, word_count) = match hinter.comparison_at(index) {
            Some(comparison) => (Some(hinter.for_comparison(&comparison)?), comparison.word_count),
            None => match hinter.for_operator_word(index) {
                Some(hint) => (Some(hint), 1),
                None => (hinter.for_missing_path(index, term)?, 1),
            },
        };
        if hint
            .as_ref()
            .is_some_and(|new| hints.iter().all(|old: &QueryHint| old.message != new.message))
        {
            hints.extend(hint);
        }
        index += word_count;
    }
    Ok(hints)
}

struct Hinter<'a> {
    db: &'a Connection,
    clock: &'a dyn Clock,
    text: &'a str,
    /// One for each term.
    words: Vec<Word>,
}

/// Plain text that looks like `total>100`, with or without spaces around the sign.
struct Comparison<'a> {
    /// In the query, without the `-` that negates it.
    range: Range<usize>,
    word_count: usize,
    name: &'a str,
    sign: &'a str,
    value: &'a str,
}

impl<'a> Hinter<'a> {
    fn comparison_at(&self, index: usize) -> Option<Comparison<'a>> {
        let start = self.unsigned_range(index)?.start;
        let is_name = |c: char| c.is_alphanumeric() || "_-.[]".contains(c);
        let mut candidates =
            self.words[index..].iter().take(3).take_while(|word| is_text(word)).zip(1..);
        candidates.find_map(|(last, word_count)| {
            let typed = &self.text[start..last.range.end];
            let (name, rest) = typed.split_at(typed.find(|c| !is_name(c))?);
            let rest = rest.trim_start();
            let (sign, value) = rest.split_at(rest.find(|c| !"<>=!".contains(c))?);
            let is_comparison = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && inside::is_operator(sign);
            let (range, value) = (start..last.range.end, value.trim_start());
            is_comparison.then_some(Comparison { range, word_count, name, sign, value })
        })
    }

    fn for_comparison(&self, comparison: &Comparison) -> Result<QueryHint> {
        let Comparison { range, name, sign, value, .. } = comparison;
        let as_field = format!("{name}:{value}");
        let (purpose, meant) = if sign.starts_with('=') && is_field_term(&as_field) {
            ("To filter by that field", as_field)
        } else {
            let path = format!(".{name}");
            let path = self.closest_path(&path)?.unwrap_or(path);
            ("To compare a value in the body", format!("body{path}{sign}{value}"))
        };
        let message = format!(
            "\"{}\" is searched for as plain text. {purpose}, write {}.",
            excerpt(&self.text[range.clone()]),
            excerpt(&meant)
        );
        Ok(QueryHint { message, query: self.replacing(range.clone(), &meant) })
    }

    /// For `OR`, `AND` and `NOT`, which other query languages have.
    fn for_operator_word(&self, index: usize) -> Option<QueryHint> {
        let (word, next) = (&self.words[index], self.words.get(index + 1)?);
        let previous = index.checked_sub(1).map(|before| &self.words[before]);
        let typed = &self.text[word.range.clone()];
        // Between plain words, "or" and "and" in lower case are likely to be part of a phrase.
        let is_beside_field = !is_text(next) || previous.is_some_and(|word| !is_text(word));
        let operator = if is_beside_field { typed.to_ascii_uppercase() } else { typed.to_owned() };
        let up_to_next = word.range.start..next.range.start;
        let (advice, query) = match (operator.as_str(), previous) {
            ("OR" | "||" | "|", Some(previous)) => (
                "A comma gives alternatives within one field, as in type:a,b. For other \
                 alternatives, make a separate search for each.",
                self.joined_by_comma(previous, next),
            ),
            ("AND" | "&&", Some(_)) => (
                "Leave it out, because every term must match anyway.",
                self.replacing(up_to_next, ""),
            ),
            ("NOT", _) => (
                "To leave out what a term matches, put - directly before the term.",
                self.replacing(up_to_next, "-"),
            ),
            _ => return None,
        };
        let message = format!("\"{typed}\" is searched for as plain text. {advice}");
        Some(QueryHint { message, query })
    }

    /// Turns `type:a OR type:b` and `type:a OR b` into `type:a,b`.
    fn joined_by_comma(&self, first: &Word, second: &Word) -> Option<String> {
        let ((false, first_letters), (false, second_letters)) = (first.sign(), second.sign())
        else {
            return None;
        };
        let name = fields::name(first_letters)?;
        fields::find(&name).filter(|field| field.is_list)?;
        let value_start = match fields::name(second_letters) {
            None => second.range.start,
            Some(other) if other == name => second.range.start + name.len() + ":".len(),
            Some(_) => return None,
        };
        self.replacing(first.range.end..value_start, ",")
    }

    fn for_missing_path(&self, index: usize, term: &Term) -> Result<Option<QueryHint>> {
        let [Test::Body(BodyTest::At { path, .. })] = &term.tests[..] else { return Ok(None) };
        let has_events = !Search::default().keys(self.db, Seek::Newest, 1)?.is_empty();
        let began = self.clock.now();
        let has_time = || self.clock.now().since(began) < PATH_SEARCH_TIME;
        let (found, unsearched) = having(path).keys_while(self.db, Seek::Newest, 1, has_time)?;
        let Some(range) = self.unsigned_range(index).filter(|_| has_events && found.is_empty())
        else {
            return Ok(None);
        };

        let typed = complete::spell_path(path.iter().map(String::as_str));
        let scope = if unsearched.is_some() { "None of the newest events" } else { "No event" };
        let mut message = format!("{scope} has a value at body{}.", excerpt(&typed));
        let mut query = None;
        if let Some(closest) = self.closest_path(&typed)? {
            message += &format!(" Did you mean body{}?", excerpt(&closest));
            let comparison = complete::retype(inside::after_path(self.words[index].sign().1));
            query = self.replacing(range, &format!("body{closest}{comparison}"));
        }
        Ok(Some(QueryHint { message, query }))
    }

    /// The path in recent bodies that is most like `typed`. Both begin with a dot.
    fn closest_path(&self, typed: &str) -> Result<Option<String>> {
        let last_key = |path: &str| path.rsplit('.').next().unwrap_or_default().to_owned();
        let lower_typed = typed.to_lowercase();
        let mut best = None;
        for path in complete::sampled_paths(self.db, &Search::default())? {
            let lower = path.to_lowercase();
            let whole = strsim::normalized_damerau_levenshtein(&lower_typed, &lower);
            let last =
                strsim::normalized_damerau_levenshtein(&last_key(&lower_typed), &last_key(&lower));
            let score = (last, whole);
            if last >= MIN_SIMILARITY && best.as_ref().is_none_or(|(most, _)| score > *most) {
                best = Some((score, path));
            }
        }
        Ok(best.map(|(_, path)| path))
    }

    fn unsigned_range(&self, index: usize) -> Option<Range<usize>> {
        let word = self.words.get(index)?;
        Some(word.range.start + usize::from(word.sign().0)..word.range.end)
    }

    /// The query with one part replaced, if that is still a valid query.
    fn replacing(&self, range: Range<usize>, replacement: &str) -> Option<String> {
        let mut query = self.text.to_owned();
        query.replace_range(range, replacement);
        Query::check(&query).is_ok().then(|| query.trim().to_owned())
    }
}

fn is_text(word: &Word) -> bool {
    matches!(fields::head(word.sign().1), Head::Text)
}

fn is_field_term(term: &str) -> bool {
    tokens::split(term).first().is_some_and(|word| !is_text(word)) && Query::check(term).is_ok()
}

/// The events that have any value at `path`.
fn having(path: &[String]) -> Search {
    // The index of words has the keys too, so a misspelt key is ruled out without reading a body.
    let keys = path.iter().filter(|key| key.starts_with(char::is_alphabetic));
    let words = keys.map(|key| Test::Text(key.clone()));
    let value = tokens::pattern(&[Letter::Bare('*')]);
    let presence = BodyTest::At { path: path.to_vec(), operator: inside::Operator::Equal, value };
    let tests = words.chain([Test::Body(presence)]);
    Search::of(Query(tests.map(|test| Term { negated: false, tests: vec![test] }).collect()))
}
