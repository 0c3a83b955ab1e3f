//! What a sender needs besides the queue: the route's settings, its handler, its headers and keys.

use std::collections::{HashMap, hash_map::Entry};

use sha2::{Digest, Sha256};

use super::{
    exchange::Handler,
    request::{self, Prepared},
    target,
};
use crate::{
    EndpointId, Error, Headers, Result, RouteId, Secret, Signer, Timestamp,
    core::Core,
    receive::loops,
    signature::Keys,
    store::{
        endpoints,
        queue::Webhook,
        routes::{self, RouteRow, SealedParts},
    },
    vault::Vault,
};

/// The parts of a route that are never stored in the clear.
#[derive(Clone, Default)]
pub(crate) struct Private {
    pub(crate) headers: Headers,
    pub(crate) secret: Option<Secret>,
}

impl Private {
    pub(crate) fn is_empty(&self) -> bool {
        self.headers.0.is_empty() && self.secret.is_none()
    }

    /// Lets two runs see that they agree, though neither writes these down.
    pub(crate) fn fingerprint(&self) -> u32 {
        let headers = self.headers.iter().flat_map(|(name, value)| [name, value]);
        let parts = headers.chain(self.secret.as_ref().map(Secret::expose));
        let digest = parts
            .fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update("\n"))
            .finalize();
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    }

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

/// Makes the requests for one handler.
pub(super) struct Dispatch {
    pub(super) handler: Handler,
    pub(super) headers: Headers,
    own_keys: Option<(Keys, Signer)>,
    endpoint_keys: HashMap<Option<EndpointId>, Keys>,
}

impl Dispatch {
    /// `signer` is what to call the secret of `private`, if it has one.
    pub(super) fn new(handler: Handler, private: Private, signer: Signer) -> Result<Self> {
        let own_keys = private.secret.map(|secret| Keys::parse([&secret])).transpose()?;
        Ok(Self {
            handler,
            headers: private.headers,
            own_keys: own_keys.map(|keys| (keys, signer)),
            endpoint_keys: HashMap::new(),
        })
    }

    /// The keys that verify the endpoint's events. An error when they exist but cannot be had:
    /// then nothing may go out.
    pub(super) async fn load_keys(
        &mut self,
        core: &Core,
        endpoint: Option<EndpointId>,
    ) -> Result<&Keys> {
        Ok(match (self.endpoint_keys.entry(endpoint), endpoint) {
            (Entry::Vacant(entry), Some(id)) => entry.insert(core.keys(id).await?),
            (entry, _) => entry.or_default(),
        })
    }

    /// The headers for an event whose endpoint's keys are loaded, signed as of `now`.
    pub(super) fn prepare(&self, webhook: &Webhook, now: Timestamp) -> Result<Prepared> {
        let key = match (&self.own_keys, self.endpoint_keys.get(&webhook.endpoint)) {
            (Some((own, signer)), _) => (own, *signer),
            (None, Some(keys)) => (keys, Signer::Endpoint),
            (None, None) => return Err(Error::internal("an endpoint's keys were not loaded")),
        };
        Ok(request::prepare(webhook, target::authority(&self.handler.url), &self.headers, key, now))
    }
}

pub(super) struct Setup {
    pub(super) route: RouteRow,
    pub(super) dispatch: Dispatch,
    /// For the events of each local endpoint.
    pub(super) via_headers: HashMap<EndpointId, (String, String)>,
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
        let (route, endpoints) =
            core.store.read(move |db| Ok((routes::get(db, id)?, endpoints::all(db)?))).await?;
        let via_headers =
            endpoints.iter().filter_map(|row| Some((row.id, loops::via_header(row)?))).collect();
        let (private, signer) = match unsaved {
            Some(private) => (private.clone(), Signer::Given),
            None => (Private::unseal(&route.sealed, &core.vault).await?, Signer::Route),
        };
        let handler = match previous.filter(|previous| previous.route.settings == route.settings) {
            Some(previous) => previous.dispatch.handler.clone(),
            None => Handler::new(&route.settings, core.clock.clone())?,
        };
        Ok(Self { route, dispatch: Dispatch::new(handler, private, signer)?, via_headers })
    }
}
