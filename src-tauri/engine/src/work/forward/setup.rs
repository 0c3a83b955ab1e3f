//! What a sender needs besides the queue: the route's settings, its handler, its headers and keys.

use std::collections::{HashMap, hash_map::Entry};

use super::{
    exchange::Handler,
    request::{self, Prepared},
};
use crate::{
    domain::{
        EndpointId, Error, Headers, Private, Result, RouteId, RouteRow, Signer, Timestamp,
        signature::Keys, target,
    },
    store::{
        endpoints,
        queue::{Webhook, routes},
    },
    work::{core::Core, receive::loops},
};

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

    /// Loads the keys that verify the endpoint's events. It fails if they exist but cannot be read,
    /// and then nothing may be sent.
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
            None => (core.vault.unseal_route(&route.sealed).await?, Signer::Route),
        };
        let handler = match previous.filter(|previous| previous.route.settings == route.settings) {
            Some(previous) => previous.dispatch.handler.clone(),
            None => Handler::new(&route.settings, core.clock.clone())?,
        };
        Ok(Self { route, dispatch: Dispatch::new(handler, private, signer)?, via_headers })
    }
}
