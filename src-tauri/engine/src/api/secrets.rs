//! The only methods that return a secret.

use super::Engine;
use crate::{
    domain::{EndpointId, Error, ErrorCode, Result, RouteId, RunPlan, Secret, signature::Keys},
    store::{endpoints, queue::routes},
    work::scope::{KeySource, intended_secrets},
};

/// A secret that a handler should verify with.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HandlerSecret {
    /// The endpoint whose secret it is. `None` for a route's own.
    pub endpoint: Option<String>,
    pub secret: Secret,
}

impl Engine {
    /// The endpoint's newest signing secret or public key.
    pub async fn endpoint_secret(&self, id: EndpointId) -> Result<Option<Secret>> {
        Ok(self.core.signing_secrets(id).await?.pop())
    }

    /// The secrets that sign a route's requests: one, unless it spans endpoints.
    pub async fn handler_secrets(&self, id: RouteId) -> Result<Vec<HandlerSecret>> {
        let sources = self.core.read(move |_, db| match routes::get(db, id)? {
            route if !route.saved => Err(Error::new(
                ErrorCode::NoSigningKey,
                "That route belongs to a run of creel listen, whose secret is not saved.",
                "Run it with --print-secret.",
            )),
            route if route.sealed.secret.is_some() => Ok(vec![KeySource::Route(id)]),
            route => {
                let covered =
                    endpoints::all(db)?.into_iter().filter(|endpoint| route.covers(endpoint));
                Ok(covered.map(|endpoint| KeySource::Endpoint(endpoint.id)).collect())
            }
        });
        self.reveal(sources.await?).await
    }

    /// The secrets that a run of `plan` would sign with. Starts nothing.
    pub async fn plan_secrets(&self, plan: &RunPlan) -> Result<Vec<HandlerSecret>> {
        self.reveal(intended_secrets(&self.core, plan).await?).await
    }

    async fn reveal(&self, sources: Vec<KeySource>) -> Result<Vec<HandlerSecret>> {
        let mut found: Vec<HandlerSecret> = Vec::new();
        for source in sources {
            let (endpoint, secret) = match source {
                KeySource::Given(secret) => (None, Some(secret)),
                KeySource::Route(id) => (None, self.route_private(id).await?.secret),
                KeySource::Endpoint(id) => {
                    (Some(self.core.endpoint(id).await?.name), self.endpoint_secret(id).await?)
                }
            };
            let Some(secret) = secret else { continue };
            if Keys::parse([&secret])?.can_sign()
                && found.iter().all(|other| other.secret != secret)
            {
                found.push(HandlerSecret { endpoint, secret });
            }
        }
        if found.is_empty() {
            return Err(Error::new(
                ErrorCode::NoSigningKey,
                "Creel has no secret to sign with, so the handler gets the provider's own signatures.",
                "Give the endpoint its signing secret, or the route a secret of its own.",
            ));
        }
        Ok(found)
    }
}
