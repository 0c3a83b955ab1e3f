//! A provider's only way to the network: within the rate budget, the deadlines and the size limit.

use std::{sync::Arc, time::Duration};

use bytes::BytesMut;
use reqwest::{Client, Method, RequestBuilder, Response};
use url::Url;

use super::{
    Failure, Remedy, Reply,
    redirect::{self, MOST_REDIRECTS, Relocation},
};
use crate::{
    Error, ErrorCode, Result, Secret, Timestamp,
    core::Core,
    credentials::Address,
    error::root_cause,
    provider::{Profile, RateLimit, Source},
    store::{
        Durability,
        polls::{self, PollId, Reservation},
    },
    text::{capital, span},
};

/// The longest that a reply may stay silent, and the time that a page of several messages has.
pub(super) const DEADLINE: Duration = Duration::from_secs(30);
/// The longest that it may stay silent once its connection has probably died.
const AFTER_A_WAKE: Duration = Duration::from_secs(3);
const LONGEST_QUEUING: Duration = Duration::from_mins(2);

/// What one reply may cost.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Allowance {
    pub(crate) megabytes: u32,
    pub(crate) time: Duration,
}

impl Allowance {
    pub(crate) fn new(megabytes: u32, messages: u32) -> Self {
        // A lone message cannot be split, so on a slow line it gets long, while it keeps coming.
        Self { megabytes, time: if messages == 1 { DEADLINE * 30 } else { DEADLINE } }
    }

    pub(super) fn bytes(self) -> u64 {
        u64::from(self.megabytes) << 20
    }
}

pub(crate) struct Link {
    core: Arc<Core>,
    profile: Profile,
    rate_limit: RateLimit,
    identity: String,
    pub(crate) url: Url,
    relocation: Option<Relocation>,
    allowance: Allowance,
    /// The latest request, and when it ended.
    latest: Option<(PollId, Timestamp)>,
    /// The size of the latest reply's body.
    pub(super) received: u64,
    /// Whether the latest request counts against the budget.
    pub(super) was_charged: bool,
}

impl Link {
    pub(crate) fn new(core: Arc<Core>, address: Address, allowance: Allowance) -> Result<Self> {
        Ok(Self {
            core,
            profile: address.provider.profile(),
            rate_limit: address.rate_limit(),
            url: Url::parse(&address.url).map_err(Error::internal)?,
            identity: address.identity,
            relocation: None,
            allowance,
            latest: None,
            received: 0,
            was_charged: false,
        })
    }

    /// For an endpoint whose settings may have changed.
    pub(super) fn aim_at(&mut self, address: Address, allowance: Allowance) -> Result<()> {
        let relocation = self.relocation.take().filter(|_| self.url.as_str() == address.url);
        *self = Self {
            latest: self.latest,
            relocation,
            ..Self::new(self.core.clone(), address, allowance)?
        };
        Ok(())
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.core.now()
    }

    /// Waits for room in the rate budget, then gets `url` with `token`, which is a bearer token unless
    /// `header` says where it goes. Redirects within the origin are followed. Any other status is a
    /// reply.
    pub(crate) async fn get(
        &mut self,
        url: Url,
        token: &Secret,
        header: Option<&str>,
    ) -> Result<Reply, Failure> {
        let authorize = |request: RequestBuilder| match header {
            Some(name) => request.header(name, token.expose()),
            None => request.bearer_auth(token.expose()),
        };
        self.follow(Method::GET, url, token, authorize).await
    }

    /// As [`Self::get`], with a bearer token.
    pub(crate) async fn send_json(
        &mut self,
        method: Method,
        url: Url,
        token: &Secret,
        body: &serde_json::Value,
    ) -> Result<Reply, Failure> {
        self.follow(method, url, token, |request| request.bearer_auth(token.expose()).json(body))
            .await
    }

    /// Each redirect is a request of its own, which counts against the budget.
    async fn follow(
        &mut self,
        method: Method,
        asked: Url,
        token: &Secret,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Failure> {
        let (mut url, mut relocation) = (asked.clone(), self.relocation.take());
        if let Some(relocation) = &relocation {
            relocation.apply(&mut url);
        }
        for redirects in 0..=MOST_REDIRECTS {
            let request = complete(self.client(&url)?.request(method.clone(), url.clone()));
            let reply = self.send(request, token).await?;
            let Some(target) = redirect::target(&method, &url, &reply) else {
                // After a failure, the endpoint's own URL is asked again.
                self.relocation = relocation.filter(|_| (200..300).contains(&reply.status));
                return Ok(reply);
            };
            if redirects == 0 {
                relocation = Relocation::of(&self.url, &asked, reply.status, &target);
            }
            url = target;
        }
        Err(redirect::too_many())
    }

    fn client(&self, url: &Url) -> Result<Client> {
        if url.origin() != self.url.origin() {
            return Err(Error::internal("a request was about to leave its endpoint's origin"));
        }
        self.core.poll_clients.for_url(url)
    }

    async fn send(&mut self, request: RequestBuilder, token: &Secret) -> Result<Reply, Failure> {
        let poll = self.reserve().await?;
        self.was_charged = true;
        let (clock, time) = (self.core.clock.clone(), self.allowance.time);
        let exchange = self.exchange(poll, request.header("accept", "application/json"), token);
        let reply = clock.within(time, exchange).await;
        self.latest = Some((poll, self.core.now()));

        let reply = reply.unwrap_or_else(|| Err(self.too_slow(self.allowance.time)))?;
        self.received = reply.body.len() as u64;
        Ok(reply)
    }

    async fn reserve(&self) -> Result<PollId> {
        // A process that was killed in the middle of a commit can leave a checkpoint that is
        // readable but not yet on the disk. A synced write before the first request puts it there.
        let durability =
            if self.latest.is_none() { Durability::Synced } else { Durability::Unsynced };
        loop {
            let (identity, limit) = (self.identity.clone(), self.rate_limit);
            let (latest, clock) = (self.latest, self.core.clock.clone());
            let reservation = self.core.store.write_as(durability, move |tx| {
                if let Some((poll, ended_at)) = latest {
                    polls::answered(tx, poll, ended_at)?;
                }
                polls::reserve(tx, &identity, limit, clock.now())
            });
            match reservation.await? {
                Reservation::Granted(poll) => return Ok(poll),
                // The poll loop does the waiting then, and hears of a larger budget meanwhile.
                Reservation::NotBefore(free_at) if free_at > self.core.now() + LONGEST_QUEUING => {
                    return Err(budget_spent(self.rate_limit));
                }
                Reservation::NotBefore(free_at) => self.core.clock.sleep_until(free_at).await,
            }
        }
    }

    async fn exchange(
        &mut self,
        poll: PollId,
        request: RequestBuilder,
        token: &Secret,
    ) -> Result<Reply, Failure> {
        let name = self.profile.name;
        let mut response = match self.unless_silent(request.send()).await? {
            Ok(response) => response,
            Err(error) => {
                // A night without a network must not use up a month's reads.
                if error.is_connect() && self.rate_limit.is_ration() {
                    self.was_charged = false;
                    self.core
                        .store
                        .write_as(Durability::Unsynced, move |tx| polls::refund(tx, poll))
                        .await?;
                }
                let message = format!("Creel could not reach {name}: {}.", root_cause(&error));
                return Err(Failure::away(message, Remedy::BackOff));
            }
        };
        // Messages are signed when they are served, so this is the moment that they arrive.
        let received_at = self.core.now();
        let body = self.read_body(&mut response).await?;
        let (status, headers) = (response.status().as_u16(), response.headers().into());
        Ok(Reply::new(name, status, headers, body.freeze(), received_at, token.clone()))
    }

    async fn read_body(&self, response: &mut Response) -> Result<BytesMut, Failure> {
        let announced = response.content_length().unwrap_or(0);
        self.check_size(announced)?;
        let mut body = BytesMut::with_capacity(announced as usize);
        loop {
            match self.unless_silent(response.chunk()).await? {
                Ok(Some(chunk)) => body.extend_from_slice(&chunk),
                Ok(None) => return Ok(body),
                Err(error) => {
                    let (name, cause) = (self.profile.name, root_cause(&error));
                    let message = format!("The reply from {name} broke off: {cause}.");
                    return Err(Failure::away(message, Remedy::SmallerPage));
                }
            }
            self.check_size(body.len() as u64)?;
        }
    }

    async fn unless_silent<T>(&self, step: impl Future<Output = T>) -> Result<T, Failure> {
        let (clock, mut wakes) = (&self.core.clock, self.core.wakes.subscribe());
        let orphaned = async {
            wakes.changed().await.ok();
            clock.sleep(AFTER_A_WAKE).await;
        };
        tokio::select! {
            biased;
            output = clock.within(DEADLINE, step) => output.ok_or_else(|| self.too_slow(DEADLINE)),
            () = orphaned => {
                let message = "The connection went silent after sleep or a change of network.";
                Err(Failure::away(message.into(), Remedy::BackOff))
            }
        }
    }

    fn too_slow(&self, limit: Duration) -> Failure {
        let (name, limit) = (self.profile.name, span(limit));
        Failure::away(
            format!("{} gave no whole reply within {limit}.", capital(name)),
            Remedy::SmallerPage,
        )
    }

    fn check_size(&self, bytes: u64) -> Result<(), Failure> {
        if bytes <= self.allowance.bytes() {
            return Ok(());
        }
        let error = Error::new(
            ErrorCode::MessageTooLarge,
            format!(
                "The next message is larger than this endpoint's limit of {} MB. It stays at {}{}, \
                 and so do those behind it.",
                self.allowance.megabytes,
                self.profile.name,
                if self.profile.source == Source::Queue { ", unacknowledged" } else { "" },
            ),
            "Raise the endpoint's size limit.",
        );
        Err(Failure { error, remedy: Remedy::TooLarge })
    }
}

pub(crate) fn budget_spent(limit: RateLimit) -> Error {
    let message = format!(
        "This endpoint has used its {} requests for {}.",
        limit.requests,
        span(limit.window)
    );
    let next_step = match limit.is_ration() {
        true => "Events wait at the provider. Raise the budget, or wait for the next poll.",
        false => "Events wait at the provider until the next poll.",
    };
    Error::new(ErrorCode::RateLimited, message, next_step)
}
