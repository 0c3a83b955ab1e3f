//! Follows what this process sends after a retry or a resume.
//!
//! No run sends on the route of a replay's target, so the process that retries its dead letters
//! sends them. A short-lived process has to stay for the answers.

use std::sync::Arc;

use crate::{
    domain::{Activity, AttemptId, Result, Route, RouteId, RouteState},
    store::{
        events,
        queue::{attempts, routes},
    },
    work::{core::Core, status},
};

/// From [`Engine::watch_replay_routes`](crate::Engine::watch_replay_routes).
pub struct ReplayRouteWatch {
    core: Arc<Core>,
    last_attempt: AttemptId,
}

#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ReplayRouteNews {
    /// The attempts since the previous reading, oldest first.
    pub attempts: Vec<Activity>,
    /// Whether more attempts will follow without anyone's help.
    pub is_sending: bool,
    /// The routes that have a queue, but send nothing at the moment.
    pub waiting_routes: Vec<Route>,
}

impl ReplayRouteWatch {
    pub(crate) async fn start(core: Arc<Core>) -> Result<Self> {
        let last_attempt = core.store.read(attempts::newest).await?;
        Ok(Self { core, last_attempt })
    }

    /// Reads the news of those of `routes` that belong to replays. It does not wait.
    pub async fn read(&mut self, routes: &[RouteId]) -> Result<ReplayRouteNews> {
        let (core, wanted, mut last) = (self.core.clone(), routes.to_vec(), self.last_attempt);
        let read = self.core.store.read(move |db| {
            let mut rows = routes::all(db)?;
            rows.retain(|route| route.for_replays && wanted.contains(&route.id));
            let mut news = ReplayRouteNews::default();
            for recorded in attempts::after(db, last, u32::MAX)? {
                last = recorded.attempt.id;
                if rows.iter().any(|route| route.id == recorded.route) {
                    let (attempt, dead) = (recorded.attempt, recorded.gave_up);
                    let event = events::get(db, recorded.event)?;
                    news.attempts.push(Activity::Attempt { event, attempt, dead });
                }
            }
            for row in rows {
                match status::route(&core, db, row)? {
                    route if is_waiting(&core, &route) => news.waiting_routes.push(route),
                    route => news.is_sending |= route.queued > 0,
                }
            }
            Ok((news, last))
        });
        let news;
        (news, self.last_attempt) = read.await?;
        Ok(news)
    }
}

/// Whether the route has a queue that does not move.
pub(super) fn is_waiting(core: &Core, route: &Route) -> bool {
    route.queued > 0
        && match route.state {
            RouteState::Sending | RouteState::UpToDate => false,
            RouteState::Paused | RouteState::Waiting => true,
            // A sender that this process has just started does not hold its lock yet.
            RouteState::Stopped => route.problem.is_some() || !core.replay_senders.has(route.id),
        }
}
