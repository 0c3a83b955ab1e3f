//! Reads `--env-file`. No message here quotes the file, because any line may hold a secret.

use std::{collections::HashMap, path::Path};

use crate::exit::{Exit, Result};

const MAX_MB: u64 = 1;
/// The limit on what all `${NAME}`s together expand to. Each line can double the one before.
const MAX_EXPANSION_MB: usize = 64;

/// Returns the values that the file gives to `names`. If a name is set twice the later value wins,
/// as in a shell.
pub(super) fn read(path: &Path, names: &[&str]) -> Result<HashMap<String, String>> {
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
             NAME=value line for any of {}.",
            names.join(", ")
        )));
    }
    Ok(variables)
}

/// The file is often the application's own, in a dialect that dotenvy refuses. So a line that
/// cannot be read is ignored, unless it mentions one of `names`. Then the error is its line number.
fn readable_lines(text: &str, names: &[&str]) -> std::result::Result<String, usize> {
    let mut readable = String::new();
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..) {
        if dotenvy::from_read_iter(line.as_bytes()).all(|entry| entry.is_ok()) {
            readable.extend([line, "\n"]);
        } else if names.iter().any(|name| line.contains(name)) {
            return Err(number);
        }
    }
    Ok(readable)
}

/// Reads the lines as a whole, so that `${NAME}` finds an earlier one.
fn expand(lines: &str, names: &[&str]) -> Option<HashMap<String, String>> {
    let (mut variables, references) = (HashMap::new(), lines.matches('$').count());
    for (name, value) in dotenvy::from_read_iter(lines.as_bytes()).flatten() {
        if value.len().saturating_mul(references) > MAX_EXPANSION_MB << 20 {
            return None;
        }
        if names.contains(&name.as_str()) {
            variables.insert(name, value);
        }
    }
    Some(variables)
}
