//! Which endpoints and routes are a run's.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, atomic::Ordering},
};

use rusqlite::Connection;

use super::RunPlan;
use crate::{
    EndpointId, Error, ErrorCode, Result, RouteId, RouteSettings, Timestamp,
    core::Core,
    forward::{self, Private},
    locks::{Duty, Lock},
    store::{
        Tx, endpoints,
        endpoints::EndpointRow,
        lock, queue, routes,
        routes::{RouteRow, SealedParts},
    },
};

pub(crate) struct Scope {
    pub(crate) core: Arc<Core>,
    pub(super) started_at: Timestamp,
    /// `None` is all saved ones.
    pub(super) named_endpoints: Option<Vec<EndpointId>>,
    /// The routes that `-f` named, with what stays in memory of those that are not saved. If
    /// there are none, the run sends on the saved routes.
    pub(super) named_routes: HashMap<RouteId, Option<Private>>,
    pub(super) reads_accounts: bool,
    pub(super) polls: bool,
    /// They keep the run's own routes open for events.
    presence: Mutex<Vec<Lock>>,
}

impl Scope {
    pub(super) async fn open(core: Arc<Core>, plan: RunPlan) -> Result<Self> {
        let drafts = plan.forward_to.into_iter().map(check).collect::<Result<Vec<_>>>()?;
        let mut scope = Self::without_routes(core.clone(), plan.endpoints);
        (scope.reads_accounts, scope.polls) = (plan.read_accounts, !plan.send_only);
        if drafts.is_empty() {
            return Ok(scope);
        }
        let attach = core.store.write(move |tx| {
            for (settings, private) in drafts {
                scope.attach(tx, settings, private)?;
            }
            Ok(scope)
        });
        attach.await
    }

    fn without_routes(core: Arc<Core>, named_endpoints: Option<Vec<EndpointId>>) -> Self {
        let (named_routes, presence) = Default::default();
        Self {
            started_at: core.now(),
            core,
            named_endpoints,
            named_routes,
            reads_accounts: false,
            polls: false,
            presence,
        }
    }

    pub(super) fn close(&self) {
        lock(&self.presence).clear();
    }

    pub(crate) fn endpoints(&self, db: &Connection) -> Result<Vec<EndpointRow>> {
        let mut rows = endpoints::all(db)?;
        match &self.named_endpoints {
            Some(ids) => rows.retain(|row| ids.contains(&row.id)),
            None => {
                rows.retain(EndpointRow::is_saved);
                // The sandbox is up only while the window is, and is no part of real work.
                if rows.iter().any(|row| !row.sandbox)
                    && !self.core.hosts_sandbox.load(Ordering::Relaxed)
                {
                    rows.retain(|row| !row.sandbox);
                }
            }
        }
        Ok(rows)
    }

    pub(super) fn routes(&self, db: &Connection) -> Result<Vec<RouteRow>> {
        let mut rows = routes::all(db)?;
        if self.named_routes.is_empty() {
            let endpoints = self.endpoints(db)?;
            rows.retain(|row| row.saved && endpoints.iter().any(|endpoint| row.covers(endpoint)));
        } else {
            rows.retain(|row| self.named_routes.contains_key(&row.id));
        }
        Ok(rows)
    }

    /// Makes `settings.target` get this run's events: through the saved routes to it, and
    /// through a route of the run's own for the endpoints that those leave out.
    fn attach(&mut self, tx: &Tx, mut settings: RouteSettings, private: Private) -> Result<()> {
        let endpoints = self.endpoints(tx)?;
        let mut same_target = routes::all(tx)?;
        same_target.retain(|route| route.settings.target == settings.target);
        let (saved, of_runs): (Vec<_>, Vec<_>) = same_target.into_iter().partition(|r| r.saved);
        let (mut open, mut left_behind) = (Vec::new(), Vec::new());
        for route in of_runs {
            // A replay that is being sent keeps its queue.
            if route.for_replays && self.core.locks.is_taken(Duty::Send(route.id))? {
                continue;
            }
            if route.is_open(&self.core.locks)? { &mut open } else { &mut left_behind }.push(route);
        }

        let mut route_of = HashMap::new();
        for endpoint in &endpoints {
            for route in saved.iter().filter(|route| route.covers(endpoint)) {
                self.named_routes.insert(route.id, None);
                route_of.entry(endpoint.id).or_insert(route.id);
            }
        }

        let rest: Vec<_> = endpoints.iter().filter(|e| !route_of.contains_key(&e.id)).collect();
        if !rest.is_empty() || endpoints.is_empty() {
            let takes_later_ones = self.named_endpoints.is_none()
                && route_of.is_empty()
                && !rest.iter().any(|e| e.sandbox);
            settings.endpoints = (!takes_later_ones).then(|| rest.iter().map(|e| e.id).collect());
            open.retain(|route| {
                rest.iter().any(|e| route.covers(e))
                    && route.shares_a_type_with(&settings.event_types)
            });
            let id = self.own_route(tx, &settings, &private, &open, &left_behind)?;
            self.named_routes.insert(id, Some(private));
            route_of.extend(rest.iter().map(|endpoint| (endpoint.id, id)));
        }

        for earlier in &left_behind {
            for (&endpoint, &route) in route_of.iter().filter(|&(_, &route)| route != earlier.id) {
                queue::hand_over(tx, earlier.id, route, endpoint)?;
            }
        }
        Ok(())
    }

    /// Shares the route of a run that asks for just the same, or takes up one that an earlier
    /// run left, or else makes one. `rivals` send some of the same events to the same target.
    fn own_route(
        &self,
        tx: &Tx,
        settings: &RouteSettings,
        private: &Private,
        rivals: &[RouteRow],
        left_behind: &[RouteRow],
    ) -> Result<RouteId> {
        let sealed = SealedParts { fingerprint: Some(private.fingerprint()), ..Default::default() };
        let id = match rivals {
            [] => {
                let earlier = left_behind
                    .iter()
                    .find(|r| !r.for_replays && r.settings.endpoints == settings.endpoints);
                let id = routes::put(tx, earlier.map(|r| r.id), false, settings, &sealed)?;
                routes::set_warning(tx, id, None)?;
                forward::resume(tx, id, self.started_at)?;
                id
            }
            [twin]
                if twin.settings == *settings && twin.sealed.fingerprint == sealed.fingerprint =>
            {
                twin.id
            }
            _ => {
                return Err(Error::new(
                    ErrorCode::Conflict,
                    format!(
                        "Another run forwards some of these events to {}, with other settings. \
                         The handler would get them twice.",
                        settings.target
                    ),
                    "Stop that run, or give this one the same flags and secret.",
                ));
            }
        };
        // Inside the transaction, so that no other run takes the route for one left behind.
        lock(&self.presence).push(self.core.locks.join_listeners(id)?);
        Ok(id)
    }
}

fn check(mut draft: crate::RouteDraft) -> Result<(RouteSettings, Private)> {
    draft.settings.endpoints = None;
    forward::check(draft)
}

/// Where the key for a request would come from.
pub(crate) enum KeySource {
    Given(crate::Secret),
    Route(RouteId),
    Endpoint(EndpointId),
}

/// The keys that a run of `plan` would sign with. Writes nothing.
pub(crate) async fn intended_secrets(core: &Arc<Core>, plan: &RunPlan) -> Result<Vec<KeySource>> {
    let drafts = plan.forward_to.iter().cloned().map(check).collect::<Result<Vec<_>>>()?;
    let scope = Scope::without_routes(core.clone(), plan.endpoints.clone());
    let (endpoints, saved) =
        core.store.read(move |db| Ok((scope.endpoints(db)?, scope.routes(db)?))).await?;
    if endpoints.is_empty() {
        return Err(Error::new(ErrorCode::NotFound, "There is no endpoint.", "Add one first."));
    }

    let mut sources = Vec::new();
    for endpoint in &endpoints {
        let mut add = |target: Option<&str>, given: Option<&crate::Secret>| {
            let is_named = |route: &&RouteRow| target.is_none_or(|t| t == route.settings.target);
            let routes: Vec<_> =
                saved.iter().filter(is_named).filter(|r| r.covers(endpoint)).collect();
            if routes.is_empty() {
                sources.push(
                    given.cloned().map_or(KeySource::Endpoint(endpoint.id), KeySource::Given),
                );
            }
            sources.extend(routes.iter().map(|route| match route.sealed.secret {
                Some(_) => KeySource::Route(route.id),
                None => KeySource::Endpoint(endpoint.id),
            }));
        };
        if drafts.is_empty() {
            add(None, None);
        }
        for (settings, private) in &drafts {
            add(Some(&settings.target), private.secret.as_ref());
        }
    }
    Ok(sources)
}
