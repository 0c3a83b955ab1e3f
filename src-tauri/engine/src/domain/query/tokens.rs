//! Cuts a query into its terms, and remembers which of their letters were in quotes.

use std::ops::Range;

use super::Pattern;

pub(crate) struct Word {
    /// In bytes.
    pub(crate) range: Range<usize>,
    letters: Vec<Letter>,
    /// Its last quote was not closed.
    pub(crate) is_open: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Letter {
    /// A letter outside quotes, which may have a meaning in the language.
    Bare(char),
    Quoted(char),
    /// Marks where a quote opens, so that `""` is not empty.
    Quote,
}

impl Word {
    /// Whether it is negated, and the rest of it.
    pub(crate) fn sign(&self) -> (bool, &[Letter]) {
        match self.letters.as_slice() {
            [Letter::Bare('-'), rest @ ..] if !rest.is_empty() => (true, rest),
            all => (false, all),
        }
    }
}

pub(crate) fn split(text: &str) -> Vec<Word> {
    let (mut words, mut chars) = (Vec::new(), text.char_indices().peekable());
    while let Some(&(start, _)) = {
        while chars.next_if(|(_, c)| c.is_whitespace()).is_some() {}
        chars.peek()
    } {
        let (mut letters, mut closer) = (Vec::new(), None);
        while let Some((_, c)) = chars.next_if(|(_, c)| closer.is_some() || !c.is_whitespace()) {
            match (closer, c) {
                // Some keyboards curl quotes as they are typed.
                (None, '"' | '“') => {
                    closer = Some(if c == '"' { '"' } else { '”' });
                    letters.push(Letter::Quote);
                }
                (None, _) => letters.push(Letter::Bare(c)),
                (Some(end), _) if c == end => closer = None,
                (Some(_), '\\') => {
                    let escaped = chars.next_if(|(_, next)| matches!(next, '"' | '\\'));
                    letters.push(Letter::Quoted(escaped.map_or(c, |(_, next)| next)));
                }
                (Some(_), _) => letters.push(Letter::Quoted(c)),
            }
        }
        let end = chars.peek().map_or(text.len(), |&(at, _)| at);
        words.push(Word { range: start..end, letters, is_open: closer.is_some() });
    }
    words
}

pub(crate) fn text(letters: &[Letter]) -> String {
    let chars = letters.iter().filter_map(|letter| match letter {
        Letter::Bare(c) | Letter::Quoted(c) => Some(c),
        Letter::Quote => None,
    });
    chars.collect()
}

pub(crate) fn pattern(letters: &[Letter]) -> Pattern {
    Pattern { text: text(letters), is_wild: letters.contains(&Letter::Bare('*')) }
}

/// What follows `start`, if `letters` begin with that outside quotes.
pub(crate) fn after<'a>(letters: &'a [Letter], start: &str) -> Option<&'a [Letter]> {
    start.chars().try_fold(letters, |rest, c| rest.strip_prefix(&[Letter::Bare(c)]))
}

/// Returns `value` with the quotes that it needs to be read literally.
pub(crate) fn quote(value: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "_-.@/+".contains(c);
    if !value.is_empty() && value.chars().all(is_plain) {
        return value.into();
    }
    in_quotes(value)
}

pub(crate) fn in_quotes(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\""))
}
