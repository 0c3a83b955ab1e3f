//! For the process that serves the sandbox. To the engine it is a provider like any other, but
//! for its label and a port that may change.

use std::sync::atomic::Ordering;

use super::Engine;
use crate::{
    Account, Credentials, Endpoint, Error, ProviderKind, Result, Secret,
    bulk::job,
    credentials::{Address, NewSecrets},
    provider::parse_url,
    store::{
        Tx, accounts,
        endpoints::{self, Update},
        facts,
    },
};

impl Engine {
    /// What the sandbox derives its credentials from, so that it need store none. Made once.
    pub async fn sandbox_seed(&self) -> Result<[u8; 32]> {
        let fresh = self.core.vault.seal(&rand::random::<[u8; 32]>()).await?;
        let kept = self.write(move |_, tx| facts::sandbox_seed(tx, &fresh)).await?;
        let seed = self.core.vault.unseal(&kept).await?;
        seed.try_into().map_err(|_| Error::internal("the sandbox's seed has the wrong length"))
    }

    /// Adds one of the sandbox's own endpoints, paused so that it can be given a route first, or brings
    /// its credentials up to date. Every sandbox endpoint moves to the port that it has now.
    pub async fn connect_sandbox(&self, credentials: Credentials) -> Result<Endpoint> {
        let credentials = credentials.completed()?;
        let address = Address::of(&credentials, true)?;
        let Credentials { token, signing_secret, .. } = credentials;
        let known = self.read({
            let address = address.clone();
            move |_, db| endpoints::at(db, &address)
        });
        // Saving the same secret again would retire those that a rotation has kept.
        let current = match known.await? {
            Some(known) => self.endpoint_secret(known.id).await?,
            None => None,
        };
        let signing_secret = signing_secret.filter(|secret| Some(secret) != current.as_ref());
        let secrets = NewSecrets::seal(&self.core.vault, Some(token), signing_secret).await?;
        self.core.hosts_sandbox.store(true, Ordering::Relaxed);

        let write = self.write(move |core, tx| {
            let (id, paused) = match endpoints::at(tx, &address)? {
                Some(known) => (known.id, None),
                None => {
                    let name = match address.provider {
                        ProviderKind::Hookbase => "sandbox".into(),
                        ProviderKind::DeliveryLog => "sandbox-log".into(),
                        other => format!("sandbox-{other}"),
                    };
                    let name = endpoints::free_name(tx, &name)?;
                    (endpoints::insert(tx, &name, &address, core.now())?, Some(true))
                }
            };
            let jobs = secrets.replace(core, tx, id, Update { paused, ..Update::default() })?;
            move_endpoints(tx, &address.url).map(|()| (id, jobs))
        });
        let (id, jobs) = write.await?;
        self.endpoint_after(id, jobs).await
    }

    /// The endpoints that are created in this account are sandbox endpoints. Those that there
    /// are move to the port that it has now.
    pub async fn connect_sandbox_account(&self, url: &str, key: Secret) -> Result<Account> {
        self.core.hosts_sandbox.store(true, Ordering::Relaxed);
        let base = url.to_owned();
        self.write(move |_, tx| move_endpoints(tx, &base)).await?;
        self.connect(url, key, true).await
    }

    /// Removes its account and its endpoints, with their events and routes.
    pub async fn remove_sandbox(&self) -> Result<()> {
        let write = self.write(|core, tx| {
            for account in accounts::all(tx)?.into_iter().filter(|row| row.sandbox) {
                accounts::delete(tx, account.id)?;
            }
            let endpoints = endpoints::all(tx)?.into_iter().filter(|row| row.sandbox);
            endpoints.map(|row| job::begin_removal(core, tx, row.id)).collect::<Result<Vec<_>>>()
        });
        job::finish(&self.core, write.await?).await.map(drop)
    }
}

/// Gives every sandbox endpoint the origin of `url`.
fn move_endpoints(tx: &Tx, url: &str) -> Result<()> {
    let mut url = parse_url(url)?;
    for row in endpoints::all(tx)?.into_iter().filter(|row| row.sandbox) {
        url.set_path(parse_url(&row.url)?.path());
        endpoints::update(tx, row.id, &Update { url: Some(url.to_string()), ..Update::default() })?;
    }
    Ok(())
}
