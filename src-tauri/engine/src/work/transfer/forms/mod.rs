//! The forms that a file can have, one module each. A module finds what the file says, and leaves
//! ids, types and schemes to `read`.

mod curl;
pub(super) mod detect;
pub(super) mod entry;
pub(super) mod export;
mod har;
mod json;
mod ngrok;
pub(super) mod notes;
mod payload;
mod webhook_site;

use std::io::{self, Cursor, Read};

use bytes::Bytes;
use entry::{Entries, Entry, Fault, MAX_MB, NOT_UTF_8};
use notes::Notes;

use crate::domain::ImportForm;

/// How much of a file is read to see whether it is an export.
const HEAD_BYTES: usize = 1 << 20;

pub(super) enum Opened {
    Export(export::Lines),
    Other(Entries),
}

/// Reads `input` in the `chosen` form, or else in the one that its content shows.
pub(super) fn open(
    mut input: Box<dyn Read + Send>,
    chosen: Option<ImportForm>,
    notes: &mut Notes,
) -> io::Result<Opened> {
    let mut bytes = Vec::new();
    let mut is_export = chosen == Some(ImportForm::Export);
    if chosen.is_none() {
        input.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut bytes)?;
        is_export = detect::starts_an_export(&bytes);
    }
    if !is_export {
        let room = (MAX_MB << 20) + 1 - bytes.len();
        input.by_ref().take(room as u64).read_to_end(&mut bytes)?;
        // The first line of an export can be longer than the head.
        is_export = chosen.is_none()
            && bytes.len() > MAX_MB << 20
            && detect::starts_a_long_line(&bytes[..HEAD_BYTES])
            && detect::starts_an_export(&bytes);
    }
    if is_export {
        return Ok(Opened::Export(export::Lines::new(Cursor::new(bytes).chain(input))));
    }
    let opened = open_whole(bytes.into(), chosen, notes);
    Ok(opened.unwrap_or_else(|fault| Opened::Other(Box::new([Entry::from(fault)].into_iter()))))
}

fn open_whole(
    bytes: Bytes,
    chosen: Option<ImportForm>,
    notes: &mut Notes,
) -> Result<Opened, Fault> {
    if bytes.len() > MAX_MB << 20 {
        let message =
            format!("The file is larger than {MAX_MB} MB, which only an export can be. Split it.");
        return Err(Fault { line: 1, message });
    }
    let form = chosen.map_or_else(|| detect::form_of(&bytes, notes), Ok)?;
    let entries = match form {
        ImportForm::Export => return Ok(Opened::Export(export::Lines::new(Cursor::new(bytes)))),
        ImportForm::Har => har::read(as_utf8(bytes)?, notes)?,
        ImportForm::Curl => curl::read(&as_utf8(bytes)?, notes)?,
        ImportForm::Ngrok => ngrok::read(as_utf8(bytes)?)?,
        ImportForm::WebhookSite => webhook_site::read(as_utf8(bytes)?, notes)?,
        ImportForm::Array => payload::each_element(as_utf8(bytes)?)?,
        ImportForm::Lines => payload::each_line(as_utf8(bytes)?),
        ImportForm::Payload => payload::whole(bytes, notes),
    };
    Ok(Opened::Other(entries))
}

/// Returns the text without its byte order mark, which may say that it is UTF-16.
fn as_utf8(bytes: Bytes) -> Result<Bytes, Fault> {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, true) => {
            let before = text.split('\u{fffd}').next().unwrap_or_default();
            Err(Fault { line: 1 + entry::line_ends(before.as_bytes()), message: NOT_UTF_8.into() })
        }
        (std::borrow::Cow::Borrowed(text), ..) => Ok(bytes.slice_ref(text.as_bytes())),
        (text, ..) => Ok(text.into_owned().into()),
    }
}
