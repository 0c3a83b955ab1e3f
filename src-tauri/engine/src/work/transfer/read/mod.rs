//! Turns files into messages that have an id and a scheme. It needs no data folder.

mod files;
mod found;
mod identify;
mod reader;

use std::path::Path;

pub use files::ImportSource;
pub(super) use found::{Found, Item};
pub(super) use reader::Reader;

use crate::domain::{BadLine, Error, ImportOptions, Message, Result, Scheme};

pub(crate) struct FoundMessages {
    /// There is at least one.
    pub(crate) messages: Vec<Message>,
    /// Sentences that tell the user how the files were read, and what was left out.
    pub(crate) notes: Vec<String>,
}

/// Reads a file or a folder as an import would, but stops at the first mistake. It blocks.
pub(crate) fn read_messages(
    path: &Path,
    options: &ImportOptions,
    own_schemes: &[Scheme],
) -> Result<FoundMessages> {
    let sources = vec![ImportSource::Path(path.into())];
    let mut reader = Reader::new(sources, options, own_schemes.into())?;
    let (mut messages, mut untrusted) = (Vec::new(), 0);
    while let Some(item) = reader.next_item()? {
        match item.map_err(mistake)? {
            found if found.hold.is_some() || found.message.request.is_guarded => untrusted += 1,
            found => messages.push(found.message),
        }
    }
    let (report, name) = (reader.report(), files::name_of(path));
    let mut notes = report.notes;
    notes.extend(report.warning);
    if untrusted > 0 {
        notes.push(format!(
            "{name}: Held and unverified events are left out ({untrusted}), because Creel must \
             not sign them."
        ));
    }
    if messages.is_empty() {
        notes.insert(0, format!("{name} holds no event that can be sent."));
        return Err(Error::invalid(notes.join(" "), "Name another file or folder."));
    }
    Ok(FoundMessages { messages, notes })
}

fn mistake(BadLine { file, line, message }: BadLine) -> Error {
    Error::invalid(format!("{file}, line {line}: {message}"), "Correct the file, and try again.")
}
