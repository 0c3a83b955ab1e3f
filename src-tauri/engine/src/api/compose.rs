//! Sends an edited copy of an event, or a new event.

use super::Engine;
use crate::{
    domain::{
        Base, Composed, Composition, Error, Headers, Message, Origin, ReplayPlan, Result, Scheme,
        body::Body,
        event_type_of,
        signature::{self, Arrival, Verdict},
    },
    store::{
        endpoints,
        events::{
            self,
            arrivals::{self, Home, Provenance},
        },
        queue::replays,
    },
    work::{
        forward::{check_header, signable_webhook},
        replay::{self, Picker},
    },
};

const MAX_BODY_MB: usize = 64;

impl Engine {
    /// Stores a new event and sends it. Nothing is stored if no route would take it. The original
    /// is not changed, and cannot be edited while it is held.
    pub async fn compose(&self, composition: Composition) -> Result<Composed> {
        let Composition { base, event_type, headers, body, to } = composition;
        if body.as_ref().is_some_and(|body| body.len() > MAX_BODY_MB << 20) {
            return Err(Error::invalid(
                format!("The body is larger than {MAX_BODY_MB} MB."),
                "Shorten it.",
            ));
        }
        let picker =
            Picker::new(ReplayPlan { to, include_made: true, ..Default::default() }, self.now())?;
        let (scheme, original) = match base {
            Base::Edit { original, .. } => {
                let webhook = signable_webhook(&self.core, original).await?;
                (webhook.scheme, Some(webhook))
            }
            Base::New { endpoint } => {
                (Scheme::of(&headers).unwrap_or(self.scheme_of(endpoint).await?), None)
            }
        };
        let wants_same_id = matches!(base, Base::Edit { same_id: true, .. });
        let original_id = original.as_ref().map(|webhook| webhook.id().to_owned());
        let (original_headers, bytes) =
            original.map(|webhook| (webhook.headers, webhook.body)).unwrap_or_default();
        let typed = headers.clone();
        let mut headers = unsigned(scheme, headers)?;
        let body = body.map_or(bytes, Into::into);
        let event_type =
            event_type.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        // An id in the body is the event's id, whatever was asked for.
        let in_body = scheme.id_in_body(&Body::new(&body, None));
        let same_id = original_id.clone().filter(|_| wants_same_id);
        let id = in_body.or(same_id).unwrap_or_else(signature::make_id);
        scheme.set_id(&mut headers, &id);
        let kept_id = !wants_same_id && Some(&id) == original_id.as_ref();
        let replaced_headers = typed.iter().any(|(name, value)| {
            let (name, value) = (name.trim(), value.trim());
            let is_among = |others: &Headers| {
                others.iter().any(|other| other.0.eq_ignore_ascii_case(name) && other.1 == value)
            };
            !is_among(&headers) && !is_among(&original_headers)
        });
        if let Some(event_type) = &event_type {
            scheme.set_event_type(&mut headers, event_type);
        }
        let event_type = event_type
            .or_else(|| event_type_of(&headers, &Body::new(&body, headers.get("content-type"))));
        let message = Message {
            id: Some(id),
            event_type,
            scheme,
            occurred_at: Some(self.now()),
            content_type: headers.get("content-type").map(Into::into),
            headers,
            body,
            ..Message::default()
        };

        let stored = self.core.write(move |core, tx| {
            let (origin, original, endpoint, name) = match base {
                Base::Edit { original, .. } => {
                    let event = events::get(tx, original)?;
                    (Origin::Edited, Some(original), event.endpoint_id, event.endpoint)
                }
                Base::New { endpoint } => {
                    endpoint.map(|id| endpoints::get(tx, id)).transpose()?;
                    (Origin::Composed, None, endpoint, "composed".into())
                }
            };
            let home = endpoint.map_or(Home::Named(&name), Home::Endpoint);
            let from = Provenance { origin, home, original, is_history: false };
            let arrival = Arrival { received_at: core.now(), provider_time: None };
            let key = arrivals::insert(tx, &from, &message, Verdict::UNSIGNED, arrival)?;

            let (choice, replay) = (picker.pick(core, tx, &[key])?, replays::begin(tx)?);
            choice.check()?;
            replay::queue(core, tx, &picker, replay, &choice.picked).map(|()| (key, replay, choice))
        });
        let (event, replay, choice) = stored.await?;
        replay::start_senders(&self.core, replay).await?;
        let signed = choice.count(&self.core).await?.unsigned == 0;
        Ok(Composed { event, replay, signed, kept_id, replaced_headers })
    }
}

/// Removes the signature, which would not match the new body.
fn unsigned(scheme: Scheme, mut headers: Headers) -> Result<Headers> {
    for (name, value) in &mut headers.0 {
        (*name, *value) = (name.trim().into(), value.trim().into());
        check_header(name, value)?;
    }
    scheme.unsign(&mut headers);
    Ok(headers)
}
