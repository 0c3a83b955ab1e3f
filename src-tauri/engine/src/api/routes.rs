use super::Engine;
use crate::{
    domain::{
        Error, ErrorCode, EventKey, Headers, Job, Private, Result, Route, RouteDraft, RouteId,
        RouteSecret, Secret, target,
    },
    store::{
        Tx,
        queue::{self, routes},
    },
    work::{
        core::Core,
        forward::{self, control, withdrawal},
        jobs, replay,
        status::{self, route_problems},
    },
};

impl Engine {
    pub async fn routes(&self) -> Result<Vec<Route>> {
        self.core.read(status::routes).await
    }

    /// Returns the routes to `target`, however that is spelled. Fails if there are none.
    pub async fn routes_to(&self, target: &str) -> Result<Vec<Route>> {
        let url = target::parse(target)?;
        let mut routes = self.routes().await?;
        routes.retain(|route| route.settings.target == url.as_str());
        if routes.is_empty() {
            let message = format!("There is no route to {url}.");
            return Err(Error::new(
                ErrorCode::NotFound,
                message,
                "List the routes to see their targets.",
            ));
        }
        Ok(routes)
    }

    /// Saves a route, which takes the events that arrive from now on.
    pub async fn add_route(&self, draft: RouteDraft) -> Result<Route> {
        self.put_route(None, draft).await
    }

    /// Queued events stay, and are sent with the new settings. If the target changes, requests in
    /// flight to the old one are cancelled, and their events go to the new one.
    pub async fn edit_route(&self, id: RouteId, draft: RouteDraft) -> Result<Route> {
        self.put_route(Some(id), draft).await
    }

    async fn put_route(&self, id: Option<RouteId>, draft: RouteDraft) -> Result<Route> {
        let keeps_secret = matches!(draft.secret, RouteSecret::Unchanged);
        let (settings, private) = forward::check(draft)?;
        let mut sealed = self.core.vault.seal_route(&private).await?;
        self.core
            .write(move |core, tx| {
                if let Some(before) = id.map(|id| routes::get(tx, id)).transpose()? {
                    if !before.saved {
                        return Err(Error::invalid(
                            "That route belongs to a replay or a run of creel listen.",
                            "Change the flags of that run instead, or add a route.",
                        ));
                    }
                    if keeps_secret {
                        sealed.secret = before.sealed.secret;
                    }
                }
                control::refuse_twin(tx, id, &settings)?;
                let id = control::save(tx, id, &settings, &sealed)?;
                status::route(core, tx, routes::get(tx, id)?)
            })
            .await
    }

    /// Returns the route's headers decrypted, so that they can be edited.
    pub async fn route_headers(&self, id: RouteId) -> Result<Headers> {
        Ok(self.route_private(id).await?.headers)
    }

    pub(super) async fn route_private(&self, id: RouteId) -> Result<Private> {
        let route = self.core.read(move |_, db| routes::get(db, id)).await?;
        self.core.vault.unseal_route(&route.sealed).await
    }

    /// New events still join its queue.
    pub async fn pause_route(&self, id: RouteId) -> Result<()> {
        self.core.write(move |_, tx| routes::set_paused(tx, routes::get(tx, id)?.id, true)).await
    }

    /// If the route paused itself, the dead letters that caused that are sent first.
    pub async fn resume_route(&self, id: RouteId) -> Result<()> {
        self.core
            .write(move |core, tx| {
                control::resume(tx, id, core.now())?;
                refuse_without_secret(core, tx, id)
            })
            .await?;
        replay::start_sender(&self.core, id).await
    }

    /// Resumes a route that [needs its secret](Route::needs_secret) and headers again. As before,
    /// they are not saved.
    pub async fn resume_route_with(
        &self,
        id: RouteId,
        secret: Option<Secret>,
        headers: Headers,
    ) -> Result<()> {
        self.core
            .write(move |core, tx| {
                let route = routes::get(tx, id)?;
                if !route.for_replays {
                    let message = "Only the route of a replay can be given a secret in this way.";
                    return Err(Error::invalid(message, "Edit the route instead."));
                }
                let secret = secret.map_or(RouteSecret::Endpoint, RouteSecret::Own);
                let (_, private) =
                    forward::check(RouteDraft { settings: route.settings, headers, secret })?;
                routes::set_fingerprint(tx, id, private.fingerprint())?;
                core.replay_senders.remember(id, private);
                Ok(())
            })
            .await?;
        self.resume_route(id).await
    }

    /// Pauses the route, and makes one attempt for its next event. If the route paused itself, that
    /// is the first of the dead letters that caused it.
    pub async fn step_route(&self, id: RouteId) -> Result<()> {
        self.core
            .write(move |core, tx| {
                control::step(tx, id, core.now())?;
                refuse_without_secret(core, tx, id)
            })
            .await?;
        replay::start_sender(&self.core, id).await
    }

    /// Removes one event from the queue, and cancels its request if that is in flight. Fails if the
    /// handler accepted it first.
    pub async fn skip_event(&self, id: RouteId, event: EventKey) -> Result<()> {
        let forward =
            self.core.write(move |core, tx| control::skip(tx, id, event, core.now())).await?;
        match withdrawal::count_skipped(&self.core, vec![id], vec![forward]).await? {
            0 => Err(control::left_the_queue()),
            _ => Ok(()),
        }
    }

    /// Cancels the requests in flight, which does not count as an attempt. It also pauses the
    /// route, so that they are not sent again at once.
    pub async fn cancel_request(&self, id: RouteId) -> Result<()> {
        self.core
            .write(move |_, tx| {
                routes::set_paused(tx, routes::get(tx, id)?.id, true)?;
                routes::cancel_requests(tx, id)
            })
            .await
    }

    /// Skips all queued events, and returns how many. They stay stored, and can be replayed. A
    /// request in flight continues, and is not counted.
    pub async fn clear_route(&self, id: RouteId) -> Result<u64> {
        let write = self.core.write(move |core, tx| {
            let (route, through) = (routes::get(tx, id)?.id, queue::last_position(tx)?);
            jobs::begin(core, tx, Job::ClearQueue { route, through })
        });
        let skipped = jobs::finish(&self.core, [write.await?]).await?.skipped;
        withdrawal::count_skipped(&self.core, vec![id], skipped).await
    }

    /// Its queue and its dead letters count as skipped. The events and their attempts stay.
    pub async fn remove_route(&self, id: RouteId) -> Result<()> {
        let write = self.core.write(move |core, tx| {
            routes::remove(tx, routes::get(tx, id)?.id)?;
            jobs::begin(core, tx, Job::EmptyRemovedRoutes)
        });
        jobs::finish(&self.core, [write.await?]).await.map(drop)
    }
}

fn refuse_without_secret(core: &Core, tx: &Tx, id: RouteId) -> Result<()> {
    let route = status::route(core, tx, routes::get(tx, id)?)?;
    match route.needs_secret {
        true => Err(route_problems::needs_secret(&route.settings.target)),
        false => Ok(()),
    }
}
