//! Gathers an endpoint's keys from the database and from this process's environment.

use super::Core;
use crate::{
    domain::{
        EndpointId, EndpointRow, ErrorCode, Reception, Result, Secret, Source,
        signature::{Keys, LocalRules, Verifier},
    },
    store::{
        endpoints::{self, secrets},
        state::schemes,
    },
    support::lock,
};

impl Core {
    /// The endpoint's general secrets, oldest first.
    pub(crate) async fn signing_secrets(&self, id: EndpointId) -> Result<Vec<Secret>> {
        if let Some(secret) = self.borrowed(id).and_then(|borrowed| borrowed.signing_secret) {
            return Ok(vec![secret]);
        }
        let mut secrets = Vec::new();
        for sealed in self.store.read(move |db| secrets::general(db, id)).await? {
            secrets.push(self.vault.unseal_secret(&sealed).await?);
        }
        Ok(secrets)
    }

    /// The keys of the endpoint's general secrets, which are all that a pulled endpoint has.
    pub(crate) async fn general_keys(&self, id: EndpointId) -> Result<Keys> {
        Keys::parse(&self.signing_secrets(id).await?)
    }

    pub(crate) async fn verifier(&self, id: EndpointId) -> Result<Verifier> {
        let mut keys = self.general_keys(id).await?;
        let read = self.store.read(move |db| match endpoints::get(db, id) {
            Ok(row) if row.source == Source::Push => {
                Ok(Some((row, secrets::of_schemes(db, id)?, schemes::own(db)?)))
            }
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            _ => Ok(None),
        });
        let Some((row, saved, own_schemes)) = read.await? else { return Ok(keys.into()) };
        for (scheme, sealed) in saved {
            keys.set(scheme, self.vault.unseal_secret(&sealed).await?);
        }
        for (scheme, secret) in lock(&self.scheme_secrets).clone() {
            keys.set(scheme, secret);
        }
        let is_for_one_run = self.borrowed(id).is_some_and(|it| it.reception.is_some());
        let local = LocalRules { reception: self.reception(&row), is_for_one_run, own_schemes };
        Ok(Verifier { keys, local: Some(local) })
    }

    /// The keys that sign the events of an endpoint, or those that have none. A scheme's secret
    /// from the environment never replaces the general secret of a pulled endpoint.
    pub(crate) async fn signing_keys(&self, endpoint: Option<EndpointId>) -> Result<Keys> {
        let Verifier { mut keys, local } = match endpoint {
            Some(id) => self.verifier(id).await?,
            None => Verifier::default(),
        };
        for (scheme, secret) in lock(&self.scheme_secrets).clone() {
            if local.is_none() && (endpoint.is_none() || !scheme.takes_general_secret()) {
                keys.set(scheme, secret);
            }
        }
        Ok(keys)
    }

    /// The settings of a local endpoint in this process. What the user has let through stays so.
    pub(crate) fn reception(&self, row: &EndpointRow) -> Reception {
        let saved = row.reception.clone();
        match self.borrowed(row.id).and_then(|borrowed| borrowed.reception) {
            Some(own) => Reception {
                public_url: own.public_url.or(saved.public_url),
                unverified: [own.unverified, saved.unverified].concat(),
                ..own
            },
            None => saved,
        }
    }
}
