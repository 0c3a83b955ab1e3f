//! Events, bodies and shapes, without what could be used to forge a request.

use std::collections::HashMap;

use super::{Agent, diff};
use crate::{
    domain::{
        Attempt, Error, EventDetail, EventDiff, EventFilter, EventKey, HIDDEN, Headers, Result,
        Scheme, TypeShape, difference, names_a_credential, names_a_signature,
        query::{Query, Test},
        redact::{Masks, names_a_secret},
    },
    store::{Lane, events},
};

/// The headers that Creel sets on each request.
const ADDED_HEADERS: [&str; 5] = ["accept", "content-length", "content-type", "host", "user-agent"];

impl Agent {
    /// Refuses a term that asks for the value of a credential or a signature by its name.
    pub fn filter(&self, query: &str) -> Result<EventFilter> {
        let parsed = Query::parse(query, self.engine.now())?;
        let is_hidden = |test: &Test| match test {
            Test::Header { name, value: Some(_) } => {
                names_a_credential(name) || names_a_signature(name)
            }
            Test::Body(test) => test.compared_path().is_some_and(|path| names_a_secret(&path)),
            _ => false,
        };
        if parsed.0.iter().flat_map(|term| &term.tests).any(is_hidden) {
            let message = "An agent cannot search by the value of a credential or a signature.";
            return Err(Error::invalid(message, "Leave that term out."));
        }
        Ok(EventFilter::query(query))
    }

    /// What is hidden in a header is also hidden in the replies, which may repeat it.
    pub async fn event(&self, key: EventKey) -> Result<EventDetail> {
        let mut detail = self.engine.event(key).await?;
        let (came_with, scheme) = (detail.headers.clone(), detail.event.scheme);
        let mut masks = self.masks.clone();
        hide(&mut detail.headers, &mut masks, |name, _| is_secret(scheme, name));
        for attempt in detail.forwards.iter_mut().flat_map(|forward| &mut forward.attempts) {
            // A route's own header can take its value from any variable, under any name.
            hide(&mut attempt.request_headers, &mut masks, |name, value| {
                is_secret(scheme, name)
                    || !(is_added(scheme, name) || came_with.get(name) == Some(value))
            });
        }
        let mut replies = HashMap::new();
        for attempt in detail.forwards.iter_mut().flat_map(|forward| &mut forward.attempts) {
            mask_reply(attempt, &masks);
            replies.insert(attempt.id, attempt.response_body.clone());
        }
        // A difference shows only a part of a long value, and a part of a secret cannot be found.
        for change in detail.forwards.iter_mut().flat_map(|forward| &mut forward.change) {
            let [before, after] =
                [change.before, change.after].map(|id| replies.get(&id).map_or("", String::as_str));
            change.differences = difference::between(before.as_bytes(), after.as_bytes(), &[]);
        }
        Ok(detail.masked())
    }

    /// The body as people read it: decompressed, and as UTF-8.
    pub async fn body(&self, key: EventKey) -> Result<String> {
        let masks = self.masks.clone();
        let read = self.engine.core.read(move |_, db| {
            events::with_unpacked(db, key, |unpacked| {
                masks.text(&String::from_utf8_lossy(&unpacked.bytes), unpacked.content_type)
            })
        });
        read.await
    }

    pub async fn diff(&self, before: EventKey, after: EventKey) -> Result<EventDiff> {
        let masks = self.masks.clone();
        let read = self.engine.core.read_in(Lane::List, move |_, db| {
            let side = |key| -> Result<_> {
                let (bytes, is_partial) = diff::readable(db, key)?;
                Ok((masks.text(&String::from_utf8_lossy(&bytes), None), is_partial))
            };
            let ((old, is_old_partial), (new, is_new_partial)) = (side(before)?, side(after)?);
            let alike = match is_old_partial || is_new_partial {
                true => "The bodies start alike. The rest could not be decompressed.",
                false => "The bodies have the same values. Hidden values are not compared.",
            };
            Ok(diff::of(old.as_bytes(), new.as_bytes(), alike))
        });
        read.await
    }

    pub async fn type_shape(&self, event_type: Option<&str>, query: &str) -> Result<TypeShape> {
        let mut shape = self.engine.type_shape(event_type, &self.filter(query)?.query).await?;
        for field in &mut shape.fields {
            // One that is cut short may end in a part of a secret.
            let whole = field.example.as_ref().filter(|example| !example.ends_with('…'));
            field.example = whole.map(|it| self.masks.value(&field.path, it));
        }
        Ok(shape)
    }
}

fn is_secret(scheme: Scheme, name: &str) -> bool {
    names_a_credential(name)
        || names_a_signature(name)
        || scheme.signature_headers().any(|own| own.eq_ignore_ascii_case(name))
}

fn is_added(scheme: Scheme, name: &str) -> bool {
    let of_schemes =
        [scheme, Scheme::default()].map(|it| [it.id_headers(), it.timestamp_headers()]);
    ADDED_HEADERS
        .iter()
        .chain(of_schemes.into_iter().flatten().flatten())
        .any(|added| *added == name)
}

fn hide(headers: &mut Headers, masks: &mut Masks, is_hidden: impl Fn(&str, &str) -> bool) {
    for (_, value) in headers.0.iter_mut().filter(|(name, value)| is_hidden(name, value)) {
        let hidden = std::mem::replace(value, HIDDEN.into());
        if hidden != HIDDEN {
            masks.add(&hidden);
        }
    }
}

fn mask_reply(attempt: &mut Attempt, masks: &Masks) {
    let content_type = attempt.response_headers.get("content-type");
    attempt.response_body = masks.text(&attempt.response_body, content_type);
    attempt.response_headers.0.iter_mut().for_each(|(_, value)| *value = masks.text(value, None));
}
