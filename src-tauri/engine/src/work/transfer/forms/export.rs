//! Creel's own export, which is read a line at a time and so can have any size.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, Read},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::IgnoredAny;
use serde_json::error::Category;

use super::entry::{MAX_MB, NOT_UTF_8, check_method};
use crate::{domain::excerpt, work::transfer::line::Line};

pub(crate) const NO_BODY: &str = "It has no body.";

/// The lines that are not blank, each with its number.
pub(crate) struct Lines {
    input: Box<dyn BufRead + Send>,
    number: u64,
    is_after_return: bool,
    has_stopped: bool,
}

pub(crate) struct UsableLine {
    pub(crate) line: Line,
    pub(crate) body: Vec<u8>,
    /// The names of all its fields, known or not.
    pub(crate) fields: BTreeMap<String, IgnoredAny>,
}

impl Iterator for Lines {
    type Item = io::Result<(u64, Result<UsableLine, String>)>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_stopped {
            match self.next_line() {
                Ok(Some(line)) if line.trim_ascii().is_empty() => {}
                Ok(Some(line)) => return Some(Ok((self.number, parse(&line)))),
                Ok(None) => return self.has_stopped.then(|| Ok((self.number, Err(too_long())))),
                Err(error) => return Some(Err(error)),
            }
        }
        None
    }
}

impl Lines {
    pub(crate) fn new(input: impl Read + Send + 'static) -> Self {
        // A byte order mark identifies the UTF-16 that PowerShell writes.
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let input = Box::new(BufReader::new(text));
        Self { input, number: 0, is_after_return: false, has_stopped: false }
    }

    /// A line ends in LF, CRLF or CR. A line that exceeds the limit may never end, so reading stops
    /// there.
    fn next_line(&mut self) -> io::Result<Option<Vec<u8>>> {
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
            self.has_stopped = line.len() + part.len() > MAX_MB << 20;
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

pub(crate) fn too_long() -> String {
    format!("It is longer than {MAX_MB} MB. The import stopped there.")
}

pub(super) fn parse(bytes: &[u8]) -> Result<UsableLine, String> {
    // UTF-16 with no byte order mark is well-formed UTF-8, but full of NULs.
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or(NOT_UTF_8)?;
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
        (None, None) => return Err(NO_BODY.into()),
        (Some(_), Some(_)) => return Err("It has both body and body_base64.".into()),
    };
    line.method.as_deref().map_or(Ok(()), check_method)?;
    if line.path.as_ref().is_some_and(|path| !path.starts_with(['/', '*'])) {
        return Err("Its path does not start with /.".into());
    }
    Ok(UsableLine { line, body, fields: serde_json::from_str(text).unwrap_or_default() })
}
