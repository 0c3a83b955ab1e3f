//! A TOML file that people write. Each mistake in it is reported with the file's name and the line.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml_edit::{DocumentMut, Value};

use super::basics::{Error, Result, capital, excerpt};

#[derive(Clone)]
pub(crate) struct TomlText {
    /// What messages call the file.
    name: String,
    text: String,
}

impl TomlText {
    pub(crate) fn new(name: impl Into<String>, bytes: &[u8]) -> Result<Self> {
        // A byte order mark overrides UTF-8, which covers the UTF-16 that PowerShell writes.
        let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
        let file = Self { name: name.into(), text: text.into_owned() };
        // UTF-16 with no byte order mark is well-formed UTF-8, but full of NULs.
        match file.text.find(|c| c == '\0' || (is_lossy && c == char::REPLACEMENT_CHARACTER)) {
            Some(at) => Err(file
                .at(at..at, Error::invalid("This is not UTF-8 text.", "Save the file as UTF-8."))),
            None => Ok(file),
        }
    }

    /// Give `T` the attribute `deny_unknown_fields`, and make each field that is checked later a
    /// [`Spanned`].
    pub(crate) fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| self.mistake(error.span(), error.message()))
    }

    /// Returns the file with `change` made to it. Its comments, layout and line ends stay.
    pub(crate) fn edited(&self, change: impl FnOnce(&mut DocumentMut)) -> Result<String> {
        let parsed = self.text.parse::<DocumentMut>();
        let mut document = parsed.map_err(|error| self.mistake(error.span(), error.message()))?;
        change(&mut document);
        let text = document.to_string();
        let has_crlf = self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        Ok(if has_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text })
    }

    /// Applies `check` to a value, and reports its error at the value's line.
    pub(crate) fn check<'a, T, U>(
        &self,
        value: &'a Spanned<T>,
        check: impl FnOnce(&'a T) -> Result<U>,
    ) -> Result<U> {
        check(value.get_ref()).map_err(|error| self.at(value.span(), error))
    }

    /// Puts the file's name, and the line on which `span` starts, in front of the error's message.
    pub(crate) fn at(&self, span: Range<usize>, error: Error) -> Error {
        let line = 1 + self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        Error { message: format!("{}, line {line}: {}", self.name, error.message), ..error }
    }

    fn mistake(&self, span: Option<Range<usize>>, cause: &str) -> Error {
        self.at(span.unwrap_or_default(), explain(cause))
    }
}

/// Turns the parser's words into sentences.
fn explain(cause: &str) -> Error {
    // The parser quotes a value of the wrong type, and that may be a secret in the wrong place.
    static QUOTED_VALUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)string ".*""#).expect("a valid pattern"));
    let unknown = |start| cause.strip_prefix(start).and_then(|it| it.rsplit_once("`, expected "));
    if let Some((key, known)) = unknown("unknown field `") {
        let message = format!("There is no key \"{}\" here.", excerpt(key));
        return Error::invalid(message, suggestion(key, known));
    }
    if let Some((value, known)) = unknown("unknown variant `") {
        return Error::invalid("That is not a valid value here.", suggestion(value, known));
    }
    if let Some(key) = cause.strip_prefix("missing field ") {
        return Error::invalid(
            format!("The key {} is missing.", key.replace('`', "\"")),
            "Add it.",
        );
    }
    let cause = excerpt(&QUOTED_VALUE.replace(cause, "a string"));
    let cause = cause.replace("expected i64", "expected a whole number");
    Error::invalid(format!("{}.", capital(&cause)), "Correct that line.")
}

/// `known` is the parser's list, in which each word is between backticks.
fn suggestion(typed: &str, known: &str) -> String {
    const MIN_SIMILARITY: f64 = 0.8;
    let known = Vec::from_iter(known.split('`').skip(1).step_by(2));
    let similarity = |word: &str| strsim::jaro_winkler(&typed.to_lowercase(), word);
    match known.iter().max_by(|one, other| similarity(one).total_cmp(&similarity(other))) {
        Some(word) if similarity(word) >= MIN_SIMILARITY => format!("Did you mean \"{word}\"?"),
        _ => format!("Use one of: {}.", known.join(", ")),
    }
}

/// A string on one line, so that no change of the file's line ends can alter it.
pub(crate) fn toml_string(text: &str) -> Value {
    if !text.contains('\n') {
        return text.into();
    }
    // JSON has the same escapes, but leaves DEL as it is.
    let escaped = serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f");
    escaped.parse().expect("a TOML string")
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Sample {
        port: u16,
        name: Option<String>,
    }

    fn parse(bytes: &[u8]) -> Result<Sample> {
        TomlText::new("a.toml", bytes)?.parse()
    }

    #[test]
    fn a_mistake_has_its_line_and_not_the_value() {
        for (text, expected) in [
            (&b"port = 1\r\n\r\nnme = 2"[..], "line 3: There is no key \"nme\" here. Did you mean"),
            (b"host = 2", "line 1: There is no key \"host\" here. Use one of: port, name."),
            (b"\nport = \"whsec_1\"", "line 2: Invalid type: a string, expected u16."),
            (b"name = \"a\"", "line 1: The key \"port\" is missing."),
            (b"port = 1\n# caf\xE9", "line 2: This is not UTF-8 text."),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.starts_with(&format!("a.toml, {expected}")), "{error}");
        }
    }

    #[test]
    fn any_text_comes_back_from_its_one_line() {
        for text in ["plain", "a\r\nb\n", "'''\"\"\"\\", "\n\u{7f}\u{1b}\0é😀"] {
            let file = format!("port = 1\nname = {}", toml_string(text));
            assert_eq!(file.lines().count(), 2, "{file}");
            let Sample { port, name } = parse(file.as_bytes()).unwrap();
            assert_eq!((port, name.as_deref()), (1, Some(text)));
        }
    }
}
