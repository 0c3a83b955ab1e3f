//! Gathers an endpoint's keys from the database and from this process's environment.

use super::Core;
use crate::{
    domain::{
        EndpointId, EndpointRow, ErrorCode, Reception, Result, Scheme, Sealed, Secret, Source,
        signature::{Keys, LocalRules, Verifier},
    },
    provider::ProviderKind,
    store::{
        Connection,
        endpoints::{self, secrets},
        state::schemes,
    },
    support::lock,
};

/// What the database has for verifying the requests of a local endpoint or a mailbox.
struct SavedLocal {
    row: EndpointRow,
    general: Vec<Sealed>,
    of_schemes: Vec<(Scheme, Sealed)>,
    own_schemes: Vec<Scheme>,
}

impl SavedLocal {
    /// `None` for any other endpoint, or one that has been removed.
    fn read(db: &Connection, id: EndpointId) -> Result<Option<Self>> {
        match endpoints::get(db, id) {
            Ok(row) if row.source.has_whole_requests() => Ok(Some(Self {
                row,
                general: secrets::general(db, id)?,
                of_schemes: secrets::of_schemes(db, id)?,
                own_schemes: schemes::own(db)?,
            })),
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            _ => Ok(None),
        }
    }

    /// The endpoint's token, if that is part of its public URL.
    fn url_secret(&self) -> Option<&Sealed> {
        let mailbox = ProviderKind::of(&self.row).ok()?.descriptor().mailbox.as_ref()?;
        self.row.token.as_ref().filter(|_| mailbox.is_url_secret)
    }
}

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

    /// The keys of the endpoint's general secrets, which are all that most endpoints have.
    pub(crate) async fn general_keys(&self, id: EndpointId) -> Result<Keys> {
        Keys::parse(&self.signing_secrets(id).await?)
    }

    pub(crate) async fn verifier(&self, id: EndpointId) -> Result<Verifier> {
        let Some(saved) = self.store.read(move |db| SavedLocal::read(db, id)).await? else {
            return Ok(self.general_keys(id).await?.into());
        };
        if !saved.general.is_empty() || !saved.of_schemes.is_empty() || saved.url_secret().is_some()
        {
            self.vault.unlock().await?;
        }
        self.verifier_of(saved)
    }

    /// Returns the verifier of a local endpoint or a mailbox as a transaction has changed it, and
    /// `None` for any other endpoint. The vault must be unlocked.
    pub(crate) fn local_verifier(
        &self,
        db: &Connection,
        id: EndpointId,
    ) -> Result<Option<Verifier>> {
        SavedLocal::read(db, id)?.map(|saved| self.verifier_of(saved)).transpose()
    }

    fn verifier_of(&self, saved: SavedLocal) -> Result<Verifier> {
        let url_secret = saved.url_secret().map(|it| self.vault.unseal_unlocked(it)).transpose()?;
        let SavedLocal { row, general, of_schemes, own_schemes } = saved;
        let borrowed = self.borrowed(row.id);
        let is_always_public = row.source == Source::Mailbox
            || borrowed.as_ref().is_some_and(|it| it.reception.is_some());
        let general = match borrowed.and_then(|it| it.signing_secret) {
            Some(secret) => vec![secret],
            None => {
                general.iter().map(|it| self.vault.unseal_unlocked(it)).collect::<Result<_>>()?
            }
        };
        let mut keys = Keys::parse(&general)?;
        for (scheme, sealed) in of_schemes {
            keys.set(scheme, self.vault.unseal_unlocked(&sealed)?);
        }
        for (scheme, secret) in lock(&self.scheme_secrets).clone() {
            keys.set(scheme, secret);
        }
        url_secret.into_iter().for_each(|secret| keys.set_url_secret(secret));
        let local = LocalRules { reception: self.reception(&row), is_always_public, own_schemes };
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
