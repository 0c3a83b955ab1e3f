//! Requests that go through no queue, and targets that the user names for one use.

use rusqlite::Connection;

use super::{Private, check, exchange::Handler, setup::Dispatch};
use crate::{
    EventKey, Result, RouteDraft, RouteSettings, Signer,
    core::Core,
    store::{
        endpoints,
        queue::{self, Webhook},
        routes::{self, RouteRow},
    },
    view,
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
        check(draft).map(|(settings, private)| Self { settings, private })
    }

    /// The saved route that it stands for, unless it has a secret or headers of its own. Of
    /// several, one that covers `endpoint` goes first.
    pub(crate) fn saved_route(
        &self,
        db: &Connection,
        endpoint: Option<crate::EndpointId>,
    ) -> Result<Option<RouteRow>> {
        let endpoint = endpoint.map(|id| endpoints::get(db, id)).transpose()?;
        let saved = routes::all(db)?.into_iter().filter(|route| {
            route.saved && route.settings.target == self.settings.target && self.private.is_empty()
        });
        Ok(saved.min_by_key(|route| !endpoint.as_ref().is_some_and(|row| route.covers(row))))
    }
}

/// One event and one handler.
pub(crate) struct Direct {
    pub(super) dispatch: Dispatch,
    pub(super) webhook: Webhook,
    pub(super) skips_verify: bool,
}

impl Direct {
    pub(crate) async fn to_target(core: &Core, target: Target, webhook: Webhook) -> Result<Self> {
        let (wanted, endpoint) = (target.clone(), webhook.endpoint);
        match core.store.read(move |db| wanted.saved_route(db, endpoint)).await? {
            Some(mut route) => {
                route.settings.skip_verify |= target.settings.skip_verify;
                Self::on_route(core, route, webhook).await
            }
            None => Self::new(core, target, Signer::Given, webhook).await,
        }
    }

    pub(crate) async fn on_route(core: &Core, route: RouteRow, webhook: Webhook) -> Result<Self> {
        let private = Private::unseal(&route.sealed, &core.vault).await?;
        Self::new(core, Target { settings: route.settings, private }, Signer::Route, webhook).await
    }

    async fn new(core: &Core, target: Target, signer: Signer, webhook: Webhook) -> Result<Self> {
        let handler = Handler::new(&target.settings, core.clock.clone())?;
        let mut dispatch = Dispatch::new(handler, target.private, signer)?;
        dispatch.load_keys(core, webhook.endpoint).await?;
        Ok(Self { dispatch, webhook, skips_verify: target.settings.skip_verify })
    }
}

/// An event that may be signed. It is refused if it is held, or turns out to be one to hold.
pub(crate) async fn vouched_for(core: &Core, key: EventKey) -> Result<Webhook> {
    let webhook = core.store.read(move |db| queue::webhook(db, key)).await?;
    if let Some(endpoint) = webhook.endpoint.filter(|_| webhook.is_unchecked) {
        core.judge_again(endpoint).await?;
    }
    match core.store.read(move |db| view::event(db, key)).await?.explanation {
        Some(held) => Err(held.error),
        None => Ok(webhook),
    }
}
