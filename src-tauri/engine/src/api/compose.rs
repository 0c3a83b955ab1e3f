//! Sends an edited copy of an event, or a new event.

use super::Engine;
use crate::{
    domain::{
        Base, Caveat, Composed, Composition, Origin, ReplayPlan, RequestEdit, Result, Scheme,
        fitting_schemes,
        signature::{Arrival, Verdict},
    },
    store::{
        endpoints,
        events::{
            self,
            arrivals::{self, Home, Provenance},
        },
        queue::{Webhook, replays},
        state::schemes,
    },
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
        let picker =
            Picker::new(ReplayPlan { to, include_made: true, ..Default::default() }, self.now())?;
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
        let signed = choice.count(&self.core).await?.unsigned == 0
            && matches!(caveat, None | Some(Caveat::TimeInBody));
        Ok(Composed { event, replay, signed, caveat, kept_id, replaced_headers })
    }
}
