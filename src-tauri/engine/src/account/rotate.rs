//! New credentials for an endpoint. The provider shows each only once.

use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::Client;
use crate::{
    AccountEndpoint, EndpointId, Error, ErrorCode, Result, Secret,
    credentials::NewSecrets,
    locks::{Duty, Lock},
    store::{
        Tx, catalog,
        endpoints::{self, Update},
        readings::Subject,
    },
};

/// The longest that Hookbase signs with both secrets. If the reply is lost, this is the time that
/// the user has to rotate again before events are held.
const GRACE_SECONDS: u32 = 86_400;
const SAVE_TRIES: u32 = 5;

impl Client {
    pub(crate) async fn rotate_token(
        &self,
        id: EndpointId,
        remote: &AccountEndpoint,
    ) -> Result<()> {
        let _rotating = self.begin_rotation(id).await?;
        let token = self.new_token(&remote.id, &remote.application_id).await;
        let if_lost = "If it did, the old token is dead. Rotate again: your position is kept.";
        let token = self.unless_lost(id, token, if_lost).await?;
        self.end_rotation(id, NewSecrets::seal(&self.core.vault, Some(token), None).await?).await
    }

    pub(crate) async fn rotate_secret(
        &self,
        id: EndpointId,
        remote: &AccountEndpoint,
    ) -> Result<()> {
        let _rotating = self.begin_rotation(id).await?;
        let secret = self.new_secret(&remote.id, GRACE_SECONDS).await;
        let if_lost = "If it did, the old secret works for one more day. Rotate again before then.";
        let secret = self.unless_lost(id, secret, if_lost).await?;
        self.end_rotation(id, NewSecrets::seal(&self.core.vault, None, Some(secret)).await?).await
    }

    /// While the lock is held, the poller draws no conclusion from a refused token or a strange
    /// signature. The write shows that the disk will take the new value.
    async fn begin_rotation(&self, id: EndpointId) -> Result<Lock> {
        let lock = self.core.locks.take(Duty::Rotate(id), &*self.core.clock).await?;
        let check = self.core.store.write(move |tx| match endpoints::get(tx, id)? {
            endpoint if endpoint.is_saved() => endpoints::update(tx, id, &Update::default()),
            endpoint => Err(Error::invalid(
                format!(
                    "{} is not saved, so its new credentials would have nowhere to go.",
                    endpoint.name
                ),
                "Add the endpoint first.",
            )),
        });
        check.await.map(|()| lock)
    }

    async fn end_rotation(&self, id: EndpointId, secrets: NewSecrets) -> Result<()> {
        let core = self.core.clone();
        let save = move |tx: &Tx| {
            let notice = endpoints::get(tx, id)?
                .notice
                .filter(|n| n.error.code != ErrorCode::OutcomeUnknown);
            endpoints::set_notice(tx, id, notice.as_ref())?;
            secrets.add(&core, tx, id, Update::default()).map(drop)
        };
        self.keep_secret(save).await
    }

    /// A lost reply leaves a notice on the endpoint, since its trouble may show only later.
    async fn unless_lost(
        &self,
        id: EndpointId,
        result: Result<Secret>,
        next_step: &str,
    ) -> Result<Secret> {
        match result {
            Err(cause) if cause.code == ErrorCode::OutcomeUnknown => {
                let message = format!("A rotation went unanswered. {}", cause.message);
                let error = Error::new(cause.code, message, next_step);
                let notice = error.clone().since(self.core.now());
                self.core
                    .store
                    .write(move |tx| endpoints::set_notice(tx, id, Some(&notice)))
                    .await?;
                Err(error)
            }
            other => other,
        }
    }

    /// Writes what cannot be asked for again, and does not give up at the first failure.
    pub(super) async fn keep_secret<T: Send + 'static>(
        &self,
        save: impl FnOnce(&Tx) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        for _ in 1..SAVE_TRIES {
            match self.core.store.write(save.clone()).await {
                Err(error) if error.code == ErrorCode::Storage => {
                    self.core.clock.sleep(Duration::from_secs(1)).await
                }
                other => return other,
            }
        }
        self.core.store.write(save).await
    }

    pub(super) async fn new_token(&self, endpoint: &str, application: &str) -> Result<Secret> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Rotated {
            poll_token: Secret,
        }
        // This route is known only in the form that names the organisation.
        let organization = self.organization_of(application).await?;
        let path =
            ["organizations", &organization, "webhook-endpoints", endpoint, "rotate-poll-token"];
        Ok(self.send::<Rotated>(Method::POST, &path, &json!({})).await?.poll_token)
    }

    pub(super) async fn new_secret(&self, endpoint: &str, grace_seconds: u32) -> Result<Secret> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Rotated {
            secret: Option<Secret>,
            public_key: Option<Secret>,
        }
        let (path, body) = (
            ["webhook-endpoints", endpoint, "rotate-secret"],
            json!({ "gracePeriodSeconds": grace_seconds }),
        );
        let Rotated { secret, public_key } = self.send(Method::POST, &path, &body).await?;
        secret.filter(|secret| !secret.expose().is_empty()).or(public_key).ok_or_else(|| {
            Error::new(
                ErrorCode::OutcomeUnknown,
                "Hookbase's reply has no new secret in it.",
                "Rotate again.",
            )
        })
    }

    async fn organization_of(&self, application: &str) -> Result<String> {
        if let Some(only) = &self.account.organization_id {
            return Ok(only.clone());
        }
        self.read(Subject::Applications).await?;
        let (account, application) = (self.account.id, application.to_owned());
        let found =
            self.core.store.read(move |db| catalog::organization_of(db, account, &application));
        found.await?.ok_or_else(|| Error::gone("application"))
    }
}
