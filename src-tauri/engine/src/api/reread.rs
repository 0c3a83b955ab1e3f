//! Reading parts of a delivery log afresh, on the user's word.

use std::time::Duration;

use super::Engine;
use crate::{
    DeliveryDetail, DeliveryFilter, EndpointId, Error, ErrorCode, ProviderKind, Reread, Result,
    SyncProgress, Timestamp,
    poll::{Allowance, Failure, Link, Remedy},
    provider::{
        Message, Request,
        delivery_log::{self, Api, LATE},
    },
    secret::unquote,
    signature::{Arrival, Keys},
    store::{
        deliveries,
        endpoints::{self, EndpointRow},
        intake,
        mirror::{self, Mirror},
    },
    text::span,
};

/// A longer pause ends a reading, since somebody is waiting for it.
const LONGEST_PAUSE: Duration = Duration::from_mins(2);
const USUAL_PAUSE: Duration = Duration::from_secs(5);

impl Engine {
    /// Asks the provider for one row, and stores it. One that it no longer has is marked so.
    pub async fn look_up_delivery(&self, endpoint: EndpointId, id: &str) -> Result<DeliveryDetail> {
        let id = unquote(id).to_ascii_uppercase();
        delivery_log::check_id("delivery", &id)?;
        let (log, asked_at) = (self.log(endpoint).await?, self.now());
        let retrieved = self.ask(&log, 1, true, async |api| api.retrieve(&id).await).await;
        let (row, arrival) = retrieved.map_err(|failure| failure.error)?;
        let gone = row.is_none().then(|| id.clone());
        self.keep(endpoint, row.into_iter().collect(), gone, arrival, asked_at).await?;

        let filter =
            DeliveryFilter { endpoint: Some(endpoint), id: Some(id), ..Default::default() };
        let found = self.read(move |_, db| deliveries::detail(db, &filter)).await;
        found.map_err(|error| match error.code {
            ErrorCode::NotFound => Error::new(
                ErrorCode::NotFound,
                format!("Neither the provider nor Creel has a delivery with that id in {}.", log.name),
                "Check the id. The provider also says this of purged rows, and of other merchants'.",
            ),
            _ => error,
        })
    }

    /// Makes no request: [`Self::reread`] does.
    pub async fn begin_reread(
        &self,
        endpoint: EndpointId,
        since: Timestamp,
        until: Timestamp,
    ) -> Result<Reread> {
        if until <= since {
            return Err(Error::invalid("That time range ends before it begins.", "Swap its ends."));
        }
        let log = self.log(endpoint).await?;
        // Only a row's own id is sure to be taken as a cursor. Ids and times may differ a little.
        let after = self.read(move |_, db| mirror::last_before(db, &log, since - LATE)).await?;
        Ok(Reread {
            endpoint,
            since,
            until,
            began_at: self.now(),
            progress: SyncProgress::default(),
            problem: None,
            done: false,
            after,
            not_before: None,
        })
    }

    /// Reads and stores one more page. The last step marks the rows that the provider no longer has.
    pub async fn reread(&self, mut step: Reread) -> Result<Reread> {
        if let Some(moment) = step.not_before.take() {
            self.core.clock.sleep_until(moment).await;
        }
        let (log, asked_at) = (self.log(step.endpoint).await?, self.now());
        let mut limit = log.provider.profile().max_page;
        let is_first = step.progress.reached.is_none();
        let listed = loop {
            let after = step.after.clone();
            match self
                .ask(&log, limit, is_first, async move |api| api.list(after.as_deref()).await)
                .await
            {
                Ok(listed) => break listed,
                Err(Failure { remedy: Remedy::TooLarge, .. }) if limit > 1 => limit /= 2,
                // That row has been purged, so the log now begins about there. Once the reading
                // is under way, starting over could go on for ever.
                Err(Failure { remedy: Remedy::ForgetCheckpoint, .. }) if is_first => {
                    step.after = None;
                }
                Err(failure) => return pause(step, failure, self.now()),
            }
        };

        let times = listed.rows.iter().filter_map(|row| row.occurred_at);
        let reached = times.clone().max();
        step.problem = None;
        step.done = listed.next.is_none() || reached >= Some(step.until + LATE);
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
        self.keep(log.id, listed.rows, None, listed.arrival, asked_at).await?;
        if step.done {
            let (range, began_at) = (step.since..step.until, step.began_at);
            self.write(move |core, tx| mirror::sweep(tx, &log, range, began_at..core.now()))
                .await?;
        }
        Ok(step)
    }

    /// Refuses while the provider is to be left alone.
    async fn log(&self, id: EndpointId) -> Result<EndpointRow> {
        let (row, now) = (self.core.endpoint(id).await?, self.now());
        if row.provider != ProviderKind::DeliveryLog {
            let message = format!("{} is not a delivery log.", row.name);
            return Err(Error::invalid(message, "Pick an endpoint that is."));
        }
        match (&row.status.problem, row.status.not_before.filter(|&end| now < end)) {
            (Some(problem), _) if row.is_halted_for_good() => Err(problem.error.clone()),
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
        let allowance = Allowance::new(log.max_message_mb, limit);
        let mut link = Link::new(self.core.clone(), log.address(), allowance)?;
        let mirror = checks_merchant.then(|| Mirror::of(&self.core.store, log));
        let request = Request {
            url: &link.url.clone(),
            token: &self.core.token(log).await?,
            options: &log.options,
            mirror: mirror.as_ref(),
            checkpoint: log.checkpoint.as_deref(),
            limit,
        };
        question(&mut Api::open(&mut link, request).await?).await
    }

    /// Rows that are news are routed, as if the poll loop had found them.
    async fn keep(
        &self,
        id: EndpointId,
        rows: Vec<Message>,
        gone: Option<String>,
        arrival: Arrival,
        asked_at: Timestamp,
    ) -> Result<()> {
        self.write(move |core, tx| {
            let (log, keys) = (endpoints::get(tx, id)?, Keys::default());
            let judged: Vec<_> =
                rows.iter().map(|row| (row, row.verdict(log.provider, &keys, arrival))).collect();
            intake::store(tx, &core.locks, &log, &judged, arrival)?;
            mirror::put(tx, id, &rows, gone.as_deref(), asked_at..core.now())
        })
        .await
    }
}

/// The same step again after a rest, if that is all that `failure` asks for.
fn pause(mut step: Reread, Failure { error, remedy }: Failure, now: Timestamp) -> Result<Reread> {
    let wait = if let Remedy::Wait(wait) = remedy { wait } else { USUAL_PAUSE };
    if error.code != ErrorCode::RateLimited || wait > LONGEST_PAUSE {
        return Err(error);
    }
    step.problem = Some(error.lasting(&step.problem, now));
    step.not_before = Some(now + wait.max(Duration::from_secs(1)));
    Ok(step)
}
