//! Text files that the user names with a flag.

use std::path::Path;

use serde::de::IgnoredAny;

use crate::exit::{Exit, Result};

pub(super) struct Decoded {
    pub(super) text: String,
    /// Some bytes were no text, and stand as U+FFFD.
    pub(super) lossy: bool,
}

pub(super) fn read(path: &Path, flag: &str) -> Result<Decoded> {
    let bytes = std::fs::read(path).map_err(|error| {
        let file = path.display();
        Exit::usage(format!("{file} cannot be read: {error}. Check the path after {flag}."))
    })?;
    // A byte order mark overrides UTF-8, which covers the UTF-16 that PowerShell writes.
    let (text, _, lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Decoded { text: text.into_owned(), lossy })
}

/// The JSON in the file after `--body`, as it was written.
pub(crate) fn read_body(path: &Path) -> Result<String> {
    let file = path.display();
    let Decoded { text, lossy } = read(path, "--body")?;
    // UTF-16 with no byte order mark is well-formed UTF-8, but full of NULs.
    if lossy || text.contains('\0') {
        return Err(Exit::usage(format!("{file} is not UTF-8 text. Save it as UTF-8.")));
    }
    match serde_json::from_str::<IgnoredAny>(&text) {
        Ok(_) => Ok(text),
        Err(error) => Err(Exit::usage(format!(
            "{file} is not JSON: {error}. Correct it, or leave out --body to send the type's \
             example."
        ))),
    }
}
