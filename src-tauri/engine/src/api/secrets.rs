//! The only methods that return a secret.

use super::Engine;
use crate::{
    domain::{
        EndpointId, Error, ErrorCode, EventKey, Result, RouteId, RunPlan, Scheme, Secret,
        signature::Keys,
    },
    store::{endpoints, events, queue::routes},
    work::scope::{KeySource, intended_secrets},
};

/// A secret that a handler should verify with.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HandlerSecret {
    /// The endpoint whose secret it is. `None` for a route's own.
    pub endpoint: Option<String>,
    /// Set if it is a local endpoint's secret for one scheme.
    pub scheme: Option<Scheme>,
    pub secret: Secret,
}

impl HandlerSecret {
    /// Says whose secret it is, as in "shop" or "tunnel, Slack". `None` for a route's own.
    pub fn owner(&self) -> Option<String> {
        let scheme = self.scheme.map_or(String::new(), |it| format!(", {}", it.rules().name));
        self.endpoint.as_ref().map(|endpoint| format!("{endpoint}{scheme}"))
    }
}

impl Engine {
    /// The endpoint's newest signing secret or public key.
    pub async fn endpoint_secret(&self, id: EndpointId) -> Result<Option<Secret>> {
        Ok(self.core.signing_secrets(id).await?.pop())
    }

    /// The secret of the event's endpoint that signs it: its scheme's, or else the general one.
    pub async fn event_secret(&self, key: EventKey) -> Result<Option<Secret>> {
        let event = self.core.read(move |_, db| events::get(db, key)).await?;
        Ok(self.core.signing_keys(event.endpoint_id).await?.secret_for(event.scheme).cloned())
    }

    /// The secrets that sign a route's requests: one, unless it spans endpoints or vendors.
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
            for secret in self.secrets_in(source).await? {
                if found
                    .iter()
                    .all(|other| (other.scheme, &other.secret) != (secret.scheme, &secret.secret))
                {
                    found.push(secret);
                }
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

    /// Leaves out public keys, which cannot sign.
    async fn secrets_in(&self, source: KeySource) -> Result<Vec<HandlerSecret>> {
        let (endpoint, general, keys) = match source {
            KeySource::Given(secret) => (None, Some(secret), Keys::default()),
            KeySource::Route(id) => (None, self.route_private(id).await?.secret, Keys::default()),
            KeySource::Endpoint(id) => (
                Some(self.core.endpoint(id).await?.name),
                self.endpoint_secret(id).await?,
                self.core.verifier(id).await?.keys,
            ),
        };
        let can_sign = Keys::parse(&general)?.can_sign();
        let general = general.filter(|_| can_sign).map(|secret| (None, secret));
        let of_schemes = keys.of_schemes().filter(|(scheme, _)| keys.can_sign_in(*scheme));
        let all =
            general.into_iter().chain(of_schemes.map(|(scheme, secret)| (Some(scheme), secret)));
        Ok(all
            .map(|(scheme, secret)| HandlerSecret { endpoint: endpoint.clone(), scheme, secret })
            .collect())
    }
}
