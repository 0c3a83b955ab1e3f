//! Bulk work that must be finished once it has begun.
//!
//! Its first slice is part of the transaction that makes the user's change, and usually that is all
//! of it. Otherwise that transaction also records the job. Its process holds a lock while it does
//! the rest, and any run takes the job over when that lock is freed.

mod judging;

use std::{sync::Arc, time::Duration};

pub(crate) use judging::judge_if_needed;

use crate::{
    domain::{EndpointId, ForwardId, ForwardState, Job, Result},
    store::{
        Connection, Lane, Slice, Topic, Tx,
        events::sources,
        queue::{self, jobs, replays},
        retention::removal,
    },
    support::locks::{Duty, Lock},
    work::{
        bulk::{Bulk, yield_to_other_writers},
        core::Core,
        ingest::Judge,
    },
};

const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// A job whose first slice is done.
#[must_use = "only a run would finish it, and there may be none"]
pub(crate) struct StartedJob {
    work: Work,
    /// The id of its record and its lock, if more is left to do.
    recorded: Option<(i64, Lock)>,
}

/// What a job did in this process.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) skipped: Vec<ForwardId>,
    pub(crate) released: u64,
}

struct Work {
    job: Job,
    /// Keys are never recorded, so a judging job gets them from its process.
    judge: Option<Judge>,
    skipped: Vec<ForwardId>,
}

pub(crate) fn begin(core: &Core, tx: &Tx, job: Job) -> Result<StartedJob> {
    Work { job, judge: None, skipped: Vec::new() }.begin(core, tx)
}

pub(crate) fn begin_judging(
    core: &Core,
    tx: &Tx,
    endpoint: EndpointId,
    judge: Judge,
) -> Result<StartedJob> {
    let job = Job::Judge { endpoint, places: None };
    Work { job, judge: Some(judge), skipped: Vec::new() }.begin(core, tx)
}

/// Removes the endpoint with its events, and the routes that had no other.
pub(crate) fn begin_removal(core: &Core, tx: &Tx, endpoint: EndpointId) -> Result<StartedJob> {
    removal::hide_endpoint(tx, endpoint)?;
    begin(core, tx, Job::RemoveEndpoint { endpoint })
}

/// Finishes jobs whose first transactions have been committed, one after another.
pub(crate) async fn finish(
    core: &Arc<Core>,
    jobs: impl IntoIterator<Item = StartedJob, IntoIter: Send>,
) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for StartedJob { mut work, recorded } in jobs {
        if let Some((id, _lock)) = recorded {
            yield_to_other_writers(core).await?;
            work = work.finish(core, id).await?;
        }
        outcome.skipped.append(&mut work.skipped);
        outcome.released += work.judge.map_or(0, |judge| judge.released);
    }
    Ok(outcome)
}

/// Finishes each job that its own process does not, until the future is dropped.
pub(crate) async fn take_over_abandoned_jobs(core: Arc<Core>) {
    let mut watch = core.store.watch();
    loop {
        match take_over(&core).await {
            Ok(()) => watch.changed(&[Topic::Settings]).await,
            Err(error) => {
                tracing::warn!("Interrupted work could not be finished yet: {error}");
                core.clock.sleep(RETRY_INTERVAL).await;
            }
        }
    }
}

/// One job that fails or is still at work does not keep the others waiting.
async fn take_over(core: &Arc<Core>) -> Result<()> {
    let each = core.store.read(jobs::all).await?.into_iter().map(async |(id, job)| {
        let _lock = core.locks.take(Duty::Job(id), &*core.clock).await?;
        if core.store.read(jobs::all).await?.iter().all(|&(other, _)| other != id) {
            core.locks.forget(Duty::Job(id));
            return Ok(());
        }
        let judge = match job {
            Job::Judge { endpoint, .. } => Some(judging::load_judge(core, endpoint).await?),
            _ => None,
        };
        Work { job, judge, skipped: Vec::new() }.finish(core, id).await.map(drop)
    });
    futures_util::future::join_all(each).await.into_iter().collect()
}

impl Work {
    fn begin(mut self, core: &Core, tx: &Tx) -> Result<StartedJob> {
        let slice = Slice::begin(core.clock.clone());
        self.step(core, tx, &slice)?;
        if !slice.is_cut_short() {
            return Ok(StartedJob { work: self, recorded: None });
        }
        let id = jobs::insert(tx, &self.job)?;
        // Before the commit, so that no run takes the job for an interrupted one.
        let lock = core.locks.take_blocking(Duty::Job(id))?;
        Ok(StartedJob { work: self, recorded: Some((id, lock)) })
    }

    async fn finish(self, core: &Arc<Core>, id: i64) -> Result<Self> {
        let count = core.store.read_in(Lane::Bulk, |db| Ok((self.count_left(db)?, self)));
        let (left, work) = count.await?;
        let bulk = Bulk::listed(core, work.doing(), Some(left));
        let rest = bulk.repeat(work, move |core, tx, slice, work| {
            work.step(core, tx, slice)?;
            if slice.is_cut_short() { Ok(()) } else { jobs::delete(tx, id) }
        });
        rest.await.inspect(|_| core.locks.forget(Duty::Job(id)))
    }

    fn step(&mut self, core: &Core, tx: &Tx, slice: &Slice) -> Result<()> {
        let now = core.now();
        match &mut self.job {
            Job::ClearQueue { route, through } => {
                self.skipped.extend(queue::clear(tx, slice, *route, *through, now)?);
            }
            Job::CancelReplay { replay } => {
                self.skipped.extend(replays::cancel(tx, slice, *replay, now)?);
            }
            Job::EmptyRemovedRoutes => queue::empty_removed_routes(tx, slice, now)?,
            Job::RemoveEndpoint { endpoint } => removal::delete_rows(tx, slice, *endpoint, now)?,
            Job::Judge { endpoint, places } => {
                if let Some(judge) = &mut self.judge {
                    judge.work(tx, slice, core, (*endpoint, places))?;
                }
            }
            Job::Rename { endpoint, old_name, through } => {
                sources::rename(tx, slice, *endpoint, old_name, *through)?;
            }
        }
        Ok(())
    }

    fn count_left(&self, db: &Connection) -> Result<u64> {
        match &self.job {
            Job::ClearQueue { route, .. } => {
                queue::depth(db, *route).map(|(count, _)| count.into())
            }
            Job::CancelReplay { replay } => replays::count(db, *replay, ForwardState::Queued),
            Job::EmptyRemovedRoutes => queue::count_on_removed_routes(db),
            Job::RemoveEndpoint { endpoint } => removal::count_rows(db, *endpoint),
            Job::Judge { endpoint, .. } => {
                self.judge.as_ref().map_or(Ok(0), |judge| judge.count_left(db, *endpoint))
            }
            Job::Rename { endpoint, old_name, through } => {
                sources::count_outdated(db, *endpoint, old_name, *through)
            }
        }
    }

    fn doing(&self) -> &'static str {
        match self.job {
            Job::ClearQueue { .. } => "Clearing the queue",
            Job::CancelReplay { .. } => "Cancelling the replay",
            Job::EmptyRemovedRoutes => "Removing the route",
            Job::RemoveEndpoint { .. } => "Removing the endpoint",
            Job::Judge { .. } => "Checking signatures again",
            Job::Rename { .. } => "Renaming the endpoint in imported events",
        }
    }
}
