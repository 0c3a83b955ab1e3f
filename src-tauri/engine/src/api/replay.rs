use std::sync::Arc;

use super::Engine;
use crate::{
    domain::{
        AnswerTally, Error, ErrorCode, Event, EventKey, Forward, ForwardId, ForwardState, Job,
        Problem, ReplayCount, ReplayId, ReplayPlan, ReplayProgress, Result, Route, RouteState,
        Seek,
    },
    store::{
        Connection, Lane, events,
        queue::{answers, attempts, replays, routes},
    },
    work::{
        bulk::Bulk,
        core::Core,
        forward::withdrawal,
        jobs,
        replay::{self, Choice, Picker},
        status,
    },
};

/// How many events a preview looks through at a time.
const BATCH: usize = 1000;

impl Engine {
    /// Counts what a replay would do, without changing anything.
    pub async fn count_replay(&self, plan: ReplayPlan) -> Result<ReplayCount> {
        self.choose(Picker::new(plan, self.now())?.into()).await?.count(&self.core).await
    }

    /// The events that it would send, oldest first. Changes nothing.
    pub async fn replay_events(
        &self,
        plan: ReplayPlan,
        after: Option<EventKey>,
        limit: u32,
    ) -> Result<Vec<Event>> {
        let picker = Picker::new(plan, self.now())?;
        self.core
            .read_in(Lane::Bulk, move |core, db| {
                let (mut found, mut after) = (Vec::new(), after.unwrap_or_default());
                while found.len() < limit as usize {
                    let keys = picker.search.keys(db, Seek::After(after), BATCH as u32)?;
                    let Some(&last) = keys.last() else { break };
                    after = last;
                    found.extend(picker.pick(core, db, &keys)?.picked);
                }
                found
                    .iter()
                    .take(limit as usize)
                    .map(|picked| events::get(db, picked.key))
                    .collect()
            })
            .await
    }

    /// Queues the events, oldest first. This engine then sends on their routes until the replay
    /// ends, unless another process does. Fails if there is nothing to send.
    pub async fn start_replay(&self, plan: ReplayPlan) -> Result<ReplayId> {
        let picker = Arc::new(Picker::new(plan, self.now())?);
        let choice = self.choose(picker.clone()).await?;
        choice.check()?;
        let id = self.core.write(|_, tx| replays::begin(tx)).await?;
        let bulk =
            Bulk::listed(&self.core, "Queueing the replay", Some(choice.picked.len() as u64));
        let queue = bulk.each(choice.picked, (), move |core, tx, picked, ()| {
            replay::queue(core, tx, &picker, id, picked)
        });
        queue.await?;
        replay::start_senders(&self.core, id).await.map(|()| id)
    }

    pub async fn replay_progress(&self, id: ReplayId) -> Result<ReplayProgress> {
        self.core
            .read(move |core, db| {
                let mut problem = None;
                for route in replays::busy_routes(db, id)? {
                    problem = problem.or(blocking_problem(
                        core,
                        status::route(core, db, routes::get(db, route)?)?,
                    ));
                }
                let count = |state| replays::count(db, id, state);
                let skipped = count(ForwardState::Skipped)?;
                let in_flight = withdrawal::count_in_flight(core, db, id)?.min(skipped);
                Ok(ReplayProgress {
                    id,
                    queued: count(ForwardState::Queued)? + in_flight,
                    ok: count(ForwardState::Ok)?,
                    dead: count(ForwardState::Dead)?,
                    skipped: skipped - in_flight,
                    problem,
                })
            })
            .await
    }

    /// Skips what the replay still has queued, and returns how many. A request in flight continues,
    /// and its forward counts as queued until the handler has answered.
    pub async fn cancel_replay(&self, id: ReplayId) -> Result<u64> {
        let routes = self.core.read(move |_, db| replays::busy_routes(db, id)).await?;
        let write = self
            .core
            .write(move |core, tx| jobs::begin(core, tx, Job::CancelReplay { replay: id }));
        let skipped = jobs::finish(&self.core, [write.await?]).await?.skipped;
        withdrawal::count_skipped(&self.core, routes, skipped).await
    }

    /// Stops this engine's sending for replays. Requests in flight get a short time to finish, and
    /// are recorded. Queued events stay queued. Call this before the process ends.
    pub async fn stop_replays(&self) {
        self.core.replay_senders.stop().await;
    }

    /// Oldest first.
    pub async fn replay_forwards(
        &self,
        id: ReplayId,
        after: Option<ForwardId>,
        limit: u32,
    ) -> Result<Vec<(Event, Forward)>> {
        let after = after.unwrap_or_default();
        self.core.read(move |_, db| with_events(db, replays::forwards(db, id, after, limit)?)).await
    }

    /// Counts the replay's answers that differ from the handler's previous ones.
    pub async fn count_changed_answers(&self, id: ReplayId) -> Result<AnswerTally> {
        self.core.read_in(Lane::Bulk, move |_, db| answers::tally(db, id)).await
    }

    /// Like [`Self::replay_forwards`], for only those whose answers changed.
    pub async fn changed_answers(
        &self,
        id: ReplayId,
        after: Option<ForwardId>,
        limit: u32,
    ) -> Result<Vec<(Event, Forward)>> {
        self.core
            .read_in(Lane::List, move |_, db| {
                with_events(
                    db,
                    answers::changed_forwards(db, id, after.unwrap_or_default(), limit)?,
                )
            })
            .await
    }

    async fn choose(&self, picker: Arc<Picker>) -> Result<Choice> {
        self.core
            .read_in(Lane::Bulk, move |core, db| {
                picker.pick(core, db, &picker.search.all_keys(db)?)
            })
            .await
    }
}

fn with_events(
    db: &Connection,
    forwards: Vec<(ForwardId, EventKey)>,
) -> Result<Vec<(Event, Forward)>> {
    let read = |(id, key)| {
        let event = events::get(db, key)?;
        let ours = attempts::history(db, key)?.into_iter().find(|forward| forward.id == id);
        let forward = status::forward(db, &event, ours.ok_or_else(|| Error::gone("forward"))?)?;
        Ok((event, forward))
    };
    forwards.into_iter().map(read).collect()
}

fn blocking_problem(core: &Core, route: Route) -> Option<Problem> {
    let (what, next_step) = match route.state {
        _ if route.problem.is_some() => return route.problem,
        RouteState::Paused => ("is paused", "Resume it, or step through its queue."),
        RouteState::Stopped if !core.replay_senders.has(route.id) => {
            ("belongs to a run that has ended", "Start that run again, or cancel the replay.")
        }
        _ => return None,
    };
    let message = format!("The route to {} {what}.", route.settings.target);
    Some(Error::new(ErrorCode::Conflict, message, next_step).since(core.now()))
}
