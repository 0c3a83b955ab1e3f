//! Events as JSON Lines, out and in. `docs/search.md` describes the format, which can only gain fields.

mod export;
mod import;

pub(crate) use export::export;
pub(crate) use import::import;

use serde::{Deserialize, Serialize};

use crate::domain::{Headers, Hold, Origin, Timestamp};

/// Every field that an export writes.
const FIELDS: [&str; 22] = [
    "key",
    "signature",
    "forward",
    "id",
    "endpoint",
    "type",
    "occurred_at",
    "received_at",
    "origin",
    "scheme",
    "starred",
    "hold",
    "hold_detail",
    "method",
    "path",
    "query",
    "public_url",
    "unverified",
    "content_type",
    "headers",
    "body",
    "body_base64",
];

/// What an import reads of a line. Only the body is needed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Line {
    id: Option<String>,
    endpoint: Option<String>,
    #[serde(rename = "type")]
    event_type: Option<String>,
    occurred_at: Option<Timestamp>,
    received_at: Option<Timestamp>,
    origin: Option<Origin>,
    scheme: Option<String>,
    starred: bool,
    hold: Option<Hold>,
    hold_detail: Option<String>,
    method: Option<String>,
    path: Option<String>,
    query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    public_url: Option<String>,
    /// It may be from a stranger, so it is not signed here either.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unverified: bool,
    content_type: Option<String>,
    headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<String>,
    /// In place of `body`, where that is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    body_base64: Option<String>,
}
