//! Writes a handler's answers into a scenario, as the expected ones.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use toml_edit::{Item, TableLike, Value};

use super::{
    format::{Entry, INDEX_FILE},
    names::{extension_for, safe_stem},
    read::Source,
};
use crate::domain::{Error, ErrorCode, Expected, Result, toml_text::toml_string};

/// A longer answer goes in a file of its own.
const MAX_INLINE_BYTES: usize = 200;

/// The key to set, or to remove, in the request at this position.
type Change = (usize, &'static str, Option<Value>);

/// `answers` has an entry for each request, and `None` leaves that request as it is. A file is
/// written only if it changes.
pub(crate) fn record(root: &Path, answers: &[Option<Expected>]) -> Result<()> {
    let source = Source::open(root)?;
    if source.index.request.len() != answers.len() {
        return Err(Error::new(
            ErrorCode::Conflict,
            format!("The requests of {} changed during the run.", root.display()),
            "Run it again to record the answers.",
        ));
    }
    let uses = count_uses(&source)?;
    let mut changes: Vec<Change> = Vec::new();
    for (at, (entry, answer)) in source.index.request.iter().zip(answers).enumerate() {
        let Some(answer) = answer else { continue };
        let before = source.expected(entry)?;
        if answer.status != before.status {
            changes.push((at, "expect_status", answer.status.map(|it| i64::from(it).into())));
        }
        if answer.body == before.body {
            continue;
        }
        let (inline, file) = match (answer.body.as_deref(), own_file(&source, entry, &uses)) {
            (Some(body), Some(file)) => {
                source.folder.write(file, body)?;
                continue;
            }
            (Some(body), None) => match as_short_text(body) {
                Some(text) => (Some(toml_string(text)), None),
                None => (None, Some(write_new_file(&source, entry, body)?.into())),
            },
            (None, _) => (None, None),
        };
        changes.extend([(at, "expect_body", inline), (at, "expect_file", file)]);
    }
    if changes.is_empty() {
        return Ok(());
    }
    let text = source.text.edited(|document| {
        for (at, key, value) in changes {
            let request = document["request"][at].as_table_like_mut();
            request.into_iter().for_each(|request| set(request, key, value.clone()));
        }
    })?;
    source.folder.write(INDEX_FILE, text.as_bytes())
}

/// How often the scenario names each file.
fn count_uses(source: &Source) -> Result<HashMap<PathBuf, usize>> {
    let entries = source.index.request.iter();
    let names = entries.flat_map(|entry| [Some(&entry.body), entry.expect_file.as_ref()]).flatten();
    let mut uses = HashMap::new();
    for name in names.map(|name| name.get_ref().as_str()).chain([INDEX_FILE]) {
        *uses.entry(source.folder.resolve(name)?).or_default() += 1;
    }
    Ok(uses)
}

/// The file that holds this request's answer and nothing else, so that it may be replaced.
fn own_file<'a>(
    source: &Source,
    entry: &'a Entry,
    uses: &HashMap<PathBuf, usize>,
) -> Option<&'a str> {
    let name = entry.expect_file.as_ref()?.get_ref();
    (uses.get(&source.folder.resolve(name).ok()?) == Some(&1)).then_some(name)
}

fn as_short_text(body: &[u8]) -> Option<&str> {
    let text = str::from_utf8(body).ok().filter(|text| text.len() <= MAX_INLINE_BYTES)?;
    (!text.trim_end_matches(['\r', '\n']).contains(char::is_control)).then_some(text)
}

/// Names the file after the request's body, and returns that name.
fn write_new_file(source: &Source, entry: &Entry, body: &[u8]) -> Result<String> {
    let stem = Path::new(entry.body.get_ref()).file_stem().unwrap_or_default().to_string_lossy();
    let (stem, extension) = (safe_stem(&format!("{stem}.answer")), extension_for(body, None));
    let (mut name, mut number) = (format!("{stem}.{extension}"), 1);
    while source.folder.has(&name) {
        number += 1;
        name = format!("{stem}-{number}.{extension}");
    }
    source.folder.write(&name, body)?;
    Ok(name)
}

/// A value that is replaced keeps the comments around it.
fn set(request: &mut dyn TableLike, key: &str, value: Option<Value>) {
    match (request.get_mut(key).and_then(Item::as_value_mut), value) {
        (Some(old), Some(mut new)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (None, Some(new)) => drop(request.insert(key, new.into())),
        (_, None) => drop(request.remove(key)),
    }
}
