//! What a sender needs besides the queue: the route's settings, its handler, its headers and keys.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use super::{
    exchange::Handler,
    request::{self, Destination, Prepared},
};
use crate::{
    domain::{
        EndpointId, Error, EventKey, Headers, Private, Result, RouteId, RouteRow, RouteSettings,
        Signer, Timestamp, signature::Keys, tokens,
    },
    store::{
        endpoints,
        queue::{Webhook, routes},
    },
    work::{core::Core, ingest::loops},
};

/// Makes the requests for one handler.
pub(super) struct Dispatch {
    pub(super) handler: Arc<Handler>,
    pub(super) settings: RouteSettings,
    pub(super) headers: Headers,
    own_keys: Option<(Keys, Signer)>,
    endpoint_keys: HashMap<Option<EndpointId>, Keys>,
}

impl Dispatch {
    /// `signer` is what to call the secret of `private`, if it has one.
    pub(super) fn new(
        handler: Arc<Handler>,
        settings: RouteSettings,
        private: Private,
        signer: Signer,
    ) -> Result<Self> {
        let own_keys = private.secret.map(|secret| Keys::parse([&secret])).transpose()?;
        Ok(Self {
            handler,
            settings,
            headers: private.headers,
            own_keys: own_keys.map(|keys| (keys, signer)),
            endpoint_keys: HashMap::new(),
        })
    }

    /// `unsaved` is what a run keeps in memory for a route of its own.
    pub(super) async fn of_route(
        core: &Core,
        route: &RouteRow,
        unsaved: Option<&Private>,
        handler: Arc<Handler>,
    ) -> Result<Self> {
        let (private, signer) = match unsaved {
            Some(private) => (private.clone(), Signer::Given),
            None => (core.vault.unseal_route(&route.sealed).await?, Signer::Route),
        };
        Self::new(handler, route.settings.clone(), private, signer)
    }

    /// Loads the keys that sign the endpoint's events. It fails if they exist but cannot be read,
    /// and then nothing may be sent.
    pub(super) async fn load_keys(
        &mut self,
        core: &Core,
        endpoint: Option<EndpointId>,
    ) -> Result<&Keys> {
        Ok(match self.endpoint_keys.entry(endpoint) {
            Entry::Vacant(entry) => entry.insert(core.signing_keys(endpoint).await?),
            Entry::Occupied(entry) => entry.into_mut(),
        })
    }

    /// The request for an event whose endpoint's keys are loaded, signed as of `now`.
    pub(super) fn prepare(&self, webhook: &Webhook, now: Timestamp) -> Result<Prepared> {
        let keys = self.endpoint_keys.get(&webhook.endpoint);
        let keys = keys.ok_or_else(|| Error::internal("an endpoint's keys were not loaded"))?;
        Ok(self.prepare_with(webhook, keys, now))
    }

    pub(super) fn prepare_with(
        &self,
        webhook: &Webhook,
        endpoint_keys: &Keys,
        now: Timestamp,
    ) -> Prepared {
        let (keys, signer) = self.keys_or(endpoint_keys);
        request::prepare(
            webhook,
            self.destination(),
            (&keys.for_urls_of(endpoint_keys), signer),
            now,
        )
    }

    /// The route's own secret takes priority over `endpoint_keys`.
    pub(super) fn keys_or<'a>(&'a self, endpoint_keys: &'a Keys) -> (&'a Keys, Signer) {
        let own = self.own_keys.as_ref().map(|(keys, signer)| (keys, *signer));
        own.unwrap_or((endpoint_keys, Signer::Endpoint))
    }

    pub(super) fn destination(&self) -> Destination<'_> {
        Destination { url: &self.handler.url, settings: &self.settings, headers: &self.headers }
    }
}

/// Puts the secret that was taken out of the event's headers back into them.
pub(super) async fn restore_token(core: &Core, webhook: &mut Webhook) -> Result<()> {
    let token = match &webhook.request.token {
        Some(sealed) => Some(core.vault.unseal_secret(sealed).await?),
        None => None,
    };
    tokens::put_back(&mut webhook.headers, token.as_ref());
    Ok(())
}

pub(super) struct Setup {
    pub(super) route: RouteRow,
    pub(super) dispatch: Dispatch,
    /// For the events of each local endpoint and mailbox.
    pub(super) via_headers: HashMap<EndpointId, (String, String)>,
    /// The keys in `dispatch` have judged each endpoint's events up to this one.
    pub(super) judged_through: HashMap<EndpointId, EventKey>,
}

impl Setup {
    /// The connections of `previous` stay in use if the route's settings are the same.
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
        let handler = match previous.filter(|previous| previous.route.settings == route.settings) {
            Some(previous) => previous.dispatch.handler.clone(),
            None => Handler::new(&route.settings, core.clock.clone())?,
        };
        let dispatch = Dispatch::of_route(core, &route, unsaved, handler).await?;
        Ok(Self { route, dispatch, via_headers, judged_through: HashMap::new() })
    }
}
