use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use encoding_rs_io::DecodeReaderBytesBuilder;
use reqwest::Method;
use serde::de::IgnoredAny;
use serde_json::error::Category;
use sha2::{Digest, Sha256};

use super::{FIELDS, Line};
use crate::{
    domain::{
        BadLine, Error, ErrorCode, Flaw, Imported, Message, Origin, Progress, Request, Result,
        Scheme, Sealed, Timestamp,
        body::{Body, Unpacked},
        event_type_of, excerpt, fitting_schemes,
        signature::{Arrival, Verdict},
    },
    store::{
        Tx,
        events::{
            self,
            arrivals::{self, Home, Provenance},
        },
        state::schemes,
    },
    work::{bulk::Bulk, core::Core},
};

const MAX_LINE_MB: usize = 256;
const LISTED_BAD_LINES: usize = 100;
const LISTED_FIELDS: usize = 20;
/// A batch ends at this many lines or at the size below, whichever comes first.
const BATCH_LINES: usize = 500;
const BATCH_BYTES: usize = 4 << 20;

pub(crate) async fn import(
    core: &Arc<Core>,
    input: impl Read + Send + 'static,
    progress: Progress,
) -> Result<Imported> {
    // A byte order mark identifies the UTF-16 that PowerShell writes.
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    let input = BufReader::new(text);
    let mut lines = Lines { input, number: 0, is_after_return: false, has_stopped: false };
    let mut imported = Imported::default();
    let bulk = Bulk::reporting_to(core, progress.clone());
    while !progress.is_cancelled() {
        let batch;
        (lines, batch) = tokio::task::spawn_blocking(move || {
            let batch = lines.next_batch();
            (lines, batch)
        })
        .await?;
        let mut batch = batch.map_err(|error| unread(&error, &imported))?;
        if batch.is_empty() {
            break;
        }
        for usable in batch.iter_mut().flat_map(|(_, parsed)| parsed) {
            usable.token = core.vault.take_token(&mut usable.line.headers).await?;
        }
        let store = bulk.each(batch, imported, |core, tx, lines, imported| {
            let own_schemes = schemes::own(tx)?;
            for (number, line) in lines {
                add(tx, number, line, &own_schemes, core.now(), imported)?;
            }
            Ok(())
        });
        imported = store.await?;
    }
    if lines.has_stopped {
        let message = format!("It is longer than {MAX_LINE_MB} MB. The import stopped there.");
        imported.bad += 1;
        imported.bad_lines.push(BadLine { line: lines.number, message });
    }
    imported.warning = (!imported.ignored_fields.is_empty()).then(|| {
        format!(
            "Creel ignored these fields: {}. It stores only the field \"body\" as an event's body. \
             If each line is a whole webhook, put it in \"body\" as a string.",
            imported.ignored_fields.join(", ")
        )
    });
    Ok(imported)
}

/// A line, or why it cannot be used.
type Parsed = Result<UsableLine, String>;

struct UsableLine {
    line: Line,
    body: Vec<u8>,
    token: Option<Sealed>,
    /// The names of all its fields, known or not.
    fields: BTreeMap<String, IgnoredAny>,
}

struct Lines<R> {
    input: R,
    number: u64,
    is_after_return: bool,
    has_stopped: bool,
}

impl<R: BufRead> Lines<R> {
    /// Returns the next lines with their numbers, without blank ones. It is empty at the end of the
    /// file.
    fn next_batch(&mut self) -> io::Result<Vec<(u64, Parsed)>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH_LINES
            && bytes < BATCH_BYTES
            && let Some(line) = self.next_line()?
        {
            bytes += line.len();
            batch.extend((!line.trim_ascii().is_empty()).then(|| (self.number, parse(&line))));
        }
        Ok(batch)
    }

    /// A line ends in LF, CRLF or CR. A line that exceeds the limit may never end, so reading stops
    /// there.
    fn next_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        if self.has_stopped {
            return Ok(None);
        }
        if std::mem::take(&mut self.is_after_return) && self.input.fill_buf()?.starts_with(b"\n") {
            self.input.consume(1);
        }
        if self.input.fill_buf()?.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        let mut line = Vec::new();
        loop {
            let buffer = self.input.fill_buf()?;
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let part = &buffer[..end.unwrap_or(buffer.len())];
            self.has_stopped = line.len() + part.len() > MAX_LINE_MB << 20;
            if self.has_stopped {
                return Ok(None);
            }
            line.extend_from_slice(part);
            self.is_after_return = end.is_some_and(|at| buffer[at] == b'\r');
            let used = end.map_or(buffer.len(), |at| at + 1);
            self.input.consume(used);
            if end.is_some() || used == 0 {
                return Ok(Some(line));
            }
        }
    }
}

fn parse(bytes: &[u8]) -> Parsed {
    // UTF-16 with no byte order mark is well-formed UTF-8, but full of NULs.
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or("It is not UTF-8 text. Save the file as UTF-8.")?;
    // Files that were joined keep their byte order marks.
    let text = text.trim_start_matches('\u{feff}').trim();
    if !text.starts_with('{') || text == "{" {
        return Err(
            "It is not one whole JSON object. Each event goes on a line of its own, unformatted."
                .into(),
        );
    }
    let mut line: Line = serde_json::from_str(text).map_err(|error| {
        let cause = excerpt(&error.to_string().replace(" at line 1 column ", " at column "));
        match error.classify() {
            Category::Eof => "It ends too soon. It may have been cut off, or wrapped.".to_owned(),
            Category::Data => format!("It is not an event as Creel exports them: {cause}."),
            _ => format!("It is not JSON: {cause}."),
        }
    })?;
    let body = match (line.body.take(), line.body_base64.take()) {
        (Some(text), None) => text.into_bytes(),
        (None, Some(encoded)) => {
            BASE64_STANDARD.decode(encoded).or(Err("Its body_base64 is not base64."))?
        }
        (None, None) => return Err("It has no body.".into()),
        (Some(_), Some(_)) => return Err("It has both body and body_base64.".into()),
    };
    if line.method.as_ref().is_some_and(|method| Method::from_bytes(method.as_bytes()).is_err()) {
        return Err("Its method is not an HTTP method.".into());
    }
    if line.path.as_ref().is_some_and(|path| !path.starts_with(['/', '*'])) {
        return Err("Its path does not start with /.".into());
    }
    Ok(UsableLine {
        line,
        body,
        token: None,
        fields: serde_json::from_str(text).unwrap_or_default(),
    })
}

fn add(
    tx: &Tx,
    number: u64,
    parsed: Parsed,
    own_schemes: &[Scheme],
    now: Timestamp,
    imported: &mut Imported,
) -> Result<()> {
    let UsableLine { line, body, token, fields } = match parsed {
        Ok(parsed) => parsed,
        Err(message) => {
            imported.bad += 1;
            if imported.bad_lines.len() < LISTED_BAD_LINES {
                imported.bad_lines.push(BadLine { line: number, message });
            }
            return Ok(());
        }
    };
    for name in fields.keys().filter(|name| !FIELDS.contains(&name.as_str())).map(|it| excerpt(it))
    {
        if imported.ignored_fields.len() < LISTED_FIELDS && !imported.ignored_fields.contains(&name)
        {
            imported.ignored_fields.push(name);
        }
    }
    // A signature needs an id, and the same line must get the same one again.
    let made_up = || format!("msg_{}", hex::encode(&Sha256::digest(&body)[..12]));
    let is_sendable = line.hold.is_none_or(|hold| hold.is_releasable());
    // The name may be that of a scheme which only another Creel has.
    let named = line.scheme.and_then(|name| Scheme::named(&name, own_schemes).ok());
    let mut message = Message {
        id: line.id.filter(|id| !id.is_empty()).or_else(|| is_sendable.then(made_up)),
        event_type: line.event_type,
        occurred_at: line.occurred_at,
        content_type: line.content_type,
        scheme: named
            .or_else(|| fitting_schemes(&line.headers, own_schemes).first().copied())
            .unwrap_or_default(),
        request: Request {
            is_guarded: line.unverified,
            method: line.method,
            path: line.path,
            query: line.query,
            public_url: line.public_url,
            was_let_through: false,
            token,
        },
        headers: line.headers,
        flaw: line
            .hold
            .zip(line.hold_detail)
            .map(|(hold, detail)| Flaw { hold, detail: excerpt(&detail) }),
        body: body.into(),
        delivery: None,
    };
    // An edit can have the same id and bytes as its original, and is still a different event.
    let made = line.origin.filter(|origin| matches!(origin, Origin::Edited | Origin::Composed));
    let made_at = made.and(line.received_at);
    let has_twin =
        |message: &Message| arrivals::has_twin(tx, message, line.hold.is_some(), made_at);
    // The same line may be here already without the type that is filled in below.
    let mut is_here = has_twin(&message)?;
    // An export writes `null` for what an event lacks, and that event must come back as it was.
    if !fields.contains_key("content_type") && message.headers.get("content-type").is_none() {
        let is_json = matches!(Body::new(&message.body, None), Body::Json(_));
        message.content_type = is_json.then(|| "application/json".into());
    }
    if !fields.contains_key("type") {
        let content_type = message.content_type.as_deref().or(message.headers.get("content-type"));
        let encoding = message.headers.get("content-encoding");
        let unpacked = Unpacked::new(&message.body, content_type, encoding);
        message.event_type = event_type_of(&message.headers, &unpacked.body());
        is_here |= has_twin(&message)?;
    }
    if is_here {
        imported.already_here += 1;
        return Ok(());
    }

    let name = line.endpoint.as_deref().map(excerpt).filter(|name| !name.is_empty());
    let home = Home::Named(name.as_deref().unwrap_or("imported"));
    let from = Provenance {
        origin: made.unwrap_or(Origin::Imported),
        home,
        original: None,
        is_history: false,
    };
    let arrival = Arrival { received_at: line.received_at.unwrap_or(now), provider_time: None };
    let key = arrivals::insert(tx, &from, &message, Verdict::unchecked(line.hold), arrival)?;
    events::set_imported_at(tx, key, now)?;
    if line.starred {
        events::star(tx, key, true)?;
    }
    imported.added += 1;
    if !imported.origins.contains(&from.origin) {
        imported.origins.push(from.origin);
    }
    imported.held += u64::from(line.hold.is_some());
    Ok(())
}

fn unread(error: &io::Error, so_far: &Imported) -> Error {
    Error::new(
        ErrorCode::Invalid,
        format!("The file could not be read, after {} events were added: {error}.", so_far.added),
        "Import it again: no event is added twice.",
    )
}
