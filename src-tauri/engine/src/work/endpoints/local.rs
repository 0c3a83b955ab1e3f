//! Saves the settings of a local endpoint or a mailbox, and its secret for each scheme.

use crate::{
    domain::{
        EndpointId, Error, LocalEdit, Reception, Result, Scheme, SchemeSecret, Sealed, Secret,
        Source, signature::Keys,
    },
    store::{
        Tx,
        endpoints::{self, Update, secrets},
        events::verdicts,
        state::schemes,
    },
    work::{
        core::Core,
        ingest::Judge,
        jobs::{self, StartedJob},
    },
};

/// A [`LocalEdit`] that has been checked, ready to be saved.
pub(crate) struct LocalChange {
    reception: Option<Reception>,
    secrets: Vec<(Scheme, Option<Sealed>)>,
}

impl LocalChange {
    pub(crate) async fn prepare(core: &Core, edit: LocalEdit) -> Result<Self> {
        let own_schemes = core.store.read(schemes::own).await?;
        let reception = edit.reception.map(|it| it.checked(&own_schemes)).transpose()?;
        let secrets = edit.secrets.into_iter().map(|SchemeSecret { scheme, secret }| {
            let scheme = Scheme::named(&scheme, &own_schemes)?;
            secret.iter().try_for_each(|secret| Keys::check_for_scheme(secret, scheme))?;
            Ok((scheme, secret))
        });
        Self::seal(core, reception, secrets.collect::<Result<_>>()?).await
    }

    /// For settings and secrets that have been checked.
    pub(crate) async fn seal(
        core: &Core,
        reception: Option<Reception>,
        plain: Vec<(Scheme, Option<Secret>)>,
    ) -> Result<Self> {
        let mut secrets = Vec::new();
        for (scheme, secret) in plain {
            let mut sealed = None;
            if let Some(secret) = secret {
                sealed = Some(core.vault.seal_secret(&secret).await?);
            }
            secrets.push((scheme, sealed));
        }
        core.vault.unlock().await?;
        Ok(Self { reception, secrets })
    }

    /// No sender sends the endpoint's events until the returned job has judged them again.
    pub(crate) fn save(self, core: &Core, tx: &Tx, id: EndpointId) -> Result<StartedJob> {
        let row = endpoints::get(tx, id)?;
        if !row.source.has_whole_requests() {
            return Err(Error::invalid(
                format!("{} is pulled, so it has one secret and answers no sender.", row.name),
                "These settings are for a local endpoint.",
            ));
        }
        if row.source != Source::Push
            && self.reception.as_ref().is_some_and(Reception::needs_a_port)
        {
            return Err(Error::invalid(
                format!(
                    "{} is a mailbox, which has its own URL and answers each sender itself.",
                    row.name
                ),
                "A reply, an address to bind and a public URL are for a local endpoint.",
            ));
        }
        for (scheme, secret) in &self.secrets {
            secrets::set_of_scheme(tx, id, *scheme, secret.as_ref(), core.now())?;
        }
        if let Some(reception) = &self.reception {
            endpoints::set_reception(tx, id, reception)?;
        }
        endpoints::update(tx, id, &Update::default())?;
        let verifier = core.local_verifier(tx, id)?.unwrap_or_default();
        jobs::begin_judging(core, tx, id, Judge::new(verifier, verdicts::newest_secret(tx, id)?))
    }
}

/// A new revision makes each of them load its schemes again.
pub(crate) fn tell_local_endpoints(tx: &Tx) -> Result<()> {
    let mut local = endpoints::all(tx)?.into_iter().filter(|row| row.source.has_whole_requests());
    local.try_for_each(|row| endpoints::update(tx, row.id, &Update::default()))
}
