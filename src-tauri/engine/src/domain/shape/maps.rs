//! Tells a map, whose keys are data, from an object with named fields.

use super::{Node, kinds::Kinds};
use crate::domain::model::ValueKind;

/// Fields are numbered too, as `option1` to `option3` are, but seldom this many.
const MIN_NUMBERED_KEYS: usize = 6;
/// With this many, it does not matter what other keys there are.
const MANY_KEYS: usize = 32;
/// In a map that is keyed by names, the average object has less than one key in this many.
const MIN_TURNOVER: u64 = 5;

impl Node {
    /// Merges the fields of a map into its entries. A word that most of its objects have stays a
    /// field, as `total` does beside the ids of what it counts.
    pub(super) fn fold_if_map(&mut self) {
        if self.entries.is_none() && !self.looks_like_map() {
            return;
        }
        let objects = self.objects;
        let is_entry = |key: &String, field: &mut Self| {
            has_digit(key) || is_id(key) || field.owners * 2 < objects
        };
        for (_, field) in self.fields.extract_if(.., is_entry) {
            self.entries.get_or_insert_default().absorb(field);
        }
    }

    fn looks_like_map(&self) -> bool {
        let keys = self.fields.len();
        let count = |test: fn(&str) -> bool| self.fields.keys().filter(|key| test(key)).count();
        let are_most = |count: usize| count > 0 && count * 3 >= keys * 2;
        let numbered = count(has_digit);
        are_most(count(is_id))
            || (numbered >= MIN_NUMBERED_KEYS && are_most(numbered))
            || numbered >= MANY_KEYS
            || (keys >= MANY_KEYS && self.has_passing_keys())
    }

    /// Whether each key is rare, and all of them have the same kind of value.
    fn has_passing_keys(&self) -> bool {
        let uses: u64 = self.fields.values().map(|field| field.owners).sum();
        let kinds = self.fields.values().fold(Kinds::NONE, |all, field| all | field.kinds);
        uses * MIN_TURNOVER < self.objects * self.fields.len() as u64
            && kinds.without(ValueKind::Null).list().len() == 1
    }
}

/// True of `4817`, `user_12`, `cus_NfFrFeU`, a UUID, a date and an email. False of `line1`,
/// `sha256sum` and `customer_id_v2`.
pub(super) fn is_id(text: &str) -> bool {
    let has_random_letters = text.split_once('_').is_some_and(|(prefix, rest)| {
        prefix.chars().all(|c| c.is_ascii_lowercase())
            && rest.chars().filter(char::is_ascii_uppercase).count() >= 2
            && !prefix.is_empty()
    });
    let is_email = text.split_once('@').is_some_and(|(name, _)| !name.is_empty());
    is_email || has_random_letters || (has_digit(text) && !is_numbered_word(text))
}

fn has_digit(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
}

/// Whether its only digits are a short number right after a letter.
fn is_numbered_word(text: &str) -> bool {
    let (word, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    word.ends_with(char::is_alphabetic) && rest.len() - after.len() <= 3 && !has_digit(after)
}
