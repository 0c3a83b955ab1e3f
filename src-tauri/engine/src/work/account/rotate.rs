//! New credentials for an endpoint. The provider shows each only once.

use std::time::Duration;

use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::Client;
use crate::{
    domain::{
        AccountEndpoint, Credential, EndpointId, Error, ErrorCode, Result, Secret, Timestamp,
    },
    store::{
        Tx,
        accounts::{catalog, readings::Subject},
        endpoints::{self, Update},
    },
    support::locks::Duty,
    work::{endpoints::NewSecrets, jobs, status},
};

/// The longest that Hookbase signs with both secrets. If the reply is lost, this is the time that
/// the user has to rotate again before events are held.
const GRACE_SECONDS: u32 = 86_400;
const SAVE_TRIES: u32 = 5;

impl Client {
    pub(crate) async fn rotate(
        &self,
        id: EndpointId,
        remote: &AccountEndpoint,
        credential: Credential,
    ) -> Result<()> {
        // While this is held, the poller draws no conclusion from a refusal or a strange signature.
        let rotating = self.core.locks.take(Duty::Rotate(id), &*self.core.clock).await?;
        let now = self.core.now();
        let undo = self.core.store.write(move |tx| begin(tx, id, credential, now)).await?;

        let new = match credential {
            Credential::Token => self
                .new_token(&remote.id, &remote.application_id)
                .await
                .map(|token| (Some(token), None)),
            Credential::Secret => {
                self.new_secret(&remote.id, GRACE_SECONDS).await.map(|secret| (None, Some(secret)))
            }
        };
        match new {
            Ok((token, secret)) => {
                let (core, secrets) =
                    (self.core.clone(), NewSecrets::seal(&self.core.vault, token, secret).await?);
                let update = move || Update { paused: undo.paused, ..Update::default() };
                let jobs = self.keep_secret(move |tx| secrets.add(&core, tx, id, update())).await?;
                drop(rotating);
                jobs::finish(&self.core, jobs).await.map(drop)
            }
            Err(cause) if cause.code == ErrorCode::OutcomeUnknown => Err(Error {
                next_step: status::rotation_without_answer(credential).next_step,
                ..cause
            }),
            Err(refusal) => {
                let restore = self.core.store.write(move |tx| {
                    endpoints::set_rotated_at(tx, id, credential, undo.rotated_at)?;
                    endpoints::update(tx, id, &Update { paused: undo.paused, ..Update::default() })
                });
                restore.await.and(Err(refusal))
            }
        }
    }

    /// Writes a secret that cannot be fetched again, and retries if that fails.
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

/// What [`begin`] changed.
#[derive(Clone, Copy)]
struct Undo {
    rotated_at: Option<Timestamp>,
    paused: Option<bool>,
}

/// Records the rotation before it is sent, which also shows that the disk will take its result.
fn begin(tx: &Tx, id: EndpointId, credential: Credential, now: Timestamp) -> Result<Undo> {
    let endpoint = endpoints::get(tx, id)?;
    if !endpoint.is_saved() {
        return Err(Error::invalid(
            format!(
                "{} is not a saved endpoint, so Creel could not store its new credentials.",
                endpoint.name
            ),
            "Add the endpoint first.",
        ));
    }
    let rotated_at = match credential {
        Credential::Token => endpoint.token_rotated_at,
        Credential::Secret => endpoint.secret_rotated_at,
    };
    endpoints::set_rotated_at(tx, id, credential, Some(now))?;
    // A second rotation invalidates the only secret that Creel has. If its reply is also lost,
    // every pulled event would be held.
    let pauses = credential == Credential::Secret && rotated_at.is_some() && !endpoint.paused;
    endpoints::update(tx, id, &Update { paused: pauses.then_some(true), ..Update::default() })?;
    Ok(Undo { rotated_at, paused: pauses.then_some(false) })
}
