//! Requests that go through no queue, and targets that the user names for one use.

use std::sync::Arc;

use super::{
    check,
    exchange::Handler,
    setup::{Dispatch, restore_token},
};
use crate::{
    domain::{
        EventKey, Private, Result, RouteDraft, RouteId, RouteRow, RouteSettings, Signer, Stream,
        Timestamp,
    },
    store::{
        Connection, endpoints, events,
        queue::{self, Basis, Webhook, routes},
    },
    work::{
        core::Core,
        ingest::routing::{self, Candidate},
        jobs, status,
    },
};

#[derive(Clone)]
pub(crate) struct Target {
    pub(crate) settings: RouteSettings,
    pub(crate) private: Private,
}

impl Target {
    pub(crate) fn new(mut draft: RouteDraft) -> Result<Self> {
        let RouteSettings { endpoints, event_types, query, .. } = &mut draft.settings;
        (*endpoints, *event_types, *query) = Default::default();
        draft.settings.streams = vec![Stream::Own];
        check(draft).map(|(settings, private)| Self { settings, private })
    }

    /// Finds, for each event, the saved route that the target stands for. A target with its own
    /// secret or headers has none, nor has one that asks for another path or signed URL. If there are
    /// several, it picks the one that fits the event best.
    pub(crate) fn saved_routes(
        &self,
        db: &Connection,
        events: &[Candidate],
        now: Timestamp,
    ) -> Result<Vec<Option<RouteId>>> {
        let mut saved = routes::all(db)?;
        saved.retain(|route| {
            let (ours, theirs) = (&self.settings, &route.settings);
            route.saved
                && ours.target == theirs.target
                && self.private.is_empty()
                && (theirs.keep_path || !ours.keep_path)
                && ours.signed_url.is_none_or(|url| Some(url) == theirs.signed_url)
        });
        let (endpoints, takers) = (endpoints::all(db)?, routing::assign(db, &saved, events, now)?);
        let best = events.iter().zip(takers).map(|(event, takers)| {
            let endpoint = endpoints.iter().find(|row| Some(row.id) == event.endpoint);
            let covers = |route: &RouteRow| endpoint.is_some_and(|row| route.covers(row));
            saved
                .iter()
                .min_by_key(|route| (!takers.contains(&route.id), !covers(route)))
                .map(|route| route.id)
        });
        Ok(best.collect())
    }
}

/// One event and one handler.
pub(crate) struct Direct {
    pub(super) dispatch: Dispatch,
    pub(super) webhook: Webhook,
}

impl Direct {
    /// `key` is the stored event that `webhook` is, if it is one.
    pub(crate) async fn to_target(
        core: &Core,
        target: Target,
        key: Option<EventKey>,
        webhook: Webhook,
    ) -> Result<Self> {
        let (wanted, endpoint, now) = (target.clone(), webhook.endpoint, core.now());
        let saved = core.store.read(move |db| {
            let event = key.map(|key| events::get(db, key)).transpose()?;
            let sample = Candidate {
                key: EventKey::default(),
                endpoint,
                event_type: None,
                stream: Stream::Own,
            };
            let id = wanted
                .saved_routes(db, &[event.as_ref().map_or(sample, Into::into)], now)?
                .pop()
                .flatten();
            id.map(|id| routes::get(db, id)).transpose()
        });
        match saved.await? {
            Some(mut route) => {
                route.settings.skip_verify |= target.settings.skip_verify;
                Self::on_route(core, route, webhook).await
            }
            None => Self::new(core, target, Signer::Given, webhook).await,
        }
    }

    pub(crate) async fn on_route(core: &Core, route: RouteRow, webhook: Webhook) -> Result<Self> {
        let private = core.vault.unseal_route(&route.sealed).await?;
        Self::new(core, Target { settings: route.settings, private }, Signer::Route, webhook).await
    }

    async fn new(
        core: &Core,
        target: Target,
        signer: Signer,
        mut webhook: Webhook,
    ) -> Result<Self> {
        let handler = Handler::new(&target.settings, core.clock.clone())?;
        let mut dispatch = Dispatch::new(handler, target.settings, target.private, signer)?;
        dispatch.load_keys(core, webhook.endpoint).await?;
        restore_token(core, &mut webhook).await?;
        Ok(Self { dispatch, webhook })
    }
}

/// Returns an event that may be signed. Fails if it is held, or if it fails verification now.
pub(crate) async fn signable_webhook(core: &Arc<Core>, key: EventKey) -> Result<Webhook> {
    let mut webhook = core.store.read(move |db| queue::webhook(db, key)).await?;
    if let Some(endpoint) = webhook.endpoint.filter(|_| webhook.basis == Basis::Unchecked) {
        jobs::judge_if_needed(core, endpoint).await?;
        webhook = core.store.read(move |db| queue::webhook(db, key)).await?;
    }
    match core.store.read(move |db| status::event(db, key)).await?.explanation {
        Some(held) => Err(held.error),
        None => Ok(webhook),
    }
}
