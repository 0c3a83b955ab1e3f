//! A provider's only access to the network. It enforces the rate budget, the timeouts and the size
//! limit.

use std::{sync::Arc, time::Duration};

use bytes::BytesMut;
use futures_util::future::BoxFuture;
use reqwest::{Client, Method, RequestBuilder, Response};
use url::Url;

use super::{
    Descriptor, Failure, Remedy, Reply,
    redirect::{self, MAX_REDIRECTS, Relocation},
};
use crate::{
    domain::{
        Address, Error, ErrorCode, RateLimit, Result, Secret, Source, Timestamp, capital,
        signature::Arrival, span,
    },
    support::{Network, http::root_cause},
};

/// The longest pause in a reply, and the time limit for a page of several messages.
pub(crate) const DEADLINE: Duration = Duration::from_secs(30);
/// The longest pause in a reply after the computer has slept, when the connection is probably dead.
const TIMEOUT_AFTER_WAKE: Duration = Duration::from_secs(3);

/// The size and time limits for one reply.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LinkLimits {
    pub(crate) megabytes: u32,
    pub(crate) time: Duration,
}

impl LinkLimits {
    pub(crate) fn new(megabytes: u32, messages: u32) -> Self {
        // A single message cannot be split, so it gets more time for a slow connection, as long as
        // data keeps arriving.
        Self { megabytes, time: if messages == 1 { DEADLINE * 30 } else { DEADLINE } }
    }

    pub(crate) fn bytes(self) -> u64 {
        u64::from(self.megabytes) << 20
    }
}

/// Counts the requests to an endpoint, across restarts and processes.
pub(crate) trait Budget: Send + Sync {
    /// Waits until one more request is within `limit`, and counts it.
    fn reserve<'a>(&'a mut self, identity: &'a str, limit: RateLimit) -> BoxFuture<'a, Result<()>>;

    /// Notes that the latest request has ended.
    fn end_request(&mut self);

    /// Takes back the latest request, which never left this computer.
    fn refund(&mut self) -> BoxFuture<'_, Result<()>>;
}

pub(crate) struct Link {
    network: Arc<Network>,
    budget: Box<dyn Budget>,
    provider: &'static Descriptor,
    rate_limit: RateLimit,
    identity: String,
    pub(crate) url: Url,
    relocation: Option<Relocation>,
    allowance: LinkLimits,
    latest_arrival: Option<Arrival>,
    /// The size of the latest reply's body.
    pub(crate) received: u64,
    /// Whether the latest request counts against the budget.
    pub(crate) was_charged: bool,
}

impl Link {
    pub(crate) fn new(
        network: Arc<Network>,
        budget: impl Budget + 'static,
        provider: &'static Descriptor,
        address: Address,
        allowance: LinkLimits,
    ) -> Result<Self> {
        Ok(Self {
            network,
            budget: Box::new(budget),
            provider,
            rate_limit: provider.rate_limit_with(&address.options),
            url: Url::parse(&address.url).map_err(Error::internal)?,
            identity: address.identity,
            relocation: None,
            allowance,
            latest_arrival: None,
            received: 0,
            was_charged: false,
        })
    }

    /// Applies the endpoint's current settings before a poll.
    pub(crate) fn update(&mut self, address: Address, allowance: LinkLimits) -> Result<()> {
        self.relocation.take_if(|_| self.url.as_str() != address.url);
        self.url = Url::parse(&address.url).map_err(Error::internal)?;
        self.rate_limit = self.provider.rate_limit_with(&address.options);
        (self.identity, self.allowance) = (address.identity, allowance);
        (self.received, self.was_charged) = (0, false);
        Ok(())
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.network.clock.now()
    }

    /// The time on the provider's clock, as far as the latest reply has shown that.
    pub(crate) fn provider_now(&self) -> Timestamp {
        self.latest_arrival.map_or(self.now(), |arrival| arrival.by_provider(self.now()))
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
        self.request(Method::GET, url, token, authorize).await
    }

    /// As [`Self::get`], with a bearer token.
    pub(crate) async fn send_json(
        &mut self,
        method: Method,
        url: Url,
        token: &Secret,
        body: &serde_json::Value,
    ) -> Result<Reply, Failure> {
        self.request(method, url, token, |request| request.bearer_auth(token.expose()).json(body))
            .await
    }

    /// As [`Self::get`], where `complete` adds the token and any other headers. Each redirect is a
    /// request of its own, which counts against the budget.
    pub(crate) async fn request(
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
        for redirects in 0..=MAX_REDIRECTS {
            let request = complete(self.client(&url)?.request(method.clone(), url.clone()));
            let reply = self.send(request, token).await?;
            let Some(target) = redirect::target(&method, &url, &reply) else {
                // After a failure, the endpoint's own URL is asked again.
                self.relocation = relocation.filter(|_| reply.is_success());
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
        self.network.clients.for_url(url)
    }

    async fn send(&mut self, request: RequestBuilder, token: &Secret) -> Result<Reply, Failure> {
        self.budget.reserve(&self.identity, self.rate_limit).await?;
        self.was_charged = true;
        let (clock, time) = (self.network.clock.clone(), self.allowance.time);
        let exchange = self.exchange(request.header("accept", "application/json"), token);
        let reply = clock.within(time, exchange).await;
        self.budget.end_request();

        let reply = reply.unwrap_or_else(|| Err(self.too_slow(self.allowance.time)))?;
        (self.received, self.latest_arrival) = (reply.body.len() as u64, Some(reply.arrival));
        tracing::debug!(status = reply.status, bytes = self.received, "The provider answered.");
        Ok(reply)
    }

    async fn exchange(
        &mut self,
        request: RequestBuilder,
        token: &Secret,
    ) -> Result<Reply, Failure> {
        let name = self.provider.name_in_text;
        let mut response = match self.with_silence_timeout(request.send()).await? {
            Ok(response) => response,
            Err(error) => {
                // A night without a network must not use up a month's budget.
                if error.is_connect() && self.rate_limit.is_long_term() {
                    self.was_charged = false;
                    self.budget.refund().await?;
                }
                let message = format!("Creel could not reach {name}: {}.", root_cause(&error));
                return Err(Failure::unavailable(message, Remedy::BackOff));
            }
        };
        // Messages are signed when they are served, so this is the moment that they arrive.
        let received_at = self.now();
        let body = self.read_body(&mut response).await?;
        let (status, headers) = (response.status().as_u16(), response.headers().into());
        Ok(Reply::new(name, status, headers, body.freeze(), received_at, token.clone()))
    }

    async fn read_body(&self, response: &mut Response) -> Result<BytesMut, Failure> {
        let announced = response.content_length().unwrap_or(0);
        self.check_size(announced)?;
        let mut body = BytesMut::with_capacity(announced as usize);
        loop {
            match self.with_silence_timeout(response.chunk()).await? {
                Ok(Some(chunk)) => body.extend_from_slice(&chunk),
                Ok(None) => return Ok(body),
                Err(error) => {
                    let (name, cause) = (self.provider.name_in_text, root_cause(&error));
                    let message = format!("The reply from {name} was interrupted: {cause}.");
                    return Err(Failure::unavailable(message, Remedy::SmallerPage));
                }
            }
            self.check_size(body.len() as u64)?;
        }
    }

    async fn with_silence_timeout<T>(&self, step: impl Future<Output = T>) -> Result<T, Failure> {
        let (clock, mut wakes) = (&self.network.clock, self.network.wakes());
        let orphaned = async {
            wakes.changed().await.ok();
            clock.sleep(TIMEOUT_AFTER_WAKE).await;
        };
        tokio::select! {
            biased;
            output = clock.within(DEADLINE, step) => output.ok_or_else(|| self.too_slow(DEADLINE)),
            () = orphaned => {
                let message = "The connection stopped responding after sleep or a change of network.";
                Err(Failure::unavailable(message.into(), Remedy::BackOff))
            }
        }
    }

    fn too_slow(&self, limit: Duration) -> Failure {
        let (name, limit) = (self.provider.name_in_text, span(limit));
        Failure::unavailable(
            format!("{} did not send a complete reply within {limit}.", capital(name)),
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
                "The next message is larger than this endpoint's limit of {} MB. It stays at \
                 {}{}, and so do the messages after it.",
                self.allowance.megabytes,
                self.provider.name_in_text,
                if self.provider.source == Source::Queue { ", unacknowledged" } else { "" },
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
    let next_step = match limit.is_long_term() {
        true => "Events wait at the provider. Raise the budget, or wait for the next poll.",
        false => "Events wait at the provider until the next poll.",
    };
    Error::new(ErrorCode::RateLimited, message, next_step)
}
