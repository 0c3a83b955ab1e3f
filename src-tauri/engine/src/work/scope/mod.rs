//! Which endpoints and routes belong to a run.

mod handover;
mod secrets;

pub(crate) use secrets::{KeySource, intended_secrets};

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, atomic::Ordering},
    time::Duration,
};

use handover::Handover;

use crate::{
    domain::{
        EndpointId, EndpointRow, Error, ErrorCode, OtherRun, Private, Problem, Result, RouteDraft,
        RouteId, RouteRow, RouteSettings, RunPlan, SealedParts, Timestamp,
    },
    store::{
        Connection, Durability, Tx, endpoints,
        queue::routes,
        state::runs::{self, RunRow},
    },
    support::{
        lock,
        locks::{Duty, Lock},
    },
    work::{core::Core, forward, ingest::routing},
};

/// After this time, a run has replaced the statuses that an earlier run left.
const STARTUP_TIME: Duration = Duration::from_secs(1);

pub(crate) struct Scope {
    pub(crate) core: Arc<Core>,
    pub(crate) started_at: Timestamp,
    /// `None` is all saved ones.
    pub(crate) named_endpoints: Option<Vec<EndpointId>>,
    /// The routes that `-f` named, with what stays in memory of those that are not saved. If
    /// there are none, the run sends on the saved routes.
    pub(crate) named_routes: HashMap<RouteId, Option<Private>>,
    pub(crate) reads_accounts: bool,
    pub(crate) polls: bool,
    /// They keep the run's own routes open for events.
    presence: Mutex<Vec<Lock>>,
}

impl Scope {
    pub(crate) async fn open(core: Arc<Core>, plan: RunPlan) -> Result<Self> {
        let drafts = plan.forward_to.into_iter().map(check).collect::<Result<Vec<_>>>()?;
        let mut scope = Self::without_routes(core.clone(), plan.endpoints);
        (scope.reads_accounts, scope.polls) = (plan.read_accounts, !plan.send_only);
        if drafts.is_empty() {
            return Ok(scope);
        }
        let attach = core.store.write(move |tx| {
            let mut handovers = Vec::new();
            for (settings, private) in drafts {
                handovers.extend(scope.attach(tx, settings, private)?);
            }
            Ok((scope, handovers))
        });
        let (scope, handovers) = attach.await?;
        for handover in handovers {
            handover.perform(&core).await?;
        }
        Ok(scope)
    }

    pub(crate) fn without_routes(
        core: Arc<Core>,
        named_endpoints: Option<Vec<EndpointId>>,
    ) -> Self {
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

    /// Lists the run for other processes while the lock is held, and forgets the runs that have ended.
    pub(crate) async fn register(self: &Arc<Self>) -> Result<Lock> {
        tracing::info!("Creel {} starts a run.", env!("CARGO_PKG_VERSION"));
        let scope = self.clone();
        let write = self.core.store.write_as(Durability::Unsynced, move |tx| {
            let routes = scope.named_routes.keys().copied().collect();
            let endpoints =
                if scope.polls { scope.named_endpoints.clone() } else { Some(Vec::new()) };
            let locks = &scope.core.locks;
            for RunRow { id, .. } in runs::all(tx)? {
                if !locks.is_taken(Duty::Run(id))? {
                    runs::delete(tx, id)?;
                    locks.forget(Duty::Run(id));
                }
            }
            locks.take_blocking(Duty::Run(runs::insert(tx, scope.started_at, endpoints, routes)?))
        });
        write.await
    }

    /// Whether a problem is from this run, and not left over from an earlier one.
    pub(crate) fn is_current(&self, problem: &Problem) -> bool {
        problem.since >= self.started_at || self.core.now() >= self.started_at + STARTUP_TIME
    }

    pub(crate) fn close(&self) {
        lock(&self.presence).clear();
    }

    pub(crate) fn endpoints(&self, db: &Connection) -> Result<Vec<EndpointRow>> {
        let hosts_demos = self.core.hosts_demos.load(Ordering::Relaxed);
        pick_endpoints(db, self.named_endpoints.as_deref(), hosts_demos)
    }

    pub(crate) fn routes(&self, db: &Connection) -> Result<Vec<RouteRow>> {
        self.routes_of(db, &self.endpoints(db)?)
    }

    /// As [`Self::routes`], for a caller that has read [`Self::endpoints`] already.
    pub(crate) fn routes_of(
        &self,
        db: &Connection,
        endpoints: &[EndpointRow],
    ) -> Result<Vec<RouteRow>> {
        pick_routes(db, endpoints, &self.named_routes.keys().copied().collect::<Vec<_>>())
    }

    /// Makes `settings.target` get this run's events: through the saved routes to it, and
    /// through a route of the run's own for the endpoints that those leave out. Returns what those
    /// routes take over from earlier runs.
    fn attach(
        &mut self,
        tx: &Tx,
        mut settings: RouteSettings,
        private: Private,
    ) -> Result<Vec<Handover>> {
        let endpoints = self.endpoints(tx)?;
        let mut same_target = routes::all(tx)?;
        // A route for other streams has another secret, so this run takes nothing from it.
        same_target.retain(|RouteRow { settings: theirs, .. }| {
            theirs.target == settings.target
                && theirs.streams.iter().any(|it| settings.streams.contains(it))
        });
        let (saved, of_runs): (Vec<_>, Vec<_>) = same_target.into_iter().partition(|r| r.saved);
        let (mut open, mut left_behind) = (Vec::new(), Vec::new());
        for route in of_runs {
            // A replay that is being sent keeps its queue.
            if route.for_replays && self.core.locks.is_taken(Duty::Send(route.id))? {
                continue;
            }
            if routing::is_open(&route, &self.core.locks)? { &mut open } else { &mut left_behind }
                .push(route);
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
                && !rest.iter().any(|e| e.is_demo);
            settings.endpoints = (!takes_later_ones).then(|| rest.iter().map(|e| e.id).collect());
            open.retain(|route| {
                rest.iter().any(|e| route.covers(e))
                    && route.shares_a_type_with(&settings.event_types)
            });
            let id = self.own_route(tx, &settings, &private, &open, &left_behind)?;
            self.named_routes.insert(id, Some(private));
            route_of.extend(rest.iter().map(|endpoint| (endpoint.id, id)));
        }

        let handovers = left_behind.iter().map(|earlier| Handover::new(earlier.id, &route_of));
        Ok(handovers.collect())
    }

    /// Shares the route of a run with the same settings, or takes over one that an earlier run
    /// left, or else creates one. `rivals` send some of the same events to the same target.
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
                routes::set_too_old(tx, id, 0)?;
                forward::control::resume(tx, id, self.started_at)?;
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
        // This happens inside the transaction, so that no other run thinks that the route was
        // abandoned.
        lock(&self.presence).push(self.core.locks.join(Duty::Listen(id))?);
        Ok(id)
    }
}

/// The runs of other processes.
pub(crate) fn other_runs(core: &Core, db: &Connection) -> Result<Vec<OtherRun>> {
    let mut others = Vec::new();
    for row in runs::all(db)? {
        if row.process_id == std::process::id() || !core.locks.is_taken(Duty::Run(row.id))? {
            continue;
        }
        let endpoints = pick_endpoints(db, row.endpoints.as_deref(), false)?;
        let routes = pick_routes(db, &endpoints, &row.routes)?;
        others.push(OtherRun {
            process_id: row.process_id,
            started_at: row.started_at,
            endpoints: endpoints.iter().map(|endpoint| endpoint.id).collect(),
            routes: routes.iter().map(|route| route.id).collect(),
        });
    }
    Ok(others)
}

fn pick_endpoints(
    db: &Connection,
    named: Option<&[EndpointId]>,
    hosts_demos: bool,
) -> Result<Vec<EndpointRow>> {
    let mut rows = endpoints::all(db)?;
    match named {
        Some(ids) => rows.retain(|row| ids.contains(&row.id)),
        None => {
            rows.retain(EndpointRow::is_saved);
            // A demo answers only while the window is open, and is not part of real work.
            if !hosts_demos && rows.iter().any(|row| !row.is_demo) {
                rows.retain(|row| !row.is_demo);
            }
        }
    }
    Ok(rows)
}

/// With none named, the saved ones of `endpoints`.
fn pick_routes(
    db: &Connection,
    endpoints: &[EndpointRow],
    named: &[RouteId],
) -> Result<Vec<RouteRow>> {
    let mut rows = routes::all(db)?;
    rows.retain(|row| match named {
        [] => row.saved && endpoints.iter().any(|endpoint| row.covers(endpoint)),
        ids => ids.contains(&row.id),
    });
    Ok(rows)
}

pub(crate) fn check(mut draft: RouteDraft) -> Result<(RouteSettings, Private)> {
    draft.settings.endpoints = None;
    forward::check(draft)
}
