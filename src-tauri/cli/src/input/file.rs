//! Files that the user names.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use creel_engine::ImportSource;
use serde::de::IgnoredAny;

use crate::exit::{Exit, Result};

const MAX_BODY_MB: u64 = 64;
const MAX_CREDENTIALS_MB: u64 = 1;

pub(super) struct Decoded {
    pub(super) text: String,
    /// Some bytes were not valid text, and were replaced with U+FFFD.
    pub(super) lossy: bool,
}

pub(super) fn read(path: &Path, flag: &str, megabytes: u64) -> Result<Decoded> {
    let file = File::open(path).map_err(|error| unreadable(path, flag, &error))?;
    let bytes = read_at_most(megabytes, file, path, flag)?;
    // A byte order mark overrides UTF-8, which covers the UTF-16 that PowerShell writes.
    let (text, _, lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Decoded { text: text.into_owned(), lossy })
}

pub(crate) fn read_credentials_file(path: &Path) -> Result<String> {
    Ok(read(path, "--from", MAX_CREDENTIALS_MB)?.text)
}

/// `-` is stdin.
fn open(path: &Path, flag: &str) -> Result<Box<dyn Read + Send>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    if path.is_dir() {
        let folder = path.display();
        return Err(Exit::usage(format!("{folder} is a folder. Name a file after {flag}.")));
    }
    Ok(Box::new(File::open(path).map_err(|error| unreadable(path, flag, &error))?))
}

pub(crate) fn import_source(path: PathBuf) -> ImportSource {
    match is_stdin(&path) {
        true => ImportSource::Stream { name: name(&path), input: Box::new(io::stdin()) },
        false => ImportSource::Path(path),
    }
}

/// Returns the exact bytes of the `--body` file, which must be text.
pub(crate) fn read_body(path: &Path) -> Result<String> {
    let bytes = read_at_most(MAX_BODY_MB, open(path, "--body")?, path, "--body")?;
    String::from_utf8(bytes).ok().filter(|text| !is_wide(text)).ok_or_else(|| not_text(path))
}

/// The JSON in the file after `--body`, as it was written.
pub(crate) fn read_payload(path: &Path) -> Result<String> {
    let file = path.display();
    let Decoded { text, lossy } = read(path, "--body", MAX_BODY_MB)?;
    if lossy || is_wide(&text) {
        return Err(not_text(path));
    }
    match serde_json::from_str::<IgnoredAny>(&text) {
        Ok(_) => Ok(text),
        Err(error) => Err(Exit::usage(format!(
            "{file} is not JSON: {error}. Correct it, or leave out --body to send the type's \
             example."
        ))),
    }
}

/// It counts the bytes that it reads, because a pipe or a device has no size and may never end.
fn read_at_most(megabytes: u64, input: impl Read, path: &Path, flag: &str) -> Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), megabytes << 20);
    let read = input.take(limit + 1).read_to_end(&mut bytes);
    if read.map_err(|error| unreadable(path, flag, &error))? as u64 > limit {
        let file = name(path);
        return Err(Exit::usage(format!("{file} is larger than {megabytes} MB. Shorten it.")));
    }
    Ok(bytes)
}

/// UTF-16 with no byte order mark is well-formed UTF-8, but full of NULs.
fn is_wide(text: &str) -> bool {
    text.contains('\0')
}

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

fn name(path: &Path) -> String {
    if is_stdin(path) { "The input".to_owned() } else { path.display().to_string() }
}

fn not_text(path: &Path) -> Exit {
    Exit::usage(format!("{} is not UTF-8 text. Save it as UTF-8.", name(path)))
}

fn unreadable(path: &Path, flag: &str, error: &io::Error) -> Exit {
    Exit::usage(format!("{} cannot be read: {error}. Check the path after {flag}.", path.display()))
}
