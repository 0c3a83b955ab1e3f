//! Reads parts of a delivery log again, at the user's request.

use std::{sync::Arc, time::Duration};

use crate::{
    domain::{
        DeliveryDetail, DeliveryFilter, EndpointId, EndpointRow, Error, ErrorCode, Message, Phase,
        Reread, Result, Source, SyncProgress, Timestamp,
        signature::{Arrival, Keys},
        span, unquote,
    },
    provider::{
        Failure, LinkLimits, ProviderKind, Remedy, Request,
        delivery_log::{self, Api, MAX_LATENESS},
    },
    store::{
        Lane,
        deliveries::{self, mirror},
        endpoints,
    },
    support::{Network, locks::Duty},
    work::{
        bulk,
        core::Core,
        ingest::{self, Reader},
        poll::{StoredCopy, open_link},
    },
};

/// A longer pause ends a reading, because the user is waiting for it.
const MAX_PAUSE: Duration = Duration::from_mins(2);
const DEFAULT_PAUSE: Duration = Duration::from_secs(5);

pub(crate) struct LogReader<'a> {
    pub(crate) core: &'a Arc<Core>,
    pub(crate) network: &'a Arc<Network>,
}

impl LogReader<'_> {
    pub(crate) async fn look_up_delivery(
        &self,
        endpoint: EndpointId,
        id: &str,
    ) -> Result<DeliveryDetail> {
        let id = unquote(id).to_ascii_uppercase();
        delivery_log::check_id("delivery", &id)?;
        let (log, asked_at) = (self.log(endpoint).await?, self.core.now());
        let retrieve = async |api: &mut Api| Ok((api.retrieve(&id).await?, api.is_same_log));
        let ((row, arrival), is_same_log) =
            self.ask(&log, 1, true, retrieve).await.map_err(final_error)?;
        let gone = (row.is_none() && is_same_log).then(|| id.clone());
        self.keep(endpoint, row.into_iter().collect(), gone, (Reader::UserById, arrival), asked_at)
            .await?;

        let filter =
            DeliveryFilter { endpoint: Some(endpoint), id: Some(id), ..Default::default() };
        let found = self.core.read(move |_, db| deliveries::detail(db, &filter)).await;
        found.map_err(|error| match error.code {
            ErrorCode::NotFound => Error::new(
                ErrorCode::NotFound,
                format!(
                    "Neither the provider nor Creel has a delivery with that id in {}.",
                    log.name
                ),
                "Check the id. The provider gives the same answer for deleted rows, and for rows \
                 of other merchants.",
            ),
            _ => error,
        })
    }

    pub(crate) async fn begin_reread(
        &self,
        endpoint: EndpointId,
        since: Timestamp,
        until: Timestamp,
    ) -> Result<Reread> {
        if until == since {
            return Err(Error::invalid("That time range is empty.", "Give it a later end."));
        }
        if until < since {
            return Err(Error::invalid("That time range ends before it begins.", "Swap its ends."));
        }
        let log = self.log(endpoint).await?;
        let options = log.options.clone();
        // Only the id of a real row is certain to be accepted as a cursor. Ids and times may differ
        // a little.
        let after = self
            .core
            .read(move |_, db| mirror::last_before(db, &log, since - MAX_LATENESS))
            .await?;
        Ok(Reread {
            endpoint,
            since,
            until,
            began_at: self.core.now(),
            progress: SyncProgress::default(),
            problem: None,
            done: false,
            after,
            options,
            is_same_log: false,
            not_before: None,
        })
    }

    pub(crate) async fn reread(&self, mut step: Reread) -> Result<Reread> {
        if let Some(moment) = step.not_before.take() {
            self.core.clock.sleep_until(moment).await;
        }
        let (log, asked_at) = (self.log(step.endpoint).await?, self.core.now());
        if log.options != step.options {
            let message = format!("The filters of {} were changed during the reading.", log.name);
            return Err(Error::new(ErrorCode::Conflict, message, "Start the reading again."));
        }
        // If the clock was set back, rows that are read from now on must still count as fresh.
        step.began_at = step.began_at.min(asked_at);
        let mut limit = ProviderKind::of(&log)?.descriptor().max_page;
        let is_first = step.progress.reached.is_none();
        let listed = loop {
            let after = step.after.clone();
            let list =
                async move |api: &mut Api| Ok((api.list(after.as_deref()).await?, api.is_same_log));
            match self.ask(&log, limit, !step.is_same_log, list).await {
                Ok((listed, is_same_log)) => {
                    step.is_same_log = is_same_log;
                    break listed;
                }
                Err(Failure { remedy: Remedy::TooLarge, .. }) if limit > 1 => limit /= 2,
                // That row has been deleted, so the log now begins near it. Once the reading has
                // begun, starting over could repeat forever.
                Err(Failure { remedy: Remedy::ForgetCheckpoint, .. }) if is_first => {
                    step.after = None;
                }
                Err(failure) => return pause(step, failure, self.core.now()),
            }
        };

        let times = listed.rows.iter().filter_map(|row| row.occurred_at);
        let reached = times.clone().max();
        step.problem = None;
        step.done = listed.next.is_none() || reached >= Some(step.until + MAX_LATENESS);
        step.after = listed.next;
        step.progress = SyncProgress {
            rows: step.progress.rows
                + times.filter(|at| (step.since..step.until).contains(at)).count() as u64,
            reached,
            share: match step.done {
                true => 1.0,
                false => delivery_log::share(Some(step.since), reached, step.until.min(asked_at)),
            },
        };
        self.keep(log.id, listed.rows, None, (Reader::User, listed.arrival), asked_at).await?;
        if step.done && step.is_same_log {
            let (range, began_at) = (step.since..step.until, step.began_at);
            let missed = self
                .core
                .read_in(Lane::Bulk, move |_, db| mirror::missed(db, &log, range, began_at));
            bulk::sum(
                self.core,
                "Marking purged deliveries",
                missed.await?,
                move |core, tx, key| mirror::mark_gone(tx, key, began_at..core.now()),
            )
            .await?;
        }
        Ok(step)
    }

    /// Fails during a pause that the provider has asked for.
    async fn log(&self, id: EndpointId) -> Result<EndpointRow> {
        let (row, now) = (self.core.endpoint(id).await?, self.core.now());
        if row.source != Source::Log {
            let message = format!("{} is not a delivery log.", row.name);
            return Err(Error::invalid(message, "Pick an endpoint that is a delivery log."));
        }
        match (&row.status.problem, row.status.pause_end(now)) {
            (Some(problem), _) if row.needs_the_user() => Err(problem.error.clone()),
            (Some(problem), Some(end)) => Err(Error {
                next_step: format!("Try again in {}.", span(end.since(now))),
                ..problem.error.clone()
            }),
            _ => Ok(row),
        }
    }

    async fn ask<T>(
        &self,
        log: &EndpointRow,
        limit: u32,
        checks_merchant: bool,
        question: impl AsyncFnOnce(&mut Api) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let allowance = LinkLimits::new(log.max_message_mb, limit);
        let mut link = open_link(&self.core.store, self.network, log.address(), allowance)?;
        let copy = checks_merchant.then(|| StoredCopy::of(&self.core.store, log));
        let request = Request {
            url: &link.url.clone(),
            token: &self.core.token(log).await?,
            options: &log.options,
            local_copy: copy.as_ref().map(|copy| copy as _),
            checkpoint: log.checkpoint.as_deref(),
            start: log.start(),
            limit,
        };
        let answer = async { question(&mut Api::open(&mut link, request).await?).await }.await;
        if let Err(Failure { error, remedy: remedy @ (Remedy::HaltForGood | Remedy::Wait(_)) }) =
            &answer
        {
            self.remember(log, error.clone(), *remedy).await?;
        }
        answer
    }

    /// Stores the pause, so that the next lookup and the next poll loop respect it too. A running
    /// loop finds out for itself.
    async fn remember(&self, log: &EndpointRow, error: Error, remedy: Remedy) -> Result<()> {
        let (id, revision) = (log.id, log.revision);
        self.core
            .write(move |core, tx| {
                if core.locks.is_taken(Duty::Poll(id))? {
                    return Ok(());
                }
                let (mut status, now) = (endpoints::get(tx, id)?.status, core.now());
                if let Remedy::Wait(wait) = remedy {
                    status.failed(Phase::Failing, error, now);
                    status.not_before = Some(now + wait);
                } else {
                    status.failed(Phase::Halted, error, now);
                    status.halted_at_revision = Some(revision);
                }
                endpoints::set_status(tx, id, &status)
            })
            .await
    }

    async fn keep(
        &self,
        id: EndpointId,
        rows: Vec<Message>,
        gone: Option<String>,
        (reader, arrival): (Reader, Arrival),
        asked_at: Timestamp,
    ) -> Result<()> {
        self.core
            .write(move |core, tx| {
                let (log, keys) = (endpoints::get(tx, id)?, Keys::default());
                let judged: Vec<_> =
                    rows.iter().map(|row| (row, row.verdict(false, &keys, arrival))).collect();
                ingest::store_pulled(tx, &core.locks, &log, &judged, (reader, arrival))?;
                mirror::put(tx, id, &rows, gone.as_deref(), asked_at..core.now())
            })
            .await
    }
}

/// Returns the same step with a delay, if `failure` only asks for a wait.
fn pause(mut step: Reread, failure: Failure, now: Timestamp) -> Result<Reread> {
    let wait = if let Remedy::Wait(wait) = failure.remedy { wait } else { DEFAULT_PAUSE };
    let problem = failure.error.clone().continuing(&step.problem, now);
    let may_pass = matches!(failure.error.code, ErrorCode::RateLimited | ErrorCode::ProviderAway);
    if !may_pass || now.since(problem.since) + wait > MAX_PAUSE {
        return Err(final_error(failure));
    }
    step.problem = Some(problem);
    step.not_before = Some(now + wait.max(Duration::from_secs(1)));
    Ok(step)
}

/// Rewords a failure, because its own message is written for the poll loop, which retries by
/// itself.
fn final_error(Failure { error, remedy }: Failure) -> Error {
    match (remedy, error.code) {
        (Remedy::ForgetCheckpoint, code) => Error::new(
            code,
            "The provider refused Creel's position in the log, perhaps because it has deleted \
             that row.",
            "Start the reading again.",
        ),
        (_, ErrorCode::RateLimited | ErrorCode::ProviderAway) => {
            Error { next_step: "Try again later.".into(), ..error }
        }
        _ => error,
    }
}
