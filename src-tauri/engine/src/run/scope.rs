//! Which endpoints and routes are a run's.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, atomic::Ordering},
};

use rusqlite::Connection;

use super::{RunPlan, handover::Handover};
use crate::{
    EndpointId, Error, ErrorCode, OtherRun, Result, RouteId, RouteSettings, Timestamp,
    core::Core,
    forward::{self, Private},
    locks::{Duty, Lock},
    store::{
        Durability, Tx, endpoints,
        endpoints::EndpointRow,
        lock, routes,
        routes::{RouteRow, SealedParts},
        runs,
    },
};

pub(crate) struct Scope {
    pub(crate) core: Arc<Core>,
    pub(crate) started_at: Timestamp,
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
            let mut handovers = Vec::new();
            for (settings, private) in drafts {
                handovers.extend(scope.attach(tx, settings, private)?);
            }
            Ok((scope, handovers))
        });
        let (scope, handovers) = attach.await?;
        for handover in handovers {
            handover.carry_out(&core).await?;
        }
        Ok(scope)
    }

    pub(super) fn without_routes(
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

    /// Lists the run for other processes, for as long as the lock is held.
    pub(super) async fn register(self: &Arc<Self>) -> Result<Lock> {
        tracing::info!("Creel {} starts a run.", env!("CARGO_PKG_VERSION"));
        let scope = self.clone();
        let write = self.core.store.write_as(Durability::Unsynced, move |tx| {
            let routes = scope.named_routes.keys().copied().collect();
            let endpoints =
                if scope.polls { scope.named_endpoints.clone() } else { Some(Vec::new()) };
            runs::insert(tx, &scope.core.locks, scope.started_at, endpoints, routes)
        });
        write.await
    }

    pub(super) fn close(&self) {
        lock(&self.presence).clear();
    }

    pub(crate) fn endpoints(&self, db: &Connection) -> Result<Vec<EndpointRow>> {
        let hosts_sandbox = self.core.hosts_sandbox.load(Ordering::Relaxed);
        pick_endpoints(db, self.named_endpoints.as_deref(), hosts_sandbox)
    }

    pub(crate) fn routes(&self, db: &Connection) -> Result<Vec<RouteRow>> {
        pick_routes(
            db,
            &self.endpoints(db)?,
            &self.named_routes.keys().copied().collect::<Vec<_>>(),
        )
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

        let handovers = left_behind.iter().map(|earlier| Handover::new(earlier.id, &route_of));
        Ok(handovers.collect())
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
        // Inside the transaction, so that no other run takes the route for one left behind.
        lock(&self.presence).push(self.core.locks.join_listeners(id)?);
        Ok(id)
    }
}

/// The runs of other processes.
pub(crate) fn others(core: &Core, db: &Connection) -> Result<Vec<OtherRun>> {
    let mut others = Vec::new();
    for row in
        runs::live(db, &core.locks)?.into_iter().filter(|row| row.process_id != std::process::id())
    {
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
    hosts_sandbox: bool,
) -> Result<Vec<EndpointRow>> {
    let mut rows = endpoints::all(db)?;
    match named {
        Some(ids) => rows.retain(|row| ids.contains(&row.id)),
        None => {
            rows.retain(EndpointRow::is_saved);
            // The sandbox is up only while the window is, and is no part of real work.
            if !hosts_sandbox && rows.iter().any(|row| !row.sandbox) {
                rows.retain(|row| !row.sandbox);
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

pub(super) fn check(mut draft: crate::RouteDraft) -> Result<(RouteSettings, Private)> {
    draft.settings.endpoints = None;
    forward::check(draft)
}
