//! What the user does to keep Creel going. Whatever fails is left for the next look.

use creel_engine::{Endpoint, EndpointEdit, EndpointState, ErrorCode, Overview, RouteState};

use crate::simulation::{
    kinds::{Action, Fault},
    plan::{Credential, Dice},
    world::World,
};

impl World<'_> {
    /// Does what Creel asks for. Says whether it asked for nothing, and has nothing left to send.
    pub fn tend(&mut self) -> Option<bool> {
        let Overview { endpoints, routes, .. } = self.overview()?;
        let dice = &mut Dice::new(self.plan.seed);
        let mut is_idle = routes.iter().all(|route| route.state == RouteState::UpToDate);
        for endpoint in endpoints {
            let index = self.providers.iter().position(|it| it.endpoint == endpoint.id).unwrap();
            let unanswered = unanswered(&endpoint);
            let has_new_secret = self.providers[index].has_new_secret;
            is_idle &=
                endpoint.state == EndpointState::Live && unanswered.is_none() && !has_new_secret;

            if has_new_secret {
                self.act(Action::CorrectSecret, dice)?;
            } else if let Some(credential) = unanswered {
                self.rotate(index, credential)?;
            } else if endpoint.state == EndpointState::Paused {
                self.act(Action::ResumeEndpoint, dice)?;
            } else if endpoint.state == EndpointState::NeedsAttention {
                self.give_token(index)?;
            }
        }
        for _ in routes.iter().filter(|route| route.state == RouteState::Paused) {
            self.act(Action::ResumeRoute, dice)?;
        }
        Some(is_idle)
    }

    /// Stripe is read only every quarter of an hour when nothing has happened there for a while.
    pub fn hurry_rationed_endpoints(&mut self) {
        let is_rationed = |&index: &usize| self.providers[index].protocol.is_stripe();
        let stripe = self.live_providers().find(is_rationed);
        stripe.into_iter().for_each(|index| self.poll_now(index));
    }

    pub fn rotate(&mut self, index: usize, credential: Credential) -> Option<()> {
        let shown = self.look().overview.endpoints;
        let provider = &self.providers[index];
        let (id, before) = (provider.endpoint, (provider.token(), provider.signing_secret()));
        let is_second = shown.iter().any(|it| it.id == id && unanswered(it) == Some(credential));
        self.model.endpoints.get_mut(&id).unwrap().may_pause_itself =
            is_second && credential == Credential::Secret;
        if credential == Credential::Secret && provider.has_new_secret {
            provider.lose_secret();
        }
        let rotated = self.ask(|engine| async move {
            match credential {
                Credential::Token => engine.rotate_token(id).await,
                Credential::Secret => engine.rotate_secret(id).await,
            }
        });
        self.look();
        self.model.endpoints.get_mut(&id).unwrap().may_pause_itself = false;
        let provider = &self.providers[index];
        if provider.token() != before.0 {
            self.stage.fire(Fault::TokenRotated);
        }
        if provider.signing_secret() != before.1 {
            self.stage.fire(Fault::SecretRotated);
        }
        let result = rotated?.map_err(|error| error.code);
        self.stage.note(format!("the user rotates: {result:?}"));
        result.ok()
    }

    pub fn poll_now(&mut self, index: usize) {
        let id = self.providers[index].endpoint;
        self.ask(|engine| async move { engine.poll_now(id).await });
        self.settle();
    }

    pub fn overview(&mut self) -> Option<Overview> {
        self.read(|engine| async move { engine.overview().await })
    }

    fn give_token(&mut self, index: usize) -> Option<()> {
        let (id, token) =
            (self.providers[index].endpoint, self.providers[index].credentials().token);
        let edit = EndpointEdit { token: Some(token), ..EndpointEdit::default() };
        self.attempt(
            format!("gives {} its token", self.model.endpoints[&id].name),
            |engine| async move { engine.edit_endpoint(id, edit).await.map(drop) },
            |_| {},
        )
    }
}

/// The credential whose rotation got no answer, by the endpoint's notice.
fn unanswered(endpoint: &Endpoint) -> Option<Credential> {
    let notice =
        endpoint.notice.as_ref().filter(|it| it.error.code == ErrorCode::OutcomeUnknown)?;
    Some(if notice.error.message.contains("secret") {
        Credential::Secret
    } else {
        Credential::Token
    })
}
