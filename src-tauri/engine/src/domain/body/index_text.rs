//! Cuts text into the words that the index holds. A query's text is cut the same way.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Without accents, and with spaces between all words. The index folds case, and cuts ASCII.
pub(crate) fn words(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut words = String::with_capacity(text.len());
    for c in text.nfd().filter(|&c| !is_combining_mark(c)) {
        match c {
            _ if !c.is_alphanumeric() => words.push(' '),
            // Rust counts these as letters, but the index has an older Unicode and treats them as
            // separators.
            '\u{19b0}'..='\u{19c0}'
            | '\u{19c8}'..='\u{19c9}'
            | '\u{1cf2}'..='\u{1cf3}'
            | '\u{24b6}'..='\u{24e9}'
            | '\u{1f130}'..='\u{1f189}' => words.push(' '),
            // Thai, Lao, Khmer, Japanese and Chinese have no spaces, so each letter is a word.
            '\u{e00}'..='\u{eff}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' => {
                words.extend([' ', c, ' '])
            }
            _ => words.push(c),
        }
    }
    words.into()
}
