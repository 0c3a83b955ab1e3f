//! Makes the stand-ins. They are numbered in the order in which their values appear, so nothing
//! about a value can be worked out from its stand-in.

use std::collections::HashMap;

use crate::domain::model::PersonalKind::{self, *};

#[derive(Default)]
pub(super) struct StandIns(HashMap<PersonalKind, HashMap<String, usize>>);

impl StandIns {
    /// Values that differ only in case, and phones with the same digits, count as the same.
    pub(super) fn of(&mut self, kind: PersonalKind, value: &str) -> String {
        let identity = match kind {
            Phone => value.replace(|c: char| !c.is_ascii_digit(), ""),
            Token => value.into(),
            _ => value.to_lowercase(),
        };
        let number = || self.number(kind, identity);
        match kind {
            Name => self.of_name(value),
            Email => format!("person{}@example.com", number()),
            Phone => phone(value, number()),
            Street => format!("{} Example Street", number()),
            City => format!("City{}", letters(number())),
            Postcode => (99_000 + number()).to_string(),
            Coordinate => format!("0.{:05}1", number()),
            Ip => ip(value, number()),
            Token => token(value, number()),
        }
    }

    /// Word by word, so that a first name and a last name still add up to the full name.
    fn of_name(&mut self, name: &str) -> String {
        let is_gap = |c: char| c.is_whitespace() || c == ',';
        let mut stand_in = String::new();
        for word_and_gap in name.split_inclusive(is_gap) {
            let word = word_and_gap.trim_end_matches(is_gap);
            if !word.is_empty() {
                stand_in += &format!("Name{}", letters(self.number(Name, word.to_lowercase())));
            }
            stand_in += &word_and_gap[word.len()..];
        }
        stand_in
    }

    /// The first is 1.
    fn number(&mut self, kind: PersonalKind, identity: String) -> usize {
        let numbers = self.0.entry(kind).or_default();
        let next = numbers.len() + 1;
        *numbers.entry(identity).or_insert(next)
    }
}

/// 555-0100 to 555-0199 are reserved for fiction, in each area code of North America.
fn phone(original: &str, number: usize) -> String {
    let plus = if original.starts_with('+') { "+" } else { "" };
    format!("{plus}1{}55501{:02}", 201 + number / 100, number % 100)
}

/// Both ranges are reserved for documentation.
fn ip(original: &str, number: usize) -> String {
    match number < 255 && !original.contains(':') {
        true => format!("203.0.113.{number}"),
        false => format!("2001:db8::{:x}:{:x}", number >> 16, number & 0xFFFF),
    }
}

/// A hex token or a UUID keeps its form, which a handler may check.
fn token(original: &str, number: usize) -> String {
    const MIN_HEX_DIGITS: usize = 16;
    let count = original.bytes().filter(u8::is_ascii_hexdigit).count();
    if count < MIN_HEX_DIGITS || count + original.matches('-').count() != original.len() {
        return format!("redacted{number:04}");
    }
    let mut digits = "0".repeat(count - MIN_HEX_DIGITS) + &format!("{number:0MIN_HEX_DIGITS$}");
    original.match_indices('-').for_each(|(at, _)| digits.insert(at, '-'));
    digits
}

/// A, B, …, Z, AA. A name with a digit in it would fail many checks.
fn letters(mut number: usize) -> String {
    let mut letters = String::new();
    while number > 0 {
        letters.insert(0, char::from(b'A' + ((number - 1) % 26) as u8));
        number = (number - 1) / 26;
    }
    letters
}
