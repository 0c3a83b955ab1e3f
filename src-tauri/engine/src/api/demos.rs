//! Demo endpoints. The calling program serves their provider itself, on a port that may change
//! from one start to the next. In all else they are like any other endpoint.

use std::sync::atomic::Ordering;

use url::Url;

use super::Engine;
use crate::{
    domain::{Account, EndpointId, Error, Result, RouteSettings, Secret, Source},
    provider::{Credentials, parse_url},
    store::{
        Tx, accounts,
        endpoints::{self, Update},
        queue::routes,
        state::facts,
    },
    work::{endpoints::NewSecrets, forward::control, jobs, status::Endpoint},
};

impl Engine {
    /// Returns the seed that the sandbox derives its credentials from, so that it does not have to
    /// store them. The first call creates it.
    pub async fn sandbox_seed(&self) -> Result<[u8; 32]> {
        let fresh = self.core.vault.seal(&rand::random::<[u8; 32]>()).await?;
        let kept = self.core.write(move |_, tx| facts::sandbox_seed(tx, &fresh)).await?;
        let seed = self.core.vault.unseal(&kept).await?;
        seed.try_into().map_err(|_| Error::internal("the sandbox's seed has the wrong length"))
    }

    /// Adds a sandbox endpoint, or updates its credentials. A new one is paused, so that it can get
    /// a route first. A local one moves to the port in `credentials`. The pulled ones share a port,
    /// so they all move there together.
    pub async fn connect_sandbox(&self, credentials: Credentials) -> Result<Endpoint> {
        let credentials = credentials.completed()?;
        let address = credentials.address(true)?;
        let Credentials { token, signing_secret, .. } = credentials;
        let known = self.core.read({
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
        self.core.hosts_demos.store(true, Ordering::Relaxed);

        let write = self.core.write(move |core, tx| {
            let (id, paused) = match endpoints::at(tx, &address)? {
                Some(known) => (known.id, None),
                None => {
                    let name = match address.source {
                        Source::Queue => "sandbox".into(),
                        Source::Log => "sandbox-log".into(),
                        Source::Feed | Source::Mailbox => format!("sandbox-{}", address.provider),
                        Source::Push => "sandbox-vendors".into(),
                    };
                    let name = endpoints::free_name(tx, &name)?;
                    (endpoints::insert(tx, &name, &address, core.now())?, Some(true))
                }
            };
            let jobs = secrets.replace(core, tx, id, Update { paused, ..Update::default() })?;
            match address.source {
                Source::Push => move_local_demo(tx, id, address.url)?,
                _ => move_demos(tx, &address.url)?,
            }
            Ok((id, jobs))
        });
        let (id, jobs) = write.await?;
        self.endpoint_after(id, jobs).await
    }

    /// Connects the sandbox's account. Endpoints that are created in it are sandbox endpoints. All
    /// that are pulled move to the port in `url`.
    pub async fn connect_sandbox_account(&self, url: &str, key: Secret) -> Result<Account> {
        self.core.hosts_demos.store(true, Ordering::Relaxed);
        let base = url.to_owned();
        self.core.write(move |_, tx| move_demos(tx, &base)).await?;
        self.connect(url, key, true).await
    }

    /// Removes its account and its endpoints, with their events and routes.
    pub async fn remove_sandbox(&self) -> Result<()> {
        let write = self.core.write(|core, tx| {
            for account in accounts::all(tx)?.into_iter().filter(|row| row.is_demo) {
                accounts::delete(tx, account.id)?;
            }
            let endpoints = endpoints::all(tx)?.into_iter().filter(|row| row.is_demo);
            endpoints.map(|row| jobs::begin_removal(core, tx, row.id)).collect::<Result<Vec<_>>>()
        });
        jobs::finish(&self.core, write.await?).await.map(drop)
    }
}

fn move_local_demo(tx: &Tx, id: EndpointId, url: String) -> Result<()> {
    endpoints::update(tx, id, &Update { url: Some(url), ..Update::default() })?;
    // Its stored status may say that it listens, which is not yet true of this port.
    let mut status = endpoints::get(tx, id)?.status;
    status.starting();
    endpoints::set_status(tx, id, &status)
}

/// Gives every demo endpoint that is pulled the origin of `url`. The routes to a handler on the
/// demos' old port move with them. A local demo has a port of its own.
fn move_demos(tx: &Tx, url: &str) -> Result<()> {
    let new = parse_url(url)?;
    let moved = |old: &str| -> Result<String> {
        let (mut url, old) = (new.clone(), parse_url(old)?);
        url.set_path(old.path());
        url.set_query(old.query());
        Ok(url.into())
    };
    let mut old_urls: Vec<_> =
        accounts::all(tx)?.into_iter().filter(|row| row.is_demo).map(|row| row.url).collect();
    let demos = endpoints::all(tx)?.into_iter().filter(|row| row.is_demo);
    for row in demos.filter(|row| row.source != Source::Push) {
        endpoints::update(
            tx,
            row.id,
            &Update { url: Some(moved(&row.url)?), ..Update::default() },
        )?;
        old_urls.push(row.url);
    }
    let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
    for route in routes::all(tx)?.into_iter().filter(|route| route.saved) {
        let target = &route.settings.target;
        if origin(target) != Some(new.origin())
            && old_urls.iter().any(|old| origin(old) == origin(target))
        {
            let settings = RouteSettings { target: moved(target)?, ..route.settings.clone() };
            routes::put(tx, Some(route.id), true, &settings, &route.sealed)?;
            control::after_edit(tx, &route, &settings)?;
        }
    }
    Ok(())
}
