//! What is kept of the strings, numbers and booleans at one path.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::{Position, maps::is_id};

const MAX_WORDS: usize = 12;
const MAX_WORD_BYTES: usize = 60;
/// Until each word has been seen this often on average, the next event may well bring a new one.
const MIN_REPEATS: u64 = 3;
const MAX_EXAMPLE_BYTES: usize = 120;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Default)]
pub(super) struct Values {
    /// How often each string was seen, until one of them rules out an enum.
    words: IndexMap<String, u64>,
    is_free_text: bool,
    newest: Option<(Position, String)>,
    pub(super) has_big_integers: bool,
}

impl Values {
    /// `written` is a string, a number or a boolean as the JSON has it.
    pub(super) fn add(&mut self, position: Position, written: &str) {
        if self.is_newer(position) {
            let start = &written[..written.floor_char_boundary(MAX_EXAMPLE_BYTES)];
            let ellipsis = if start.len() < written.len() { "…" } else { "" };
            self.newest = Some((position, format!("{start}{ellipsis}")));
        }
        match written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(text) => self.add_word(text, 1),
            None => self.has_big_integers |= is_big_integer(written),
        }
    }

    pub(super) fn absorb(&mut self, other: Self) {
        if other.newest.as_ref().is_some_and(|&(position, _)| self.is_newer(position)) {
            self.newest = other.newest;
        }
        self.has_big_integers |= other.has_big_integers;
        self.is_free_text |= other.is_free_text;
        other.words.iter().for_each(|(word, &count)| self.add_word(word, count));
    }

    pub(super) fn example(&self) -> Option<&str> {
        self.newest.as_ref().map(|(_, example)| example.as_str())
    }

    /// All the strings, the commonest first, if they look like the values of an enum.
    pub(super) fn of_enum(&self) -> Vec<&str> {
        let repeats = MIN_REPEATS * self.words.len() as u64;
        if self.is_free_text || self.words.values().sum::<u64>() < repeats {
            return Vec::new();
        }
        let mut words = Vec::from_iter(&self.words);
        words.sort_by_key(|&(word, count)| (Reverse(count), word));
        words.into_iter().map(|(word, _)| word.as_str()).collect()
    }

    fn is_newer(&self, position: Position) -> bool {
        self.newest.as_ref().is_none_or(|&(newest, _)| position > newest)
    }

    fn add_word(&mut self, text: &str, count: u64) {
        if self.is_free_text {
            return;
        }
        if let Some(known) = self.words.get_mut(text) {
            *known += count;
        } else if self.words.len() < MAX_WORDS && is_word(text) {
            self.words.insert(text.into(), count);
        } else {
            self.is_free_text = true;
        }
    }
}

/// A word needs no escapes in JSON or in TypeScript.
fn is_word(text: &str) -> bool {
    text.len() <= MAX_WORD_BYTES
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && !is_id(text)
}

fn is_big_integer(written: &str) -> bool {
    let digits = written.trim_start_matches('-');
    digits.bytes().all(|byte| byte.is_ascii_digit())
        && !digits.parse().is_ok_and(|number: u64| number <= MAX_SAFE_INTEGER)
}
