//! What a sender needs besides the queue: the route's settings, its handler, its headers and keys.

use std::collections::{HashMap, hash_map::Entry};

use super::exchange::Handler;
use crate::{
    EndpointId, Error, Headers, Result, RouteId, Secret,
    core::Core,
    signature::Keys,
    store::routes::{self, RouteRow, SealedParts},
    vault::Vault,
};

/// The parts of a route that are never stored in the clear.
#[derive(Clone, Default)]
pub(crate) struct Private {
    pub(crate) headers: Headers,
    pub(crate) secret: Option<Secret>,
}

impl Private {
    pub(crate) async fn seal(&self, vault: &Vault) -> Result<SealedParts> {
        let mut sealed = SealedParts::default();
        if !self.headers.0.is_empty() {
            let json = serde_json::to_vec(&self.headers).map_err(Error::internal)?;
            sealed.headers = Some(vault.seal(&json).await?);
        }
        if let Some(secret) = &self.secret {
            sealed.secret = Some(vault.seal_secret(secret).await?);
        }
        Ok(sealed)
    }

    pub(crate) async fn unseal(sealed: &SealedParts, vault: &Vault) -> Result<Self> {
        let mut private = Self::default();
        if let Some(headers) = &sealed.headers {
            let json = vault.unseal(headers).await?;
            private.headers = serde_json::from_slice(&json).map_err(Error::internal)?;
        }
        if let Some(secret) = &sealed.secret {
            private.secret = Some(vault.unseal_secret(secret).await?);
        }
        Ok(private)
    }
}

pub(super) struct Setup {
    pub(super) route: RouteRow,
    pub(super) handler: Handler,
    pub(super) headers: Headers,
    own_keys: Option<Keys>,
    endpoint_keys: HashMap<EndpointId, Keys>,
}

impl Setup {
    /// `unsaved` is what a run keeps in memory for a route of its own. The connections of
    /// `previous` stay in use if the route's settings are the same.
    pub(super) async fn load(
        core: &Core,
        id: RouteId,
        unsaved: Option<&Private>,
        previous: Option<&Self>,
    ) -> Result<Self> {
        let route = core.store.read(move |db| routes::get(db, id)).await?;
        let private = match unsaved {
            Some(private) => private.clone(),
            None => Private::unseal(&route.sealed, &core.vault).await?,
        };
        let handler = match previous.filter(|previous| previous.route.settings == route.settings) {
            Some(previous) => previous.handler.clone(),
            None => Handler::new(&route.settings, core.clock.clone())?,
        };
        Ok(Self {
            route,
            handler,
            headers: private.headers,
            own_keys: private.secret.map(|secret| Keys::parse([&secret])).transpose()?,
            endpoint_keys: HashMap::new(),
        })
    }

    /// An error when a key exists but cannot be had: then nothing may go out.
    pub(super) async fn load_keys(&mut self, core: &Core, endpoint: EndpointId) -> Result<()> {
        if let (None, Entry::Vacant(entry)) = (&self.own_keys, self.endpoint_keys.entry(endpoint)) {
            entry.insert(core.keys(endpoint).await?);
        }
        Ok(())
    }

    /// `None` until [`Self::load_keys`] has been called for the endpoint.
    pub(super) fn keys(&self, endpoint: EndpointId) -> Option<&Keys> {
        self.own_keys.as_ref().or(self.endpoint_keys.get(&endpoint))
    }
}
