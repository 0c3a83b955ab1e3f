//! The reply of webhook.site's API at `/token/ID/requests`, or at the URL of one request.

use bytes::Bytes;
use serde::Deserialize;

use super::{
    entry::{self, Entries, Fault, HeaderLists, Parsed},
    json,
    notes::Notes,
};

const WHAT: &str = "a request that webhook.site captured";

/// It also lists emails and DNS queries, which have other fields.
#[derive(Deserialize)]
struct Kind {
    #[serde(rename = "type")]
    name: Option<String>,
}

#[derive(Deserialize)]
struct Captured {
    method: String,
    url: String,
    headers: HeaderLists,
    content: Option<String>,
    created_at: Option<String>,
}

pub(super) fn read(text: Bytes, notes: &mut Notes) -> Result<Entries, Fault> {
    if json::members(&text).get("is_last_page").is_some_and(|it| it.get() == "false") {
        notes.remark("It is not the last page of the list. Download and import the others too.");
    }
    json::requests(&text, &["data"], |value| parse(value, notes))
}

fn parse(value: &[u8], notes: &mut Notes) -> Parsed {
    if json::parse::<Kind>(value, WHAT)?.name.is_some_and(|name| name != "web") {
        return Ok(None);
    }
    let Captured { method, url, headers, content, created_at } = json::parse(value, WHAT)?;
    let Some(line) = entry::request_line(&method, &url)? else { return Ok(None) };
    let time = entry::time(created_at.map(|in_utc| in_utc + "Z"));
    let message = entry::message(line, headers.into(), content.unwrap_or_default(), time);
    entry::check_length(&message, None, notes)?;
    Ok(Some(message))
}
