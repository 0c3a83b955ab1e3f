//! A line of an export. `docs/importing.md` describes the format, which can only gain fields.

use serde::{Deserialize, Serialize};

use crate::domain::{Headers, Hold, Origin, Stream, Timestamp};

/// Every field that an export writes.
pub(super) const FIELDS: [&str; 23] = [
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
    "stream",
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
pub(super) struct Line {
    pub(super) id: Option<String>,
    pub(super) endpoint: Option<String>,
    #[serde(rename = "type")]
    pub(super) event_type: Option<String>,
    pub(super) occurred_at: Option<Timestamp>,
    pub(super) received_at: Option<Timestamp>,
    pub(super) origin: Option<Origin>,
    pub(super) scheme: Option<String>,
    /// Left out for an endpoint's own stream.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) stream: Option<Stream>,
    pub(super) starred: bool,
    pub(super) hold: Option<Hold>,
    pub(super) hold_detail: Option<String>,
    pub(super) method: Option<String>,
    pub(super) path: Option<String>,
    pub(super) query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) public_url: Option<String>,
    /// It may be from a stranger, so it is not signed here either.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) unverified: bool,
    pub(super) content_type: Option<String>,
    pub(super) headers: Headers,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) body: Option<String>,
    /// In place of `body`, where that is not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) body_base64: Option<String>,
}
