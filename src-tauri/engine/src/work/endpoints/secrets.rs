//! Saves an endpoint's token and signing secret.

use super::rename;
use crate::{
    domain::{Credential, EndpointId, Result, Sealed, Secret, signature::Keys},
    store::{
        Tx,
        endpoints::{self, Update},
        events::verdicts,
    },
    work::{
        core::{Core, Vault},
        ingest::Judge,
        jobs::{self, StartedJob},
    },
};

/// A token, a signing secret or both, ready to be saved.
#[derive(Clone, Default)]
pub(crate) struct NewSecrets {
    token: Option<Sealed>,
    signing: Option<(Sealed, Keys)>,
}

impl NewSecrets {
    pub(crate) async fn seal(
        vault: &Vault,
        token: Option<Secret>,
        secret: Option<Secret>,
    ) -> Result<Self> {
        let mut sealed = Self::default();
        if let Some(secret) = secret {
            let keys = Keys::parse([&secret])?;
            sealed.signing = Some((vault.seal_secret(&secret).await?, keys));
        }
        if let Some(token) = token {
            sealed.token = Some(vault.seal_secret(&token).await?);
        }
        Ok(sealed)
    }

    /// Saves them in place of those that the endpoint has.
    pub(crate) fn replace(
        self,
        core: &Core,
        tx: &Tx,
        id: EndpointId,
        update: Update,
    ) -> Result<Vec<StartedJob>> {
        let replaces_secrets = self.signing.is_some();
        let jobs = self.add(core, tx, id, update)?;
        if replaces_secrets {
            endpoints::secrets::retire_old(tx, id)?;
        }
        Ok(jobs)
    }

    /// Saves them, and keeps the endpoint's earlier signing secrets in use. No sender sends the
    /// endpoint's events until the returned jobs have judged them under a new secret.
    pub(crate) fn add(
        self,
        core: &Core,
        tx: &Tx,
        id: EndpointId,
        update: Update,
    ) -> Result<Vec<StartedJob>> {
        if self.token.is_some() {
            endpoints::set_rotated_at(tx, id, Credential::Token, None)?;
        }
        let renaming =
            update.name.as_ref().map(|name| rename::prepare(tx, id, name)).transpose()?;
        endpoints::update(tx, id, &Update { token: self.token, ..update })?;
        let mut jobs = Vec::new();
        if let Some(renaming) = renaming.flatten() {
            jobs.push(jobs::begin(core, tx, renaming)?);
        }
        if let Some((secret, keys)) = self.signing {
            endpoints::set_rotated_at(tx, id, Credential::Secret, None)?;
            endpoints::secrets::add_general(tx, id, &secret, core.now())?;
            let verifier = core.local_verifier(tx, id)?.unwrap_or(keys.into());
            let judge = Judge::new(verifier, verdicts::newest_secret(tx, id)?);
            jobs.push(jobs::begin_judging(core, tx, id, judge)?);
        }
        Ok(jobs)
    }
}
