use std::io::{self, BufWriter, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use rusqlite::Connection;
use serde::Serialize;
use serde_json::ser::Formatter;

use super::Line;
use crate::{
    Error, EventKey, ForwardState, Progress, Result, Signature,
    http::names_a_credential,
    store::{events, search::Search},
};

/// With what is true of the event here alone, for those who read the file.
#[derive(Serialize)]
struct Exported {
    key: EventKey,
    signature: Signature,
    forward: ForwardState,
    #[serde(flatten)]
    line: Line,
}

/// Oldest first. Says how many it wrote.
pub(crate) fn export(
    db: &Connection,
    search: &Search,
    out: impl Write,
    progress: &Progress,
) -> Result<u64> {
    let (mut out, mut count) = (BufWriter::new(out), 0);
    for key in search.all_keys(db)?.into_iter().take_while(|_| !progress.is_cancelled()) {
        let mut serializer = serde_json::Serializer::with_formatter(&mut out, Ascii);
        exported(db, key)?.serialize(&mut serializer).map_err(Error::unwritten)?;
        writeln!(out).map_err(Error::unwritten)?;
        count += 1;
        progress.advance(1);
    }
    out.flush().map_err(Error::unwritten)?;
    Ok(count)
}

fn exported(db: &Connection, key: EventKey) -> Result<Exported> {
    let (event, mut particulars) = (events::get(db, key)?, events::particulars(db, key)?);
    particulars.headers.0.retain(|(name, _)| !names_a_credential(name));
    let mut body = events::body(db, key)?;
    // Such a body is the whole message as it came, with its headers.
    let is_raw_message = event.hold.is_some_and(|hold| !hold.is_releasable());
    if is_raw_message && names_a_credential(&String::from_utf8_lossy(&body)) {
        body.clear();
    }
    let (body, body_base64) = match String::from_utf8(body) {
        Ok(text) => (Some(text), None),
        Err(error) => (None, Some(BASE64_STANDARD.encode(error.as_bytes()))),
    };
    let line = Line {
        id: event.id,
        endpoint: Some(event.endpoint),
        event_type: event.event_type,
        occurred_at: event.occurred_at,
        received_at: Some(event.received_at),
        origin: Some(event.origin),
        scheme: Some(event.scheme),
        starred: event.starred,
        hold: event.hold,
        hold_detail: particulars.hold_detail,
        content_type: particulars.content_type,
        headers: particulars.headers,
        body,
        body_base64,
    };
    Ok(Exported { key, signature: event.signature, forward: event.forward, line })
}

/// Escapes all but printable ASCII, which no code page, editor or terminal can then alter.
struct Ascii;

impl Formatter for Ascii {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut rest = text;
        while let Some((at, c)) = rest.char_indices().find(|&(_, c)| c > '~') {
            out.write_all(&rest.as_bytes()[..at])?;
            c.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
            rest = &rest[at + c.len_utf8()..];
        }
        out.write_all(rest.as_bytes())
    }
}
