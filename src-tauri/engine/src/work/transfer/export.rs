use std::io::{self, BufWriter, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Serialize;
use serde_json::ser::Formatter;

use super::line::Line;
use crate::{
    domain::{
        Error, EventKey, ExportReport, ForwardState, Progress, Result, Signature, Stream,
        TakenCredentials, names_a_credential,
    },
    store::{Connection, events, search::Search},
};

/// A line of an export. It adds the event's state in this Creel, for people who read the file.
#[derive(Serialize)]
struct Exported {
    key: EventKey,
    signature: Signature,
    forward: ForwardState,
    #[serde(flatten)]
    line: Line,
}

/// The parts that were left out because they may contain a secret.
#[derive(Default)]
struct LeftOut {
    credentials: TakenCredentials,
    bodies: u64,
}

/// Oldest first.
pub(crate) fn export(
    db: &Connection,
    search: &Search,
    out: impl Write,
    progress: &Progress,
) -> Result<ExportReport> {
    let (mut out, mut count, mut left_out) = (BufWriter::new(out), 0, LeftOut::default());
    for key in search.all_keys(db)?.into_iter().take_while(|_| !progress.is_cancelled()) {
        let mut serializer = serde_json::Serializer::with_formatter(&mut out, Ascii);
        exported(db, key, &mut left_out)?.serialize(&mut serializer).map_err(Error::unwritten)?;
        writeln!(out).map_err(Error::unwritten)?;
        count += 1;
        progress.advance(1);
    }
    out.flush().map_err(Error::unwritten)?;
    Ok(ExportReport { events: count, left_out: left_out.describe() })
}

impl LeftOut {
    fn describe(self) -> Option<String> {
        let mut parts = self.credentials.describe();
        parts.extend((self.bodies > 0).then(|| {
            format!("the body of each unreadable event that names one ({})", self.bodies)
        }));
        let parts = parts.join("; and ");
        (!parts.is_empty())
            .then(|| format!("To keep secrets out of it, the export leaves out {parts}."))
    }
}

fn exported(db: &Connection, key: EventKey, left_out: &mut LeftOut) -> Result<Exported> {
    let (event, mut detail_row) = (events::get(db, key)?, events::detail_row(db, key)?);
    let (mut query, mut public_url) = (event.query, detail_row.request.public_url);
    left_out.credentials.take_from(&mut detail_row.headers, &mut query, &mut public_url);
    let mut body = events::body(db, key)?;
    // Such a body is the whole message as it came, with its headers.
    let is_raw_message = event.hold.is_some_and(|hold| !hold.is_releasable());
    if is_raw_message && names_a_credential(&String::from_utf8_lossy(&body)) {
        body.clear();
        left_out.bodies += 1;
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
        scheme: Some(event.scheme.to_string()),
        stream: Some(event.stream).filter(|stream| *stream != Stream::Own),
        starred: event.starred,
        hold: event.hold,
        hold_detail: detail_row.hold_detail,
        method: event.method,
        path: event.path,
        query,
        public_url,
        unverified: event.unverified,
        content_type: detail_row.content_type,
        headers: detail_row.headers,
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
