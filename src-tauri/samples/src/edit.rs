//! Applies a [`Setting`] to the events of a sample.

use std::collections::BTreeSet;

use crate::{
    Error,
    catalog::{Catalog, Names},
    error::likely,
    json::Json,
    placeholders,
    setting::{Setting, Value},
    template::Template,
};

/// The events of a sample, and the ids that they share.
pub(crate) struct Draft {
    pub(crate) catalog: &'static Catalog,
    pub(crate) ids: Names,
    pub(crate) events: Vec<Template>,
}

impl Draft {
    pub(crate) fn apply(&mut self, setting: &Setting) -> Result<(), Error> {
        let chosen = self.chosen(setting)?;
        let mut fitting = chosen.clone();
        fitting.retain(|&index| self.has_place(&self.events[index].request, setting));
        if fitting.is_empty() {
            return Err(self.no_such_field(&chosen, setting));
        }
        if let Some((id, value)) = self.shared_id(&fitting, setting)? {
            self.ids.insert(id, value);
            return Ok(());
        }
        for index in fitting {
            let request = &mut self.events[index].request;
            let value = new_value(request.at(&setting.path), setting)?;
            request.put(&setting.path, value);
        }
        Ok(())
    }

    /// The indexes of the events that the setting names.
    fn chosen(&self, setting: &Setting) -> Result<Vec<usize>, Error> {
        let all = 0..self.events.len();
        let Some(event) = setting.event else { return Ok(all.collect()) };
        let is_named = |&index: &usize| {
            self.events[index].kind.name == event || event.parse() == Ok(index + 1)
        };
        let chosen: Vec<_> = all.clone().filter(is_named).collect();
        if chosen.is_empty() {
            return Err(Error::new(
                format!("This sample has no event \"{event}\"."),
                format!("Use the number or the type of one of these: {}.", self.describe(all)),
            ));
        }
        Ok(chosen)
    }

    /// Whether the path leads to a value, or to a place where one may be added.
    fn has_place(&self, request: &Json, setting: &Setting) -> bool {
        let (found, parent, missing) = follow(request, &setting.path);
        let Some(key) = missing.first() else { return true };
        let is_open = found.iter().any(|key| self.catalog.open_objects.contains(key));
        let has_room = match parent {
            Json::Array(items) => key.parse() == Ok(items.len()),
            Json::Object(_) => true,
            other => other.is_null(),
        };
        has_room && (is_open || (setting.adds && missing.len() == 1))
    }

    /// If the path leads to a shared id, returns that id's name and its new value.
    fn shared_id(
        &self,
        events: &[usize],
        setting: &Setting,
    ) -> Result<Option<(String, String)>, Error> {
        let holders = events.iter().filter_map(|&index| {
            let old = self.events[index].request.at(&setting.path)?;
            let Json::Template(template) = old else { return None };
            let id = placeholders::sole(template).filter(|id| self.ids.contains_key(*id))?;
            Some((index, id, old))
        });
        let holders: Vec<_> = holders.collect();
        let Some(&(first, id, old)) = holders.first() else { return Ok(None) };

        // A value of another type, such as null, cannot stand everywhere that the id does.
        let value = match new_value(Some(old), setting)? {
            Json::Text(text) if !is_bare(old) => text,
            Json::Bare(raw) if is_bare(old) && raw.get().parse::<u128>().is_ok() => {
                raw.get().into()
            }
            _ => return Ok(None),
        };
        if holders.iter().any(|holder| holder.1 != id) {
            let (name, all) = (setting.name, self.describe(holders.iter().map(|it| it.0)));
            return Err(Error::new(
                format!("{name} is not the same id in all of these events: {all}."),
                format!("Put one event's number or type first, as in {}:{name}=…", first + 1),
            ));
        }
        // Some ids are text in one place and a number in another.
        if !is_bare(old) && self.is_used_as_number(id) && !is_whole_number(&value) {
            let message = format!("{} is also used as a number in this sample.", setting.name);
            return Err(Error::new(message, "Give it a whole number."));
        }
        Ok(Some((id.into(), value)))
    }

    fn is_used_as_number(&self, id: &str) -> bool {
        let mut values = self.events.iter().flat_map(|event| descendants(&event.request, ""));
        values.any(|(_, it)| is_bare(it) && it.scalar().and_then(placeholders::sole) == Some(id))
    }

    fn no_such_field(&self, events: &[usize], setting: &Setting) -> Error {
        let name = setting.name;
        let requests = events.iter().map(|&index| &self.events[index].request);
        let paths: BTreeSet<_> =
            requests.flat_map(|it| descendants(it, "")).map(|(path, _)| path).collect();
        // A path in the body is typed without its first key.
        let in_body = format!("{}.", Template::BODY);
        let paths = paths.iter().map(|path| path.strip_prefix(&in_body).unwrap_or(path));
        let typed = &setting.path[usize::from(setting.path[0] == Template::BODY)..];

        let mut guesses = corrections(typed, paths.clone());
        if guesses.is_empty() {
            // The user may know a field's name, but not where it is.
            guesses = likely(&typed[typed.len() - 1], paths, |path| last_key(path))
                .into_iter()
                .map(String::from)
                .collect();
            guesses.sort_by_key(String::len);
        }
        guesses.retain(|guess| guess != name);
        guesses.truncate(3);
        let guess = match guesses.is_empty() {
            true => String::new(),
            false => format!("Did you mean {}? ", guesses.join(" or ")),
        };
        let how_to_add = match setting.adds {
            true => "Add one level at a time, or give its parent as JSON, with :=.".into(),
            false => format!("To add a new field, write +{name}=…"),
        };
        Error::new(format!("This sample has no field {name}."), guess + &how_to_add)
    }

    fn describe(&self, events: impl Iterator<Item = usize>) -> String {
        let events = events.map(|index| format!("{} {}", index + 1, self.events[index].kind.name));
        events.collect::<Vec<_>>().join(", ")
    }
}

/// Follows `path` as far as it leads. Returns the keys found, the value there, and the other keys.
fn follow<'a>(json: &'a Json, path: &'a [String]) -> (&'a [String], &'a Json, &'a [String]) {
    let reached = (0..=path.len()).rev().find_map(|length| {
        let (found, missing) = path.split_at(length);
        Some((found, json.at(found)?, missing))
    });
    reached.unwrap_or((&[], json, path))
}

/// Every value inside `json`, with its dotted path after `prefix`.
fn descendants<'a>(json: &'a Json, prefix: &str) -> Vec<(String, &'a Json)> {
    let with_own = |(key, child): (String, &'a Json)| {
        let inner = descendants(child, &format!("{prefix}{key}."));
        std::iter::once((format!("{prefix}{key}"), child)).chain(inner)
    };
    json.children().into_iter().flat_map(with_own).collect()
}

/// Spells `typed` again, with its first unknown key replaced by each likely one.
fn corrections<'a>(typed: &[String], paths: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let is_known = |length: &usize| paths.clone().any(|path| path == typed[..*length].join("."));
    let known = (1..=typed.len()).take_while(is_known).count();
    let Some((wrong, rest)) = typed[known..].split_first() else { return Vec::new() };
    let parent = typed[..known].join(".");
    let siblings = paths.filter(|path| path.rsplit_once('.').map_or("", |it| it.0) == parent);
    let spell = |path: &str| [&[path.to_owned()], rest].concat().join(".");
    likely(wrong, siblings, |path| last_key(path)).into_iter().map(spell).collect()
}

fn last_key(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn is_whole_number(text: &str) -> bool {
    text.parse::<u128>().is_ok_and(|number| number.to_string() == text)
}

/// Whether the field is written without quotes. A plain `null` stands for text that is not set.
fn is_bare(json: &Json) -> bool {
    match json {
        Json::Bare(_) => !json.is_null(),
        Json::Template(template) => placeholders::is_bare(template),
        _ => false,
    }
}

/// What a value without quotes is. A null could be in place of either kind.
fn kind_of(bare: &Json) -> Option<&'static str> {
    match bare.scalar()? {
        "null" | "#{null}" => None,
        "true" | "false" => Some("true or false"),
        _ => Some("a number"),
    }
}

fn new_value(old: Option<&Json>, setting: &Setting) -> Result<Json, Error> {
    let name = setting.name;
    match (&setting.value, old) {
        (Value::Json(json), _) => Ok(json.clone()),
        (Value::Plain(_), Some(Json::Array(_) | Json::Object(_))) => Err(Error::new(
            format!("{name} is an object or an array, and not one value."),
            format!("Name a field or an index inside it, or give JSON, as in {name}:=[…]"),
        )),
        (Value::Plain(text), Some(old)) if is_bare(old) => match Json::parse(text) {
            Ok(new @ Json::Bare(_))
                if kind_of(old).zip(kind_of(&new)).is_none_or(|(a, b)| a == b) =>
            {
                Ok(new)
            }
            _ => Err(Error::new(
                format!(
                    "{name} is {}, so it cannot be \"{text}\".",
                    kind_of(old).unwrap_or("not text")
                ),
                format!("Correct the value. To send text there, write {name}:='\"{text}\"'."),
            )),
        },
        (Value::Plain(text), _) => Ok(Json::Text((*text).into())),
    }
}
