//! Finds the type of an event that no provider has named.

use super::{Scheme, rules::TypePlace};
use crate::domain::{
    basics::{Headers, excerpt},
    body::Body,
};

/// Hookbase adds this to the requests that it relays.
const RELAY_HEADER: &str = "x-hookbase-event-type";
/// The keys under which senders commonly put the type.
const COMMON_KEYS: [&str; 5] = ["type", "event_type", "eventType", "event", "object_kind"];

pub(crate) fn event_type_of(headers: &Headers, body: &Body) -> Option<String> {
    find_type(Scheme::of(headers), headers, body)
}

/// A vendor's type header counts in any scheme, because a relay may have signed the request again.
fn find_type(scheme: Option<Scheme>, headers: &Headers, body: &Body) -> Option<String> {
    let with_action =
        |found: String, action: Option<&str>| match action.and_then(|key| body.top_level(key)) {
            Some(action) => format!("{found}.{action}"),
            None => found,
        };
    let in_header = |scheme: Scheme| {
        let TypePlace::Headers { names, action } = scheme.rules().event_type else { return None };
        Some(with_action(names.iter().find_map(|name| headers.get(name))?.into(), action))
    };
    let in_body = |scheme: Scheme| {
        let TypePlace::Body { paths, action } = scheme.rules().event_type else { return None };
        Some(with_action(paths.iter().find_map(|path| body.at(path))?, action))
    };
    let found = Scheme::all()
        .find_map(in_header)
        .or_else(|| headers.get(RELAY_HEADER).map(Into::into))
        .or_else(|| scheme.and_then(in_body))
        .or_else(|| COMMON_KEYS.into_iter().find_map(|key| body.top_level(key)))
        .or_else(|| body.own_type());
    found.as_deref().map(excerpt)
}

impl Scheme {
    /// As [`event_type_of`], for a request whose scheme is known although it has no signature yet.
    pub(crate) fn event_type(self, headers: &Headers, body: &Body) -> Option<String> {
        find_type(Some(self), headers, body)
    }

    /// Adds what the vendor's verifier wants besides the id and the signature, if that is missing.
    pub(crate) fn add_missing_headers(self, headers: &mut Headers, event_type: Option<&str>) {
        if let (TypePlace::Headers { names, .. }, Some(event_type)) =
            (self.rules().event_type, event_type)
            && names.iter().all(|name| headers.get(name).is_none())
        {
            self.set_event_type(headers, event_type);
        }
        for (name, value) in self.rules().sample_headers {
            if headers.get(name).is_none() {
                headers.set(name, *value);
            }
        }
    }

    /// Does nothing if the scheme has the type in the body, which Creel never alters.
    pub(crate) fn set_event_type(self, headers: &mut Headers, event_type: &str) {
        if let TypePlace::Headers { names, action } = self.rules().event_type {
            let name = names.iter().find(|name| headers.get(name).is_some()).unwrap_or(&names[0]);
            let before_action = action.and(event_type.split('.').next());
            headers.set(name, before_action.unwrap_or(event_type));
        }
    }
}
