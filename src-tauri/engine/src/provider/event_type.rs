//! Finds the type of an event that no provider has named.

use super::github;
use crate::{Headers, body::Body, signature::GITHUB_EVENT, text::excerpt};

/// Where senders put an event's type, outside GitHub.
const KEYS: [&str; 4] = ["type", "event_type", "eventType", "event"];
const HEADER: &str = "x-hookbase-event-type";

pub(crate) fn of_request(headers: &Headers, body: &Body) -> Option<String> {
    let found = match (headers.get(GITHUB_EVENT), headers.get(HEADER)) {
        (Some(event), _) => Some(github::event_type(event, body.top_level("action"))),
        (None, Some(event_type)) => Some(event_type.into()),
        (None, None) => KEYS.iter().find_map(|key| body.top_level(key)),
    };
    found.as_deref().map(excerpt)
}
