//! The poll loop, written once for every provider.
//!
//! Its one rule: the checkpoint that goes out is always read back from the database, where it
//! was committed together with its page. So nothing is acknowledged that is not stored.

mod failure;
mod link;
mod pace;
mod reply;
mod status;

use std::{sync::Arc, time::Duration};

pub(crate) use failure::{Failure, Remedy};
pub(crate) use link::{Allowance, Clients, Link};
use pace::Pace;
use rand::RngExt;
pub(crate) use reply::Reply;
use status::Asked;
pub(crate) use status::{Phase, PollStatus, clock_warning};
use url::Url;

use crate::{
    EndpointId, Error, ErrorCode, Result, Timestamp,
    core::Core,
    locks::Duty,
    provider::{Page, Request},
    store::{Durability, Topic, Watch, endpoints, endpoints::EndpointRow, intake, lock, polls},
};

/// Polls the endpoint whenever no other process does, until the future is dropped. It may be
/// dropped at any point.
pub(crate) async fn keep_polling(
    core: Arc<Core>,
    id: EndpointId,
    interval: Option<Duration>,
) -> Result<()> {
    loop {
        let duty = core.locks.take(Duty::Poll(id), &*core.clock).await?;
        let mut poller = Poller::new(core.clone(), id, interval).await?;
        poller.poll_until_halted().await?;
        // Another process may have a token that works.
        drop(duty);
        poller.asked_by_user().await?;
    }
}

struct Poller {
    core: Arc<Core>,
    /// As the latest poll read it.
    endpoint: EndpointRow,
    status: PollStatus,
    interval: Option<Duration>,
    link: Link,
    pace: Pace,
    watch: Watch,
}

impl Poller {
    async fn new(core: Arc<Core>, id: EndpointId, interval: Option<Duration>) -> Result<Self> {
        let watch = core.store.watch();
        let endpoint = core.endpoint(id).await?;
        let provider = endpoint.provider.protocol();
        let allowance = Allowance::new(endpoint.max_message_mb, provider.max_page());
        let identity = endpoint.identity.clone();
        Ok(Self {
            link: Link::new(core.clone(), provider, identity, &url_of(&endpoint)?, allowance),
            pace: Pace::new(provider.max_page()),
            status: endpoint.status.clone(),
            core,
            endpoint,
            interval,
            watch,
        })
    }

    async fn poll_until_halted(&mut self) -> Result<()> {
        self.status.starting(self.earliest());
        self.report().await;
        while let Some(due) = self.status.next_poll_at {
            tokio::select! {
                biased;
                () = self.core.clock.sleep_until(due) => {}
                asked = self.asked_by_user() => {
                    asked?;
                    self.core.clock.sleep_until(self.earliest()).await;
                }
            }
            if let Err(failure) = self.poll().await {
                self.recover(failure).await?;
            }
        }
        Ok(())
    }

    async fn poll(&mut self) -> Result<(), Failure> {
        self.endpoint = self.core.endpoint(self.endpoint.id).await?;
        let (url, token) = (url_of(&self.endpoint)?, self.core.token(&self.endpoint).await?);
        let checkpoint = self.endpoint.checkpoint.as_deref();
        let asked = Asked { at: self.core.now(), with_checkpoint: checkpoint.is_some() };

        let (limit, megabytes) = (self.pace.page, self.endpoint.max_message_mb);
        self.link.aim_at(&url, Allowance::new(megabytes, limit));
        let request = Request { url: &url, token: &token, checkpoint, limit };
        let page = self.endpoint.provider.protocol().fetch(&mut self.link, request).await?;
        let took = self.core.now().since(asked.at);

        let (page, mut revision) = (Arc::new(page), self.endpoint.revision);
        while let Commit::SecretsMayHaveChanged(newer) = self.commit(&page, asked, revision).await?
        {
            revision = newer;
        }
        self.pace.succeeded(self.link.received, took, megabytes);
        Ok(())
    }

    /// Stores the page, its forwards and its checkpoint as one transaction, provided that the
    /// endpoint is still at `revision`: a verdict under a replaced secret must not be stored.
    async fn commit(&mut self, page: &Arc<Page>, asked: Asked, revision: i64) -> Result<Commit> {
        let id = self.endpoint.id;
        let is_news = !page.messages.is_empty();
        let keys = if is_news { self.core.keys(id).await? } else { Default::default() };
        let verdicts: Vec<_> =
            page.messages.iter().map(|m| m.verdict(&keys, page.arrival)).collect();

        let now = self.core.now();
        let mut status = self.status.clone();
        status.got(page, asked, now);
        let rest = page.rest.map(|suggested| self.interval.unwrap_or(suggested));

        let (page, locks) = (page.clone(), self.core.locks.clone());
        let durability = if is_news { Durability::Synced } else { Durability::Unsynced };
        let stored = self.core.store.write_as(durability, move |tx| {
            let endpoint = endpoints::get(tx, id)?;
            if endpoint.revision != revision {
                return Ok(Err(endpoint.revision));
            }
            let messages: Vec<_> = page.messages.iter().zip(verdicts).collect();
            intake::store(tx, &locks, &endpoint, &messages, page.arrival)?;
            if let Some(checkpoint) = &page.checkpoint {
                endpoints::set_checkpoint(tx, id, Some(checkpoint))?;
            }

            let limit = endpoint.provider.protocol().rate_limit();
            let used = polls::used(tx, &endpoint.identity, limit, now)?;
            let rest = rest.map_or(Duration::ZERO, |rest| pace::affordable(rest, used, limit));
            let free_at = polls::free_at(tx, &endpoint.identity, limit, now)?;
            status.next_poll_at = Some(free_at.max(now + rest));
            endpoints::set_status(tx, id, &status)?;
            Ok(Ok(status))
        });
        match stored.await? {
            Ok(status) => self.status = status,
            Err(newer) => return Ok(Commit::SecretsMayHaveChanged(newer)),
        }
        lock(&self.core.unstored).remove(&id);
        Ok(Commit::Stored)
    }

    async fn recover(&mut self, Failure { error, remedy }: Failure) -> Result<()> {
        let (id, now) = (self.endpoint.id, self.core.now());
        let jitter = lock(&self.core.random).random();
        let wait = match remedy {
            _ if error.code == ErrorCode::NotFound => return Err(error),
            Remedy::ForgetCheckpoint => {
                let notice = error.since(now);
                let forget = self.core.store.write(move |tx| {
                    endpoints::set_notice(tx, id, Some(&notice))?;
                    endpoints::set_checkpoint(tx, id, None)
                });
                forget.await?;
                return self.again_at_once().await;
            }
            Remedy::TooLarge if self.pace.halve() => return self.again_at_once().await,
            Remedy::TooLarge | Remedy::Halt => None,
            Remedy::Wait(wait) => {
                self.status.not_before = Some(now + wait);
                Some(wait.max(Duration::from_secs(1)))
            }
            Remedy::SmallerPage => {
                self.pace.halve();
                Some(self.pace.back_off(jitter))
            }
            Remedy::BackOff => Some(self.pace.back_off(jitter)),
        };
        self.status.failed(if wait.is_some() { Phase::Failing } else { Phase::Halted }, error, now);
        self.status.next_poll_at = wait.map(|wait| now + wait);
        self.report().await;
        Ok(())
    }

    /// For a failure that Creel has dealt with, and that is no problem of the user's.
    async fn again_at_once(&mut self) -> Result<()> {
        self.status.starting(self.core.now());
        self.report().await;
        Ok(())
    }

    async fn report(&mut self) {
        let (id, mut status, now) = (self.endpoint.id, self.status.clone(), self.core.now());
        let (identity, provider) = (self.endpoint.identity.clone(), self.endpoint.provider);
        let stored = self.core.store.write_as(Durability::Unsynced, move |tx| {
            let free_at = polls::free_at(tx, &identity, provider.protocol().rate_limit(), now)?;
            status.next_poll_at = status.next_poll_at.map(|due| due.max(free_at));
            endpoints::set_status(tx, id, &status).map(|()| status)
        });
        match stored.await {
            Ok(status) => {
                self.status = status;
                lock(&self.core.unstored).remove(&id);
            }
            Err(_) => drop(lock(&self.core.unstored).insert(id, self.status.clone())),
        }
    }

    /// Waits until the user has edited the endpoint, or asked for a poll, since the latest one.
    async fn asked_by_user(&mut self) -> Result<()> {
        loop {
            self.watch.take(Topic::Settings);
            if self.core.endpoint(self.endpoint.id).await?.revision != self.endpoint.revision {
                return Ok(());
            }
            self.watch.pending(&[Topic::Settings]).await;
        }
    }

    /// Now, unless the provider asked for a pause that is still running.
    fn earliest(&self) -> Timestamp {
        let now = self.core.now();
        // A pause that began in the future is from before the clock was set back.
        let is_current = self.status.last_poll_at.is_some_and(|began| began <= now);
        self.status.not_before.filter(|_| is_current).map_or(now, |end| end.max(now))
    }
}

enum Commit {
    Stored,
    SecretsMayHaveChanged(i64),
}

fn url_of(endpoint: &EndpointRow) -> Result<Url> {
    Url::parse(&endpoint.url).map_err(Error::internal)
}
