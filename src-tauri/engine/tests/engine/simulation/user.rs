//! What the user does. Any of it may fail or be cut short by a crash, and is then simply left for
//! the next look.

use axum::http::Request;
use creel_engine::{
    Credentials, EndpointEdit, EndpointState, ErrorCode, Overview, Result, RouteSettings,
    RouteState, Secret,
};

use super::{
    plan::{Act, Credential},
    trace::Fault,
    world::World,
};
use crate::support::credentials;

impl World<'_> {
    pub fn set_up(&mut self) {
        let url = self.wire.reroute(&self.provider.poll_url());
        let credentials = Credentials { url, ..credentials(&self.provider) };
        let added =
            self.ask(|engine| async move { engine.add_endpoint("shop", credentials).await });
        self.endpoint = added.unwrap().unwrap().id;

        for (index, route) in self.plan.routes.iter().enumerate() {
            let settings = RouteSettings {
                event_types: route.event_type.into_iter().map(Into::into).collect(),
                concurrency: route.concurrency,
                max_attempts: route.max_attempts,
                timeout_ms: Some(route.timeout.as_millis() as u64),
                ..RouteSettings::new(self.handlers[index].1.origin())
            };
            let added = self.ask(|engine| async move { engine.add_route(settings.into()).await });
            self.routes.push(added.unwrap().unwrap().id);
        }

        if self.plan.acts.iter().any(|(_, act)| matches!(act, Act::Rotate(..))) {
            let url = self.wire.reroute(&self.sandbox.base_url());
            let key = Secret::new(&self.sandbox.api_key());
            let connected =
                self.ask(|engine| async move { engine.connect_account(Some(&url), key).await });
            connected.unwrap().unwrap();
        }
    }

    /// Does what Creel asks for. Says whether it asked for nothing, and has nothing left to send.
    pub fn tend(&mut self) -> Option<bool> {
        let Overview { mut endpoints, routes, .. } = self.look()?;
        let (endpoint, id) = (endpoints.remove(0), self.endpoint);
        let unanswered = endpoint.notice.filter(|it| it.error.code == ErrorCode::OutcomeUnknown);
        let is_idle = endpoint.state == EndpointState::Live
            && routes.iter().all(|route| route.state == RouteState::UpToDate)
            && unanswered.is_none()
            && !self.is_secret_unknown;

        if self.is_secret_unknown {
            let signing_secret = Some(Secret::new(&self.provider.signing_secret()));
            self.edit("gives the secret", EndpointEdit { signing_secret, ..Default::default() })?;
            self.is_secret_unknown = false;
        } else if let Some(notice) = unanswered {
            let is_secret = notice.error.message.contains("secret");
            self.rotate(if is_secret { Credential::Secret } else { Credential::Token })?;
        } else if endpoint.state == EndpointState::Paused {
            let resumed = self.ask(|engine| async move { engine.resume_endpoint(id).await });
            self.did("resumes the endpoint", resumed)?;
        } else if endpoint.state == EndpointState::NeedsAttention {
            let token = Some(Secret::new(&self.provider.token()));
            self.edit("gives the token", EndpointEdit { token, ..Default::default() })?;
        }
        for route in routes.into_iter().filter(|route| route.state == RouteState::Paused) {
            self.stage.fire(Fault::RoutePaused);
            self.stage.begin_stretch();
            let resumed = self.ask(|engine| async move { engine.resume_route(route.id).await });
            self.did("resumes the route", resumed)?;
        }
        Some(is_idle)
    }

    pub fn rotate(&mut self, credential: Credential) -> Option<()> {
        let (id, provider) = (self.endpoint, self.provider.clone());
        let before = (provider.token(), provider.signing_secret());
        let rotated = self.ask(|engine| async move {
            match credential {
                Credential::Token => engine.rotate_token(id).await,
                Credential::Secret => engine.rotate_secret(id).await,
            }
        });
        if provider.token() != before.0 {
            self.stage.fire(Fault::TokenRotated);
        }
        if provider.signing_secret() != before.1 {
            self.stage.fire(Fault::SecretRotated);
        }
        self.did("rotates", rotated)
    }

    /// Behind Creel's back, and with no grace.
    pub fn rotate_elsewhere(&mut self, credential: Credential) {
        if credential == Credential::Token {
            self.provider.rotate_token();
            return self.stage.fire(Fault::TokenRotatedElsewhere);
        }
        let path = format!("/api/webhook-endpoints/{}/rotate-secret", self.provider.id());
        let request = Request::post(path)
            .header("authorization", format!("Bearer {}", self.sandbox.api_key()))
            .header("content-type", "application/json")
            .body(r#"{"gracePeriodSeconds":0}"#.into());
        assert_eq!(self.outside.block_on(self.wire.ask_sandbox(request.unwrap())).status(), 200);
        self.stage.fire(Fault::SecretRotatedElsewhere);

        self.is_secret_unknown = true;
        for waiting in self.published.iter_mut().rev().take(self.provider.unacknowledged()) {
            waiting.met_unknown_secret = true;
        }
    }

    pub fn poll_now(&mut self) {
        let id = self.endpoint;
        self.ask(|engine| async move { engine.poll_now(id).await });
        self.settle();
    }

    pub fn bring_handler_up(&mut self, route: usize) {
        if self.look().is_some_and(|it| it.routes[route].state == RouteState::Waiting)
            && !self.handlers[route].1.is_open()
        {
            self.stage.fire(Fault::HandlerDown);
        }
        let (handler, port) = &mut self.handlers[route];
        self.outside.block_on(async { port.open(handler.clone()) });
    }

    fn look(&mut self) -> Option<Overview> {
        let overview = self.ask(|engine| async move { engine.overview().await })?;
        Some(overview.expect("the overview should be readable"))
    }

    fn edit(&mut self, what: &str, edit: EndpointEdit) -> Option<()> {
        let id = self.endpoint;
        let edited = self.ask(|engine| async move { engine.edit_endpoint(id, edit).await });
        self.did(what, edited)
    }

    fn did<T>(&self, what: &str, result: Option<Result<T>>) -> Option<()> {
        let result = result?.map(drop).map_err(|error| error.code);
        self.stage.note(format!("the user {what}: {result:?}"));
        result.ok()
    }
}
