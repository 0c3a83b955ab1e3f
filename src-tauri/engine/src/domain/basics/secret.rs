use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer};
use sha2::{Digest, Sha256};
use ts_rs::TS;

use super::{Error, Result};

/// A token or a key. It cannot be printed or serialised by accident.
#[derive(Debug, Clone, TS)]
#[ts(type = "string")]
pub struct Secret(SecretString);

impl Secret {
    /// Takes a secret as people paste it: by itself, in quotes, or as its line of a `.env` file.
    pub fn new(text: &str) -> Self {
        Self::exactly(unquote(value_of_env_line(unquote(text)).unwrap_or(text)))
    }

    /// For a value that may really have quotes or `=` in it, such as that of a header.
    pub fn exactly(text: &str) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// Returns a short hash that tells secrets apart without revealing them.
    pub(crate) fn fingerprint(&self) -> String {
        hex::encode(&Sha256::digest(self.expose())[..6])
    }

    /// Recognises a secret by its prefix, so that an error can say that it is in the wrong field.
    pub(crate) fn kind(&self) -> Option<&'static str> {
        const KINDS: [(&str, &str); 17] = [
            ("sk_poll_", "a Svix polling token"),
            ("auto_v1_", "a Svix configuration token"),
            ("auto_v2_", "a Svix configuration token"),
            ("pk_test_", "a publishable key"),
            ("pk_live_", "a publishable key"),
            ("ghp_", "a GitHub token"),
            ("github_pat_", "a GitHub token"),
            ("gho_", "a GitHub token"),
            ("whpoll_", "a poll token"),
            ("whsec_", "a signing secret"),
            ("whpk_", "a public key"),
            ("whr_", "an API key"),
            ("whpt_", "a portal token"),
            ("v1,", "a signature, or a secret with \"v1,\" in front"),
            ("v1a,", "a signature, or a key with \"v1a,\" in front"),
            ("http://", "a URL"),
            ("https://", "a URL"),
        ];
        KINDS.iter().find(|(prefix, _)| self.expose().starts_with(prefix)).map(|(_, kind)| *kind)
    }

    /// Refuses what cannot be sent as a bearer token.
    pub(crate) fn check_sendable(&self, name: &str) -> Result<()> {
        let problem = match self.expose() {
            "" => "is empty",
            text if text.bytes().all(|byte| byte.is_ascii_graphic()) => return Ok(()),
            _ => "contains a space or a character that tokens cannot have",
        };
        Err(Error::invalid(
            format!("The {name} {problem}."),
            "Copy the whole value again, with no other text.",
        ))
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

/// Drops the white space and the quotes, straight or curly, that come along with a paste.
pub(crate) fn unquote(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || "\"'`“”‘’\u{feff}\u{200b}".contains(c))
}

/// Returns the value in a line such as `export API_TOKEN="…" # a comment`. A secret can also
/// contain `=`, so the name must be in capitals and look like the name of a secret.
fn value_of_env_line(line: &str) -> Option<&str> {
    const ENDINGS: [&str; 4] = ["TOKEN", "KEY", "SECRET", "PAT"];
    let (name, value) = assignment(line).filter(|(_, value)| !value.is_empty())?;
    let is_name = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
        && name.split('_').any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)));
    is_name.then_some(value)
}

/// Returns the value that the text of a `.env` file gives to `variable`, unless it is empty. If the
/// name is set twice the later value wins, as in a shell.
pub(crate) fn value_in_env_text<'a>(text: &'a str, variable: &str) -> Option<&'a str> {
    let is_indent = |c: char| c.is_whitespace() || c == '\u{feff}';
    let lines = text.rsplit(['\n', '\r']).map(|line| line.trim_start_matches(is_indent));
    let (_, value) = lines.filter_map(assignment).find(|(name, _)| *name == variable)?;
    Some(value.trim()).filter(|value| !unquote(value).is_empty())
}

/// Returns the name and the value in a line of a `.env` file.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
    let value = value.trim_start();
    let value = match value.chars().next() {
        Some('=') => return None,
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next()?,
        _ => value.split(" #").next()?,
    };
    Some((name.trim(), value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_of_an_env_file_gives_its_value_and_a_secret_with_an_equals_sign_stays_whole() {
        for text in [
            "whsec_a+b==",
            "HOOKBASE_SIGNING_SECRET=whsec_a+b==\r\n",
            "export STRIPE_SECRET_KEY = \"whsec_a+b==\"",
            "\u{feff}TOKEN='whsec_a+b==' # the new one",
            "APIKEY_2=“whsec_a+b==” # the new one",
        ] {
            assert_eq!(Secret::new(text).expose(), "whsec_a+b==", "{text}");
        }
        for text in ["a=b", "QUJDKEY=", "QUJKEY==", "my_secret=b", "NAME=b"] {
            assert_eq!(Secret::new(text).expose(), text);
        }
    }
}
