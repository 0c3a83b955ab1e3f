//! Runs a job: first the forwards, then the failed deliveries, then each account's messages.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use super::{DeadLetterReport, local, messages, report, watch::is_waiting};
use crate::{
    domain::{
        AccountId, DeadLetterId, DeadLetterJob, DeliveryKey, EndpointId, EndpointState, ForwardId,
        Progress, Result, RouteId,
    },
    store::queue::routes,
    work::{core::Core, replay, status},
};

/// A job that is being run, and what it has done so far.
pub(super) struct Work<'a> {
    pub(super) core: &'a Arc<Core>,
    pub(super) job: &'a DeadLetterJob,
    pub(super) progress: &'a Progress,
    pub(super) report: DeadLetterReport,
    /// The routes on which something was queued.
    pub(super) routes: BTreeSet<RouteId>,
    /// The endpoints to which something was requeued.
    pub(super) endpoints: BTreeSet<EndpointId>,
}

/// A failure ends the job and is part of its report, so that what was done before is still counted.
pub(crate) async fn run(
    core: &Arc<Core>,
    job: &DeadLetterJob,
    progress: &Progress,
) -> DeadLetterReport {
    let selection = Selection::of(&job.ids);
    let (report, routes, endpoints) = Default::default();
    let mut work = Work { core, job, progress, report, routes, endpoints };
    let worked = work.process(&selection).await;
    let finished = work.finish().await;

    let mut report = work.report;
    report.routes = work.routes.into_iter().collect();
    report.tally.error = report.tally.error.or(worked.and(finished).err());
    report.tally.untouched += selection.len() - report.tally.total();
    let has_only_messages = selection.forwards.is_empty()
        && selection.deliveries.is_empty()
        && !selection.messages.is_empty();
    report.summary = report::summary(job.action, has_only_messages, &report.tally);
    report.details = report::details(&report, progress.is_cancelled());
    report
}

impl Work<'_> {
    pub(super) fn has_stopped(&self) -> bool {
        self.report.tally.error.is_some() || self.progress.is_cancelled()
    }

    async fn process(&mut self, selection: &Selection) -> Result<()> {
        local::forwards(self, &selection.forwards).await?;
        local::deliveries(self, &selection.deliveries).await?;
        for (&account, ids) in &selection.messages {
            if !self.has_stopped() {
                messages::of_account(self, account, ids).await?;
            }
        }
        Ok(())
    }

    /// Starts the senders that no run would start, and finds the routes and endpoints that are not
    /// moving.
    async fn finish(&mut self) -> Result<()> {
        if self.routes.is_empty() && self.endpoints.is_empty() {
            return Ok(());
        }
        for route in self.core.store.read(routes::all).await? {
            if route.for_replays && self.routes.contains(&route.id) {
                replay::start_sender(self.core, route.id).await?;
            }
        }
        let core = self.core.clone();
        let read = move |db: &_| Ok((status::routes(&core, db)?, status::endpoints(&core, db)?));
        let (mut routes, mut endpoints) = self.core.store.read(read).await?;
        routes.retain(|route| self.routes.contains(&route.id) && is_waiting(self.core, route));
        endpoints.retain(|endpoint| {
            self.endpoints.contains(&endpoint.id) && endpoint.state == EndpointState::Paused
        });
        self.report.waiting_routes = routes;
        self.report.paused_endpoints = endpoints;
        Ok(())
    }
}

/// A job's ids by kind, each of them once.
#[derive(Default)]
struct Selection {
    forwards: BTreeSet<ForwardId>,
    deliveries: BTreeSet<DeliveryKey>,
    messages: BTreeMap<AccountId, HashSet<String>>,
}

impl Selection {
    fn of(ids: &[DeadLetterId]) -> Self {
        let mut selection = Self::default();
        for id in ids {
            match id {
                DeadLetterId::Forward(id) => selection.forwards.insert(*id),
                DeadLetterId::Delivery(key) => selection.deliveries.insert(*key),
                DeadLetterId::Message(account, id) => {
                    selection.messages.entry(*account).or_default().insert(id.clone())
                }
            };
        }
        selection
    }

    fn len(&self) -> u64 {
        let messages: usize = self.messages.values().map(HashSet::len).sum();
        (self.forwards.len() + self.deliveries.len() + messages) as u64
    }
}
