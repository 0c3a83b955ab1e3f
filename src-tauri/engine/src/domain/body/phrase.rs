//! The words of a query's text, and a test for them that needs no index.

use regex::Regex;

use super::words;

/// After [`words`], only ASCII separates words.
const SEPARATOR: &str = "[[:ascii:]&&[:^alnum:]]";

pub(crate) fn split_words(text: &str) -> Vec<String> {
    let words = words(text);
    let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(Into::into).collect()
}

/// Words that follow each other, in any case. The last one may be the start of a word.
pub(crate) struct Phrase(Regex);

impl Phrase {
    pub(crate) fn new(text: &str) -> Result<Self, regex::Error> {
        let words = split_words(text).join(&format!("(?-i:{SEPARATOR}+)"));
        Regex::new(&format!("(?:^|{SEPARATOR})(?i:{words})")).map(Self)
    }

    /// `text` must have been through [`words`].
    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}
