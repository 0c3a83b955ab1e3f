//! Finds the type of an event that no provider has named.

use super::{Scheme, TypePlace};
use crate::domain::{
    basics::{Headers, excerpt},
    body::Body,
};

/// Hookbase adds this to the requests that it relays.
const RELAY_HEADER: &str = "x-hookbase-event-type";
/// The keys under which senders commonly put the type.
const COMMON_KEYS: [&str; 4] = ["type", "event_type", "eventType", "event"];

/// A vendor's type header counts in any scheme, because a relay may have signed the request again.
pub(crate) fn event_type_of(headers: &Headers, body: &Body) -> Option<String> {
    let in_header = |scheme: &Scheme| {
        let TypePlace::Header { name, action } = scheme.rules().event_type else { return None };
        Some(match (headers.get(name)?, action.and_then(|key| body.top_level(key))) {
            (event, Some(action)) => format!("{event}.{action}"),
            (event, None) => event.into(),
        })
    };
    let own_key = Scheme::of(headers).and_then(|scheme| match scheme.rules().event_type {
        TypePlace::Body(key) => Some(key),
        TypePlace::Header { .. } => None,
    });
    let found = Scheme::ALL
        .iter()
        .find_map(in_header)
        .or_else(|| headers.get(RELAY_HEADER).map(Into::into))
        .or_else(|| own_key.into_iter().chain(COMMON_KEYS).find_map(|key| body.top_level(key)));
    found.as_deref().map(excerpt)
}

impl Scheme {
    pub(crate) fn type_header(self) -> Option<&'static str> {
        match self.rules().event_type {
            TypePlace::Header { name, .. } => Some(name),
            TypePlace::Body(_) => None,
        }
    }

    /// Does nothing if the scheme has the type in the body, which Creel never alters.
    pub(crate) fn set_event_type(self, headers: &mut Headers, event_type: &str) {
        if let TypePlace::Header { name, action } = self.rules().event_type {
            let before_action = action.and(event_type.split('.').next());
            headers.set(name, before_action.unwrap_or(event_type));
        }
    }
}
