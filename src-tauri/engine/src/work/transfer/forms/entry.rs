//! What a form yields, and the rules that all forms with whole requests share.

use std::collections::BTreeMap;

use bytes::Bytes;
use chrono::{DateTime, Utc};
use reqwest::Method;
use serde::Deserialize;

use super::notes::Notes;
use crate::domain::{Headers, Message, Request, Timestamp, only_reads};

/// The most that is held in memory: a line of an export, or a whole file in another form.
pub(super) const MAX_MB: usize = 256;
const MAX_REQUESTS: usize = 100_000;
pub(super) const NOT_UTF_8: &str = "It is not UTF-8 text. Save the file as UTF-8.";

pub(crate) type Entries = Box<dyn Iterator<Item = Entry> + Send>;
/// A message, `None` for something that is not a webhook, or why it cannot be read.
pub(crate) type Parsed = Result<Option<Message>, String>;

pub(crate) struct Entry {
    /// The line on which it starts.
    pub(crate) line: u64,
    pub(crate) parsed: Parsed,
}

/// Why nothing in a file can be read.
pub(crate) struct Fault {
    pub(crate) line: u64,
    pub(crate) message: String,
}

impl From<Fault> for Entry {
    fn from(Fault { line, message }: Fault) -> Self {
        Self { line, parsed: Err(message) }
    }
}

/// Headers as an object that has a list of values for each name.
#[derive(Default, Deserialize)]
pub(super) struct HeaderLists(BTreeMap<String, Vec<Option<String>>>);

impl From<HeaderLists> for Headers {
    fn from(lists: HeaderLists) -> Self {
        let pairs = lists.0.into_iter().flat_map(|(name, values)| {
            values.into_iter().map(move |value| (name.clone(), value.unwrap_or_default()))
        });
        Self(pairs.collect())
    }
}

pub(super) fn line_ends(text: &[u8]) -> u64 {
    let ends_line = |&(at, byte): &(usize, &u8)| match byte {
        b'\r' => text.get(at + 1) != Some(&b'\n'),
        other => *other == b'\n',
    };
    text.iter().enumerate().filter(ends_line).count() as u64
}

pub(super) fn check_method(method: &str) -> Result<(), String> {
    Method::from_bytes(method.as_bytes())
        .map(drop)
        .or(Err("Its method is not an HTTP method.".into()))
}

/// Returns `None` if it cannot be a webhook. `url` is a whole URL or a path, and keeps its spelling.
pub(super) fn request_line(method: &str, url: &str) -> Result<Option<Request>, String> {
    let method = method.to_ascii_uppercase();
    check_method(&method)?;
    if only_reads(&method) || ["OPTIONS", "CONNECT", "TRACE"].contains(&method.as_str()) {
        return Ok(None);
    }
    let url = url.split('#').next().unwrap_or_default();
    let (target, public_url) = match url.split_once("://") {
        _ if url.starts_with('/') => (url, None),
        Some((scheme, rest))
            if ["http", "https"].iter().any(|it| scheme.eq_ignore_ascii_case(it)) =>
        {
            let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
            // A user name and a password are not part of the URL that is sent.
            let host = authority.rsplit('@').next().unwrap_or_default();
            (target, Some(format!("{scheme}://{host}{target}")))
        }
        _ => return Err("Its URL does not start with http:// or https://.".into()),
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Ok(Some(Request {
        method: Some(method),
        path: Some(if path.is_empty() { "/" } else { path }.into()),
        query: (!query.is_empty()).then(|| query.into()),
        public_url,
        ..Request::default()
    }))
}

pub(super) fn message(
    request: Request,
    headers: Headers,
    body: impl Into<Bytes>,
    occurred_at: Option<Timestamp>,
) -> Message {
    let content_type = headers.get("content-type").map(Into::into);
    Message { request, headers, content_type, occurred_at, body: body.into(), ..Message::default() }
}

/// It takes more of ISO 8601 than [`Timestamp::parse`] does, such as the offset `+0100`.
pub(super) fn time(text: Option<String>) -> Option<Timestamp> {
    text?.parse::<DateTime<Utc>>().ok().map(Into::into)
}

pub(super) fn declared_length(headers: &Headers) -> Option<usize> {
    headers.get("content-length")?.trim().parse().ok()
}

/// Tools leave out large bodies and uploads, and alter bytes that are not text. `listed_size` is
/// the size that the tool itself gives for the body.
pub(super) fn check_length(
    message: &Message,
    listed_size: Option<usize>,
    notes: &mut Notes,
) -> Result<(), String> {
    let listed_size = listed_size.filter(|_| message.body.is_empty());
    let length = declared_length(&message.headers).or(listed_size);
    match length.filter(|length| *length != message.body.len()) {
        Some(length) if message.body.is_empty() => Err(format!(
            "It had a body of {length} bytes, which the file does not hold. Capture it again, \
             for example with a local endpoint."
        )),
        Some(_) => {
            notes.remark(
                "A body does not have the length that its Content-Length header gives, so it may \
                 not be what was sent. Creel takes it as the file has it.",
            );
            Ok(())
        }
        None => Ok(()),
    }
}

/// Sorts the requests by their times, if all have one. A fault gains the request's number, because
/// the whole file may be one line.
pub(super) fn oldest_first(entries: impl Iterator<Item = Entry>) -> Result<Entries, Fault> {
    let (mut requests, mut others) = (Vec::new(), Vec::new());
    for (index, Entry { line, parsed }) in entries.enumerate() {
        if index == MAX_REQUESTS {
            let message = format!("The file has more than {MAX_REQUESTS} requests. Split it.");
            return Err(Fault { line, message });
        }
        match parsed.map_err(|why| format!("Request {}: {why}", index + 1)) {
            Ok(Some(message)) => requests.push((line, message)),
            parsed => others.push(Entry { line, parsed }),
        }
    }
    let time = |(_, message): &(u64, Message)| message.occurred_at;
    if requests.iter().all(|request| time(request).is_some()) {
        // In a list that has the newest first, so have the requests that share a time.
        if requests.is_sorted_by(|a, b| time(a) >= time(b)) && !requests.is_sorted_by_key(time) {
            requests.reverse();
        }
        requests.sort_by_key(time);
    }
    let requests = requests.into_iter().map(|(line, it)| Entry { line, parsed: Ok(Some(it)) });
    Ok(Box::new(others.into_iter().chain(requests)))
}
