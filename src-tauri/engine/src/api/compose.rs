//! Sends an edited copy of an event, or a new event.

use super::Engine;
use crate::{
    domain::{Base, Caveat, Composed, Composition, RequestEdit, Result, Scheme, fitting_schemes},
    store::{queue::Webhook, state::schemes},
    work::{
        forward::signable_webhook,
        replay::{self, Draft, Made, Picker},
    },
};

impl Engine {
    /// Stores a new event and sends it. Nothing is stored if no route would take it. The original
    /// is not changed, and cannot be edited while it is held.
    pub async fn compose(&self, composition: Composition) -> Result<Composed> {
        self.compose_request(composition, RequestEdit::default()).await
    }

    /// As [`Self::compose`], and also sets the request's method, path and query.
    pub async fn compose_request(
        &self,
        composition: Composition,
        request: RequestEdit,
    ) -> Result<Composed> {
        let Composition { base, event_type, headers, body, to } = composition;
        let picker = Picker::for_made(to, self.now())?;
        let original = match base {
            Base::Edit { original, .. } => signable_webhook(&self.core, original).await?,
            Base::New { endpoint } => {
                let own = self.core.store.read(schemes::own).await?;
                let scheme = match &request.scheme {
                    Some(name) => Some(Scheme::named(name, &own)?),
                    None => fitting_schemes(&headers, &own).first().copied(),
                };
                let scheme = scheme.unwrap_or(self.scheme_of(endpoint).await?);
                Webhook { scheme, ..Webhook::default() }
            }
        };
        let draft = Draft { base, event_type, headers, body, request };
        let Made { mut message, kept_id, replaced_headers } =
            draft.apply_to(original, self.now())?;
        if let Some(token) = self.core.vault.take_token(&mut message.headers).await? {
            message.request.token = Some(token);
        }
        let is_outdated = message.scheme.is_expired(&message.headers, &message.body, self.now());
        let caveat = match Caveat::of(message.scheme, message.request.is_guarded) {
            Some(Caveat::TimeInBody) if !is_outdated => None,
            caveat => caveat,
        };

        let sent = replay::send_made(&self.core, vec![message], base, picker).await?;
        let (event, replay) = (sent.keys[0], sent.replay);
        let signed = sent.has_secrets && matches!(caveat, None | Some(Caveat::TimeInBody));
        Ok(Composed { event, replay, signed, caveat, kept_id, replaced_headers })
    }
}
