//! Finds the values of one field again in others, and inside longer texts.

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::AhoCorasick;

use super::fields::Field;
use crate::domain::{
    basics::{Error, Result},
    model::PersonalKind::{self, *},
};

/// A shorter value is too likely to match by chance, and is replaced only in its own field.
const MIN_CHARACTERS: usize = 3;
const MIN_DISTINCT_LENGTH: usize = 7;
/// A password of only this many letters may be an ordinary word.
const MAX_WORD_LENGTH: usize = 12;
const MAX_LENGTH: usize = 2_000;
/// The scripts from here on put no spaces between words.
const FIRST_UNSPACED: char = '\u{2E80}';

/// Where a value is replaced, besides its own field. It depends on how likely the same text is to
/// mean something else there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// Such as `10115`, `test`, or one word of a longer name.
    Sentences,
    /// Such as `Paris`.
    AllButIdentifiers,
    /// Such as a full name, a phone or a token.
    Everywhere,
}

#[derive(Default)]
pub(super) struct Found(BTreeMap<String, (PersonalKind, Reach)>);

pub(super) struct Known {
    values: Vec<(String, (PersonalKind, Reach))>,
    searcher: AhoCorasick,
}

impl Found {
    pub(super) fn add(&mut self, kind: PersonalKind, value: &str) {
        let is_capitalised = value.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase());
        let is_word = value.len() <= MAX_WORD_LENGTH && value.chars().all(char::is_alphabetic);
        let reach = match kind {
            Token if is_word => Reach::Sentences,
            Email | Phone | Ip | Token if value.len() >= MIN_DISTINCT_LENGTH => Reach::Everywhere,
            Name | Street if value.contains(' ') => Reach::Everywhere,
            Name | Street | City if is_capitalised => Reach::AllButIdentifiers,
            _ => Reach::Sentences,
        };
        self.insert(value, kind, reach);
        // The search ignores case only for the letters of ASCII.
        if reach == Reach::Everywhere && kind != Token && !value.is_ascii() {
            self.insert(&value.to_lowercase(), kind, reach);
            self.insert(&value.to_uppercase(), kind, reach);
        }
        match kind {
            Name => {
                let words = value.split([' ', ',']).filter(|it| it.starts_with(char::is_uppercase));
                words.for_each(|word| self.insert(word, kind, Reach::Sentences));
            }
            Phone => self.insert(&value.replace(|c: char| !c.is_ascii_digit(), ""), kind, reach),
            _ => {}
        }
    }

    pub(super) fn forget_name(&mut self, name: &str) {
        if matches!(self.0.get(name), Some((Name, _))) {
            self.0.remove(name);
        }
    }

    pub(super) fn into_known(self) -> Result<Known> {
        let values = Vec::from_iter(self.0);
        let texts = values.iter().map(|(text, _)| text);
        let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(texts);
        Ok(Known { searcher: searcher.map_err(Error::internal)?, values })
    }

    fn insert(&mut self, value: &str, kind: PersonalKind, reach: Reach) {
        if value.len() <= MAX_LENGTH && value.chars().count() >= MIN_CHARACTERS {
            let entry = self.0.entry(value.into()).or_insert((kind, reach));
            if reach > entry.1 {
                *entry = (kind, reach);
            }
        }
    }
}

impl Known {
    /// What it finds may overlap.
    pub(super) fn find(&self, field: &Field, text: &str) -> Vec<(PersonalKind, Range<usize>)> {
        let mut matches = self.searcher.find_overlapping_iter(text).peekable();
        let needed = match matches.peek() {
            None => return Vec::new(),
            Some(_) if field.is_identifier() => Reach::Everywhere,
            Some(_) if text.contains(' ') => Reach::Sentences,
            Some(_) => Reach::AllButIdentifiers,
        };
        let found = matches.filter_map(|found| {
            let ((value, (kind, reach)), range) = (&self.values[found.pattern()], found.range());
            let is_in_any_case = *reach == Reach::Everywhere && *kind != Token;
            let is_same = is_in_any_case || text[range.clone()] == *value;
            (*reach >= needed && is_same && is_whole_word(text, &range)).then_some((*kind, range))
        });
        found.collect()
    }
}

fn is_whole_word(text: &str, range: &Range<usize>) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() && c < FIRST_UNSPACED;
    !text[..range.start].ends_with(is_in_word) && !text[range.end..].starts_with(is_in_word)
}
