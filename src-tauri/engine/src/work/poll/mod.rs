//! The poll loop, written once for every provider.
//!
//! Its one rule: the checkpoint that is sent is always read back from the database, where it was
//! committed together with its page. So nothing is acknowledged that is not stored.

mod acknowledge;
mod budget;
mod commit;
mod local_copy;
mod pace;
mod recover;
mod verify;

use std::{sync::Arc, time::Duration};

pub(crate) use acknowledge::acknowledge_while_paused;
pub(crate) use budget::open_link;
pub(crate) use local_copy::StoredCopy;
use pace::Pace;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::{
    domain::{Asked, EndpointId, EndpointRow, Error, PollStatus, RateLimit, Result, Timestamp},
    provider::{Failure, Link, LinkLimits, ProviderKind, Request},
    store::{
        Durability, Topic, Watch,
        endpoints::{self, polls},
    },
    support::{
        Network, lock,
        locks::{Duty, Worker},
    },
    work::{
        core::{Core, write_failure::WriteFailure},
        jobs,
    },
};

/// Polls the endpoint whenever no other process does, until `stop`. It then acknowledges what it
/// has stored. The future may also be dropped at any point.
pub(crate) async fn keep_polling(
    core: Arc<Core>,
    network: Arc<Network>,
    id: EndpointId,
    interval: Option<Duration>,
    stop: CancellationToken,
) -> Result<()> {
    let mut duty = None;
    let poll = async {
        loop {
            duty = Some(core.locks.take(Duty::Poll(id), &*core.clock).await?);
            // If the secret cannot be read, the first page with a message reports that.
            jobs::judge_if_needed(&core, id).await.ok();
            let mut poller = Poller::new(core.clone(), network.clone(), id, interval).await?;
            poller.poll_until_halted().await?;
            // Another process may have a token that works.
            poller.write_failure.end();
            duty = None;
            poller.wait_for_reason_to_retry().await?;
        }
    };
    match stop.run_until_cancelled(poll).await {
        Some(failed) => failed,
        None if duty.is_some() => acknowledge::acknowledge_stored(&core, &network, id, &stop).await,
        None => Ok(()),
    }
}

struct Poller {
    core: Arc<Core>,
    network: Arc<Network>,
    provider: ProviderKind,
    /// As the latest poll read it.
    endpoint: EndpointRow,
    status: PollStatus,
    interval: Option<Duration>,
    link: Link,
    pace: Pace,
    /// Why checkpoints have been refused, and how many, since one was last accepted.
    refused: Option<(Error, u32)>,
    /// Until when new events are likely, so that faster polls are worth their budget.
    eager_until: Timestamp,
    watch: Watch,
    /// Some setting has changed, and the endpoint has not been checked since.
    may_be_edited: bool,
    write_failure: WriteFailure,
}

impl Poller {
    async fn new(
        core: Arc<Core>,
        network: Arc<Network>,
        id: EndpointId,
        interval: Option<Duration>,
    ) -> Result<Self> {
        let watch = core.store.watch();
        let endpoint = core.endpoint(id).await?;
        let provider = ProviderKind::of(&endpoint)?;
        let max_page = provider.descriptor().max_page;
        let allowance = LinkLimits::new(endpoint.max_message_mb, max_page);
        Ok(Self {
            link: open_link(&core.store, &network, endpoint.address(), allowance)?,
            pace: Pace::new(max_page),
            status: endpoint.status.clone(),
            eager_until: core.now() + pace::EAGER_POLLING_TIME,
            write_failure: WriteFailure::prepare(core.clone(), Worker::Endpoint(id)),
            core,
            network,
            provider,
            endpoint,
            interval,
            refused: None,
            may_be_edited: false,
            watch,
        })
    }

    async fn poll_until_halted(&mut self) -> Result<()> {
        if self.endpoint.needs_the_user() {
            return Ok(());
        }
        // While a pause that the provider asked for is running, its reason still holds.
        if self.earliest() <= self.core.now() {
            self.status.starting();
        }
        self.poll_soon().await;
        let mut wakes = self.network.wakes();
        while let Some(due) = self.status.next_poll_at {
            tokio::select! {
                biased;
                () = self.core.clock.sleep_until_about(due) => {}
                Ok(()) = wakes.changed() => {
                    self.pace.forget_failures();
                    self.poll_soon().await;
                    self.core.clock.sleep_until(self.earliest()).await;
                }
                asked = self.asked_by_user() => {
                    asked?;
                    self.eager_until = self.core.now() + pace::EAGER_POLLING_TIME;
                    self.poll_soon().await;
                    self.core.clock.sleep_until(self.earliest()).await;
                }
            }
            let span = tracing::debug_span!("poll", endpoint = %self.endpoint.id);
            if let Err(failure) = self.poll().instrument(span).await {
                self.recover(failure).await?;
            }
        }
        Ok(())
    }

    async fn poll(&mut self) -> Result<(), Failure> {
        let latest = self.core.endpoint(self.endpoint.id).await?;
        if !std::mem::replace(&mut self.endpoint, latest).reads_the_same_as(&self.endpoint) {
            self.status.start_over();
        }
        let token = self.core.token(&self.endpoint).await?;
        let checkpoint = self.endpoint.checkpoint.as_deref();
        let asked = Asked { at: self.core.now(), with_checkpoint: checkpoint.is_some() };

        let (limit, megabytes) = (self.pace.page, self.endpoint.max_message_mb);
        self.link.update(self.endpoint.address(), LinkLimits::new(megabytes, limit))?;
        let copy = StoredCopy::of(&self.core.store, &self.endpoint);
        let request = Request {
            url: &self.link.url.clone(),
            token: &token,
            options: &self.endpoint.options,
            local_copy: Some(&copy),
            checkpoint,
            start: self.endpoint.start(),
            limit,
        };
        let page = self.provider.protocol().fetch(&mut self.link, request).await;
        let took = self.core.now().since(asked.at);
        // Its new token or secret is not saved yet, and without that the reply would be misread.
        while self.core.locks.is_taken(Duty::Rotate(self.endpoint.id))? {
            self.core.clock.sleep(Duration::from_millis(50)).await;
        }
        let page = page?;
        self.refused.take_if(|_| asked.with_checkpoint);

        let messages = page.messages.len();
        self.store(page, asked).await?;
        tracing::debug!(messages, "The page is stored.");
        self.pace.succeeded(self.link.received, took, megabytes);
        Ok(())
    }

    async fn poll_soon(&mut self) {
        self.status.next_poll_at = Some(self.earliest());
        self.report().await;
    }

    async fn report(&mut self) {
        let (id, mut status, now) = (self.endpoint.id, self.status.clone(), self.core.now());
        let (identity, limit) = (self.endpoint.identity.clone(), self.rate_limit());
        let stored = self.core.store.write_as(Durability::Unsynced, move |tx| {
            let free_at = polls::free_at(tx, &identity, limit, now)?;
            status.next_poll_at = status.next_poll_at.map(|due| due.max(free_at));
            endpoints::set_status(tx, id, &status).map(|()| status)
        });
        match stored.await {
            Ok(status) => {
                self.status = status;
                self.note_stored();
            }
            Err(error) => {
                lock(&self.core.unstored).insert(id, self.status.clone());
                self.write_failure.report(error);
            }
        }
    }

    /// The database has the latest status, so any failure to write is over.
    fn note_stored(&mut self) {
        lock(&self.core.unstored).remove(&self.endpoint.id);
        self.write_failure.end();
    }

    /// Waits until the user has edited the endpoint, or asked for a poll, since the latest one.
    async fn asked_by_user(&mut self) -> Result<()> {
        loop {
            if self.may_be_edited || self.watch.take(Topic::Settings) {
                // It stays set if this future is dropped during the read.
                self.may_be_edited = true;
                if self.core.endpoint(self.endpoint.id).await?.revision != self.endpoint.revision {
                    return Ok(());
                }
                self.may_be_edited = false;
            }
            self.watch.pending(&[Topic::Settings]).await;
        }
    }

    /// Waits for the user, or for another process to show that polling works again.
    async fn wait_for_reason_to_retry(&mut self) -> Result<()> {
        loop {
            let now = self.core.endpoint(self.endpoint.id).await?;
            if now.revision != self.endpoint.revision
                || now.status.last_page_at != self.status.last_page_at
            {
                return Ok(());
            }
            self.watch.changed(&[Topic::Settings, Topic::Status]).await;
        }
    }

    fn rate_limit(&self) -> RateLimit {
        self.provider.descriptor().rate_limit_with(&self.endpoint.options)
    }

    /// Returns now, or the end of a pause that the provider asked for.
    fn earliest(&self) -> Timestamp {
        let now = self.core.now();
        self.status.pause_end(now).unwrap_or(now)
    }
}
