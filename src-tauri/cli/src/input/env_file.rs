//! Reads `--env-file`. No message here quotes the file, because any line may hold a secret.

use std::{collections::HashMap, path::Path};

use crate::exit::{Exit, Result};

const MAX_MB: u64 = 1;
/// The limit on what all `${NAME}`s together expand to. Each line can double the one before.
const MAX_EXPANSION_MB: usize = 64;

/// The variables to read.
pub(super) struct Names<'a> {
    /// Creel's own variables are these, and those that start with the prefix.
    pub(super) own: &'a [&'a str],
    pub(super) own_prefix: &'a str,
    /// The names that applications usually give to vendors' secrets.
    pub(super) usual: Vec<&'a str>,
}

impl Names<'_> {
    fn has(&self, name: &str) -> bool {
        self.own.contains(&name) || name.starts_with(self.own_prefix) || self.usual.contains(&name)
    }

    fn own_is_in(&self, line: &str) -> bool {
        line.contains(self.own_prefix) || self.own.iter().any(|name| line.contains(name))
    }
}

/// Returns the values that the file gives to `names`. If a name is set twice the later value wins,
/// as in a shell.
pub(super) fn read(path: &Path, names: &Names) -> Result<HashMap<String, String>> {
    let file = path.display();
    // Invalid UTF-8 is allowed, because it may be in the application's own variables.
    let text = super::file::read(path, "--env-file", MAX_MB)?.text;

    let readable = readable_lines(&text, names).map_err(|line| {
        Exit::usage(format!(
            "Line {line} of {file} cannot be read. Write it as NAME=value, on one line, with any \
             quotes closed."
        ))
    })?;
    let variables = expand(&readable, names).ok_or_else(|| {
        Exit::usage(format!(
            "The variables in {file} could expand to more than {MAX_EXPANSION_MB} MB. Use a file \
             that has only Creel's variables."
        ))
    })?;
    if variables.is_empty() {
        return Err(Exit::usage(format!(
            "{file} sets none of the variables that Creel reads. Save it as UTF-8, with a \
             NAME=value line for any of {}, or {}<SCHEME>.",
            names.own.join(", "),
            names.own_prefix
        )));
    }
    Ok(variables)
}

/// The file is often the application's own, in a dialect that dotenvy refuses. So a line that
/// cannot be read is ignored, unless it mentions one of Creel's own variables. Then the error is its line number.
fn readable_lines(text: &str, names: &Names) -> std::result::Result<String, usize> {
    let mut readable = String::new();
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..) {
        if dotenvy::from_read_iter(line.as_bytes()).all(|entry| entry.is_ok()) {
            readable.extend([line, "\n"]);
        } else if names.own_is_in(line) {
            return Err(number);
        }
    }
    Ok(readable)
}

/// Reads the lines as a whole, so that `${NAME}` finds an earlier one.
fn expand(lines: &str, names: &Names) -> Option<HashMap<String, String>> {
    let (mut variables, references) = (HashMap::new(), lines.matches('$').count());
    for (name, value) in dotenvy::from_read_iter(lines.as_bytes()).flatten() {
        if value.len().saturating_mul(references) > MAX_EXPANSION_MB << 20 {
            return None;
        }
        if names.has(&name) {
            variables.insert(name, value);
        }
    }
    Some(variables)
}
