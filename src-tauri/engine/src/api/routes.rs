use super::Engine;
use crate::{
    Error, ErrorCode, EventKey, Headers, Result, Route, RouteDraft, RouteId, RouteSecret,
    forward::{self, Private, target},
    replay,
    store::{queue, routes},
    view,
};

impl Engine {
    pub async fn routes(&self) -> Result<Vec<Route>> {
        self.read(view::routes).await
    }

    /// The routes to `target`, in any spelling. An error if there is none.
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

    /// It takes the events that arrive from now on.
    pub async fn add_route(&self, draft: RouteDraft) -> Result<Route> {
        self.put_route(None, draft).await
    }

    /// What is queued stays, and goes out under the new settings.
    pub async fn edit_route(&self, id: RouteId, draft: RouteDraft) -> Result<Route> {
        self.put_route(Some(id), draft).await
    }

    async fn put_route(&self, id: Option<RouteId>, draft: RouteDraft) -> Result<Route> {
        let keeps_secret = matches!(draft.secret, RouteSecret::Unchanged);
        let (settings, private) = forward::check(draft)?;
        let mut sealed = private.seal(&self.core.vault).await?;
        self.write(move |core, tx| {
            match id.map(|id| routes::get(tx, id)).transpose()? {
                Some(route) if !route.saved => {
                    return Err(Error::invalid(
                        "That route belongs to a replay or a run of creel listen.",
                        "Change the flags of that run instead, or add a route.",
                    ));
                }
                Some(route) if keeps_secret => sealed.secret = route.sealed.secret,
                _ => {}
            }
            let is_twin = |other: &routes::RouteRow| {
                let (theirs, ours) = (&other.settings, &settings);
                other.saved
                    && Some(other.id) != id
                    && (&theirs.target, &theirs.endpoints, &theirs.event_types, &theirs.query)
                        == (&ours.target, &ours.endpoints, &ours.event_types, &ours.query)
            };
            if routes::all(tx)?.iter().any(is_twin) {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    format!("A route takes these events to {} already.", settings.target),
                    "Edit or remove that one.",
                ));
            }
            let id = routes::put(tx, id, true, &settings, &sealed)?;
            routes::set_warning(tx, id, None)?;
            view::route(core, tx, routes::get(tx, id)?)
        })
        .await
    }

    /// In the clear, for editing them.
    pub async fn route_headers(&self, id: RouteId) -> Result<Headers> {
        Ok(self.route_private(id).await?.headers)
    }

    pub(super) async fn route_private(&self, id: RouteId) -> Result<Private> {
        let route = self.read(move |_, db| routes::get(db, id)).await?;
        Private::unseal(&route.sealed, &self.core.vault).await
    }

    /// Its queue goes on filling.
    pub async fn pause_route(&self, id: RouteId) -> Result<()> {
        self.write(move |_, tx| routes::set_paused(tx, routes::get(tx, id)?.id, true)).await
    }

    /// If it paused itself, the dead letters that made it do so go first.
    pub async fn resume_route(&self, id: RouteId) -> Result<()> {
        self.write(move |core, tx| forward::resume(tx, id, core.now())).await?;
        replay::tend(&self.core, id).await
    }

    /// Pauses it, and gives the head of its queue one attempt.
    pub async fn step_route(&self, id: RouteId) -> Result<()> {
        let step = self.write(move |_, tx| match routes::step(tx, routes::get(tx, id)?.id)? {
            true => Ok(()),
            false => Err(Error::new(
                ErrorCode::NotFound,
                "Nothing is queued.",
                "Wait for an event, or replay one.",
            )),
        });
        step.await?;
        replay::tend(&self.core, id).await
    }

    /// Takes one event out of the queue, and cuts off its request if that is in flight.
    pub async fn skip_event(&self, id: RouteId, event: EventKey) -> Result<()> {
        self.write(move |core, tx| match queue::pass(tx, id, event, core.now())? {
            true => Ok(()),
            false => Err(Error::new(
                ErrorCode::NotFound,
                "That event has left the queue.",
                "See its attempts.",
            )),
        })
        .await
    }

    /// Cuts off what is in flight, which uses up no attempt, and pauses the route so that it is
    /// not sent again at once.
    pub async fn cancel_request(&self, id: RouteId) -> Result<()> {
        self.write(move |_, tx| {
            routes::set_paused(tx, routes::get(tx, id)?.id, true)?;
            routes::cancel_requests(tx, id)
        })
        .await
    }

    /// Skips what is queued, and says how many. The events stay, and can be replayed.
    pub async fn clear_route(&self, id: RouteId) -> Result<u64> {
        self.write(move |core, tx| queue::clear(tx, routes::get(tx, id)?.id, core.now())).await
    }

    /// Its queue and its dead letters count as skipped. The events and their attempts stay.
    pub async fn remove_route(&self, id: RouteId) -> Result<()> {
        self.write(move |core, tx| routes::remove(tx, routes::get(tx, id)?.id, core.now())).await
    }
}
