//! Reads `[EVENT:][+]PATH=TEXT` and `[EVENT:][+]PATH:=JSON`.

use crate::{Error, json::Json, template::Template};

/// Printing a body takes stack for each level.
const MAX_DEPTH: usize = 32;

pub(crate) struct Setting<'a> {
    /// The type or the number of the story's events that it is for. `None` is all of them.
    pub(crate) event: Option<&'a str>,
    /// As it was typed.
    pub(crate) name: &'a str,
    /// From the top of [`Template::request`].
    pub(crate) path: Vec<String>,
    /// The user has asked for a field that the sample does not have.
    pub(crate) adds: bool,
    pub(crate) value: Value<'a>,
}

pub(crate) enum Value<'a> {
    /// It takes the type of the value that it replaces.
    Plain(&'a str),
    Json(Json),
}

impl<'a> Setting<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, Error> {
        let malformed = || {
            Error::new(
                format!("\"{text}\" is not a path and a value."),
                "Write it as PATH=VALUE, such as data.object.customer=cus_123.",
            )
        };
        let (target, value) = text.split_once('=').ok_or_else(malformed)?;
        let (target, is_json) = target.strip_suffix(':').map_or((target, false), |it| (it, true));
        let (event, name) = match target.split_once(':') {
            Some((event, name)) => (Some(event.trim()), name.trim()),
            None => (None, target.trim()),
        };
        let (name, adds) = name.strip_prefix('+').map_or((name, false), |name| (name, true));

        let mut path = split(name).ok_or_else(malformed)?;
        if path.len() > MAX_DEPTH {
            let message = format!("A path has more than {MAX_DEPTH} parts.");
            return Err(Error::new(message, "Shorten it."));
        }
        match path.as_mut_slice() {
            [first, header] if first == Template::HEADER => header.make_ascii_lowercase(),
            // A query names a field like this, and so does Copy path in the window.
            [first, _, ..] if first == Template::BODY => {}
            _ => path.insert(0, Template::BODY.into()),
        }

        let value = match is_json {
            false => Value::Plain(value),
            true => Value::Json(Json::parse(value).map_err(|error| {
                Error::new(
                    format!("The value for {name} is not JSON: {error}."),
                    "Check that your shell keeps its quotes. For text, write = in place of :=.",
                )
            })?),
        };
        Ok(Self { event, name, path, adds, value })
    }
}

/// Reads `items.0.id`, `items[0].id` and `metadata["a.b"]`.
fn split(mut path: &str) -> Option<Vec<String>> {
    let mut keys = Vec::new();
    loop {
        let (key, rest) = match (path.strip_prefix("[\""), path.strip_prefix('[')) {
            (Some(quoted), _) => quoted.split_once("\"]")?,
            (None, Some(index)) => index.split_once(']')?,
            (None, None) => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
        };
        keys.push(Some(key).filter(|key| !key.is_empty())?.to_owned());
        if rest.is_empty() {
            return Some(keys);
        }
        path = rest.strip_prefix('.').unwrap_or(rest);
    }
}
