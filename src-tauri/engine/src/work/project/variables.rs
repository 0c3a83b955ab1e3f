//! The variables that a project file names: after a key that ends in `_env`, or as `${NAME}` inside
//! a URL, a header or a query.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::{Captures, Regex};
use serde::Serialize;
use ts_rs::TS;
use url::Url;
use wildmatch::WildMatchPattern;

use super::secrets;
use crate::{
    domain::{Error, Result, Secret, value_in_env_text},
    provider::check_paste_size,
};

const MAX_NAME: usize = 100;

/// Takes the place of a value that is not known. Tidying a URL or a query leaves it as it is.
pub(super) const STAND_IN: &str = "creelvariable";

/// `$${` stands for `${` itself.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\{|\$\{([^}]*)(\}?)").expect("a valid pattern"));

/// The error does not repeat the text, which may be the secret itself.
pub(super) fn check_name(text: &str) -> Result<String> {
    let is_name = (1..=MAX_NAME).contains(&text.len())
        && text.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'))
        && !text.starts_with(|c: char| c.is_ascii_digit());
    if is_name && !secrets::looks_random(text) {
        return Ok(text.into());
    }
    Err(Error::invalid(
        "This must be the name of a variable, and never the secret itself.",
        "Write a name of capitals, digits and _, such as STRIPE_WEBHOOK_SECRET. If a real secret \
         was shared in this file, replace it.",
    ))
}

pub(super) fn names_in(text: &str) -> impl Iterator<Item = &str> {
    REFERENCE.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// Checks each `${NAME}`, and returns the text as [`with_stand_ins`] does.
pub(super) fn check_text(text: &str) -> Result<String> {
    if REFERENCE.captures_iter(text).any(|found| found.get(2).is_some_and(|end| end.is_empty())) {
        return Err(Error::invalid("A ${ is not closed.", "Write ${NAME}, or $${ for ${ itself."));
    }
    names_in(text).try_for_each(|name| check_name(name).map(drop))?;
    Ok(with_stand_ins(text))
}

/// Like [`check_text`], for a URL.
pub(super) fn check_url(text: &str) -> Result<String> {
    let sample = check_text(text)?;
    if let Some((start, _)) = sample.split_once(STAND_IN)
        && !start.split_once("://").map_or(start, |(_, rest)| rest).contains(['/', '?'])
    {
        return Err(Error::invalid(
            "A variable cannot give the host or the port, because the file must show where \
             requests go.",
            "Write those out. A variable can be in the path or the query.",
        ));
    }
    secrets::refuse_in_url(text).map(|()| sample)
}

/// Returns the text with a harmless word for each variable, so that the rest can be checked.
pub(super) fn with_stand_ins(text: &str) -> String {
    replace(text, |_| STAND_IN.into())
}

fn replace(text: &str, value_of: impl Fn(&str) -> String) -> String {
    let value = |found: &Captures| found.get(1).map_or("${".into(), |it| value_of(it.as_str()));
    REFERENCE.replace_all(text, value).into()
}

/// Finds the values that the pasted text of a `.env` file gives to `names`.
pub fn find_variables(text: &str, names: &[String]) -> Result<BTreeMap<String, String>> {
    check_paste_size(text)?;
    let find = |name: &String| Some((name.clone(), value_in_env_text(text, name)?.into()));
    Ok(names.iter().filter_map(find).collect())
}

/// A variable that has no value, and no saved value that could be kept in its place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct MissingVariable {
    pub name: String,
    /// Such as: the API key of the endpoint "shop".
    pub purpose: String,
    /// Without it, Creel creates a secret.
    pub is_optional: bool,
}

/// Gives variables their values, and collects those that have none.
pub(super) struct Variables<'a> {
    lookup: &'a dyn Fn(&str) -> Option<Secret>,
    pub(super) missing: Vec<MissingVariable>,
}

impl<'a> Variables<'a> {
    pub(super) fn new(lookup: &'a dyn Fn(&str) -> Option<Secret>) -> Self {
        Self { lookup, missing: Vec::new() }
    }

    /// The value as a token or a key, which may have been pasted with quotes around it.
    pub(super) fn get(&self, name: &str) -> Option<Secret> {
        let value = Secret::new((self.lookup)(name)?.expose());
        // An empty variable counts as unset.
        Some(value).filter(|value| !value.expose().is_empty())
    }

    /// Returns the variable's value if it passes `check`, or else the saved secret.
    pub(super) fn secret(
        &mut self,
        name: &str,
        purpose: &str,
        saved: Option<&Secret>,
        check: impl FnOnce(&Secret) -> Result<()>,
    ) -> Result<Option<Secret>> {
        let given = self.get(name);
        if let Some(Err(error)) = given.as_ref().map(check) {
            return Err(Error { message: format!("{name}: {}", error.message), ..error });
        }
        if given.is_none() && saved.is_none() {
            self.note_missing(name, purpose, false);
        }
        Ok(given.or(saved.cloned()))
    }

    /// Fills in the variables of `text`, and tidies the result. If one has no value, the saved text
    /// is kept, as long as the rest agrees with it.
    pub(super) fn text(
        &mut self,
        text: &str,
        purpose: &str,
        saved: Option<&str>,
        tidy: impl Fn(&str) -> Result<String>,
    ) -> Result<String> {
        if let Some(saved) = saved.filter(|saved| self.could_give(text, saved, &tidy)) {
            return Ok(saved.into());
        }
        for name in names_in(text) {
            if self.get(name).is_none() {
                self.note_missing(name, purpose, false);
            }
        }
        let (filled, sample) = (tidy(&self.filled(text)), tidy(&with_stand_ins(text))?);
        let origin = |text: &str| Url::parse(text).ok().map(|url| url.origin());
        let is_moved = |filled: &str| {
            origin(&sample)
                .is_some_and(|wanted| wanted.is_tuple() && Some(wanted) != origin(filled))
        };
        // The error of `tidy` could repeat a value.
        filled.ok().filter(|filled| !is_moved(filled)).ok_or_else(|| {
            let names = Vec::from_iter(names_in(text)).join(" or ");
            Error::invalid(format!("The value of {names} cannot be {purpose}."), "Check the value.")
        })
    }

    /// Whether `text` gives `saved`, with some values for the variables that have none.
    pub(super) fn could_give(
        &self,
        text: &str,
        saved: &str,
        tidy: impl Fn(&str) -> Result<String>,
    ) -> bool {
        let is_complete = names_in(text).all(|name| self.get(name).is_some());
        tidy(&self.filled(text)).is_ok_and(|filled| match is_complete {
            true => filled == saved,
            false => WildMatchPattern::<'\u{1}', '\0'>::new(&filled.replace(STAND_IN, "\u{1}"))
                .matches(saved),
        })
    }

    pub(super) fn note_missing(&mut self, name: &str, purpose: &str, is_optional: bool) {
        match self.missing.iter_mut().find(|known| known.name == name) {
            Some(known) => known.is_optional &= is_optional,
            None => {
                let (name, purpose) = (name.into(), purpose.into());
                self.missing.push(MissingVariable { name, purpose, is_optional });
            }
        }
    }

    /// A variable that has no value gets a stand-in.
    pub(super) fn filled(&self, text: &str) -> String {
        let exactly = |name: &str| self.get(name).and((self.lookup)(name));
        replace(text, |name| exactly(name).map_or(STAND_IN.into(), |it| it.expose().into()))
    }
}

/// Names each variable that is needed and has no value.
pub(super) fn refuse_missing(missing: &[MissingVariable]) -> Result<()> {
    let needed = missing.iter().filter(|variable| !variable.is_optional);
    let sentences: Vec<_> =
        needed.map(|it| format!("{} is not set. It is {}.", it.name, it.purpose)).collect();
    let next_step = match sentences.len() {
        0 => return Ok(()),
        1 => "Give it a value, and try again.",
        _ => "Give them values, and try again.",
    };
    Err(Error::invalid(sentences.join(" "), next_step))
}
