//! The reply of the ngrok agent's API at `/api/requests/http`, or at the URL of one request.

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use httparse::Status;
use serde::Deserialize;

use super::{
    entry::{self, Entries, Fault, Parsed},
    json,
};
use crate::domain::{Headers, to_text};

const CUT_OFF: &str = "Its body is cut off, because ngrok keeps only the start of a large one. \
                       Capture it again, for example with a local endpoint.";

#[derive(Deserialize)]
struct Captured {
    start: Option<String>,
    request: CapturedRequest,
}

#[derive(Deserialize)]
struct CapturedRequest {
    method: String,
    uri: String,
    /// The whole request as it was on the wire, in base64.
    raw: String,
}

pub(super) fn read(text: Bytes) -> Result<Entries, Fault> {
    json::requests(&text, &["requests"], parse)
}

fn parse(value: &[u8]) -> Parsed {
    let Captured { start, request } = json::parse(value, "a request that ngrok captured")?;
    let Some(mut line) = entry::request_line(&request.method, &request.uri)? else {
        return Ok(None);
    };
    let raw = BASE64_STANDARD.decode(request.raw).or(Err("Its field raw is not base64."))?;
    let (headers, rest) = split(&raw).ok_or("Its field raw is not an HTTP request.")?;
    let body = match (headers.get("transfer-encoding"), entry::declared_length(&headers)) {
        (Some(coding), _) if coding.eq_ignore_ascii_case("chunked") => join_chunks(rest),
        (_, Some(length)) if length > rest.len() => None,
        _ => Some(rest.to_vec()),
    };
    let host = headers.get("x-forwarded-host").or(headers.get("host"));
    if let (Some(scheme), Some(host), None) =
        (headers.get("x-forwarded-proto"), host, &line.public_url)
    {
        line.public_url = Some(format!("{scheme}://{host}{}", request.uri));
    }
    Ok(Some(entry::message(line, headers, body.ok_or(CUT_OFF)?, entry::time(start))))
}

/// Returns the headers, and what follows them. The request line is passed over, because ngrok may
/// write HTTP/2.0 in it.
fn split(raw: &[u8]) -> Option<(Headers, &[u8])> {
    const MAX_HEADERS: usize = 1000;
    let rest = &raw[raw.iter().position(|byte| *byte == b'\n')? + 1..];
    let mut room = vec![httparse::EMPTY_HEADER; MAX_HEADERS];
    let Status::Complete((length, headers)) = httparse::parse_headers(rest, &mut room).ok()? else {
        return None;
    };
    let pairs = headers.iter().map(|header| (header.name.into(), to_text(header.value)));
    Some((Headers(pairs.collect()), &rest[length..]))
}

/// `None` if the last chunk is missing.
fn join_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    loop {
        let Status::Complete((start, size)) = httparse::parse_chunk_size(rest).ok()? else {
            return None;
        };
        if size == 0 {
            return Some(body);
        }
        let (chunk, after) = rest[start..].split_at_checked(size.try_into().ok()?)?;
        body.extend_from_slice(chunk);
        rest = after.strip_prefix(b"\r\n")?;
    }
}
