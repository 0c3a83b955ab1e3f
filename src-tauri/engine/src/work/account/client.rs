//! One call to the management API, and what its answer means.

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use bytes::{Bytes, BytesMut};
use reqwest::Method;
use serde::{Serialize, de::DeserializeOwned};
use url::Url;

use crate::{
    domain::{AccountId, AccountRow, Error, ErrorCode, RateLimit, Result, Secret, Timestamp, span},
    provider::{Reply, account_api},
    store::{
        Durability, Tx, accounts,
        endpoints::polls::{self, Reservation},
    },
    support::http::{Clients, root_cause},
    work::core::Core,
};

const DEADLINE: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 64 << 20;
/// The wait after a 429 that gives no time.
const DEFAULT_PAUSE: Duration = Duration::from_secs(10);
/// A call that the user is waiting for waits at most one window of the provider's rate limit.
const MAX_PAUSE: Duration = Duration::from_secs(70);

static CLIENTS: LazyLock<Clients> = LazyLock::new(Clients::unpooled);

/// A route under `/api`, as its segments.
pub(crate) type Path<'a> = &'a [&'a str];

#[derive(Clone)]
pub(crate) struct Client {
    pub(super) core: Arc<Core>,
    pub(crate) account: AccountRow,
    key: Secret,
    /// Set for background reads, so that most of the provider's rate limit is left for the user's
    /// own services.
    budget: Option<RateLimit>,
}

impl Client {
    /// For an account that need not be saved yet.
    pub(crate) fn new(core: Arc<Core>, account: AccountRow, key: Secret) -> Self {
        Self { core, account, key, budget: None }
    }

    pub(crate) async fn of(core: &Arc<Core>, id: AccountId) -> Result<Self> {
        let account = core.store.read(move |db| accounts::get(db, id)).await?;
        let key = core.vault.unseal_secret(&account.key).await?;
        Ok(Self::new(core.clone(), account, key))
    }

    pub(super) fn within(self, budget: RateLimit) -> Self {
        Self { budget: Some(budget), ..self }
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: Path<'_>) -> Result<T> {
        let reply = self.call(Method::GET, self.url(path)?, None).await?;
        account_api::unwrapped(&reply).map_err(|_| self.unanswered(&Method::GET, UNREADABLE))
    }

    /// With the code `OutcomeUnknown`, the change may have happened.
    pub(crate) async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: Path<'_>,
        body: &impl Serialize,
    ) -> Result<T> {
        let body = serde_json::to_vec(body).map_err(Error::internal)?;
        let reply = self.call(method.clone(), self.url(path)?, Some(body.into())).await?;
        account_api::unwrapped(&reply).map_err(|_| self.unanswered(&method, UNREADABLE))
    }

    /// What is gone already counts as deleted.
    pub(crate) async fn delete(&self, path: Path<'_>) -> Result<()> {
        match self.call(Method::DELETE, self.url(path)?, None).await {
            Err(error) if error.code != ErrorCode::NotFound => Err(error),
            _ => Ok(()),
        }
    }

    pub(super) fn url(&self, path: Path<'_>) -> Result<Url> {
        // These segments would name the parent path, and a DELETE there would delete something
        // else.
        if path.iter().any(|segment| matches!(*segment, "" | "." | "..")) {
            return Err(Error::invalid("That is not an id.", "Copy it from the list."));
        }
        let mut url = Url::parse(&self.account.url).map_err(Error::internal)?;
        let segments =
            url.path_segments_mut().map_err(|()| Error::internal("a URL without a path"));
        segments?.pop_if_empty().push("api").extend(path);
        Ok(url)
    }

    pub(super) async fn call(
        &self,
        method: Method,
        url: Url,
        body: Option<Bytes>,
    ) -> Result<Bytes> {
        let began = self.core.now();
        loop {
            self.wait_for_turn(began).await?;
            let exchange = self.exchange(&method, url.clone(), body.clone());
            let timed_out = || {
                Err(self.unanswered(&method, &format!("no answer came within {}", span(DEADLINE))))
            };
            let reply =
                self.core.clock.within(DEADLINE, exchange).await.unwrap_or_else(timed_out)?;

            let (id, now) = (self.account.id, self.core.now());
            match reply.status {
                200..300 => return Ok(reply.body),
                // The provider did nothing, so this is the only case in which the call may be
                // repeated.
                429 => {
                    let end = now
                        + reply.retry_after().unwrap_or(DEFAULT_PAUSE).max(Duration::from_secs(1));
                    self.core.store.write(move |tx| accounts::set_not_before(tx, id, end)).await?;
                    self.pause_until(end, began).await?;
                }
                401 => {
                    let error = self.refusal(&method, &reply);
                    let problem = error.clone().since(now);
                    self.core
                        .store
                        .write(move |tx| accounts::set_problem(tx, id, Some(&problem)))
                        .await?;
                    return Err(error);
                }
                _ => return Err(self.refusal(&method, &reply)),
            }
        }
    }

    async fn wait_for_turn(&self, began: Timestamp) -> Result<()> {
        if let Some(end) = self.account.not_before {
            self.pause_until(end, began).await?;
        }
        let Some(budget) = self.budget else { return Ok(()) };
        loop {
            let (identity, clock) = (self.account.id.to_string(), self.core.clock.clone());
            let reserve = move |tx: &Tx| polls::reserve(tx, &identity, budget, clock.now());
            match self.core.store.write_as(Durability::Unsynced, reserve).await? {
                Reservation::Granted(_) => return Ok(()),
                Reservation::NotBefore(free_at) => self.core.clock.sleep_until(free_at).await,
            }
        }
    }

    async fn pause_until(&self, end: Timestamp, began: Timestamp) -> Result<()> {
        if self.budget.is_none() && end.since(began) > MAX_PAUSE {
            return Err(Error::new(
                ErrorCode::RateLimited,
                "Hookbase asked Creel to slow down. Your own services share that limit.",
                format!("Try again in {}.", span(end.since(self.core.now()))),
            ));
        }
        self.core.clock.sleep_until(end).await;
        Ok(())
    }

    async fn exchange(&self, method: &Method, url: Url, body: Option<Bytes>) -> Result<Reply> {
        let client = CLIENTS.for_url(&url)?;
        let mut request = client.request(method.clone(), url).bearer_auth(self.key.expose());
        if let Some(body) = body {
            request = request.header("content-type", "application/json").body(body);
        }
        let failed = |error: reqwest::Error| match error.is_connect() {
            // The request was never sent, so it changed nothing.
            true => self.unanswered(&Method::GET, &root_cause(&error)),
            false => self.unanswered(method, &root_cause(&error)),
        };
        let mut response =
            request.header("accept", "application/json").send().await.map_err(failed)?;
        let (received_at, mut bytes) = (self.core.now(), BytesMut::new());
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_REPLY_BYTES {
                return Err(self.unanswered(method, "its reply is larger than 64 MB"));
            }
        }
        let (status, headers) = (response.status().as_u16(), response.headers().into());
        Ok(Reply::new("Hookbase", status, headers, bytes.freeze(), received_at, self.key.clone()))
    }

    fn refusal(&self, method: &Method, reply: &Reply) -> Error {
        let answer = reply.status_and_message();
        let (code, what, next_step) = match reply.status {
            500.. => return self.unanswered(method, &format!("it answered {answer}")),
            300..=399 => return self.unanswered(&Method::GET, "it answered with a redirect"),
            401 => (
                ErrorCode::KeyRefused,
                "refused the API key",
                "Connect the account again with a current key.",
            ),
            _ if reply.is_web_page() => {
                return self.unanswered(&Method::GET, &format!("a web page answered {answer}"));
            }
            403 => (
                ErrorCode::Forbidden,
                "does not allow this",
                "This needs an API key with that scope, or a plan with that feature.",
            ),
            404 => (ErrorCode::NotFound, "does not know this", "Check that it still exists."),
            _ => (ErrorCode::Refused, "refused this", "Nothing was changed."),
        };
        Error::new(code, format!("Hookbase {what} ({answer})."), next_step)
    }

    pub(super) fn unanswered(&self, method: &Method, cause: &str) -> Error {
        match *method {
            Method::GET => Error::new(
                ErrorCode::ProviderAway,
                format!("Creel could not use Hookbase's API: {cause}."),
                "Check your connection, and try again.",
            ),
            _ => Error::new(
                ErrorCode::OutcomeUnknown,
                format!("Creel cannot tell whether Hookbase made this change: {cause}."),
                "Check what happened before you try again.",
            ),
        }
    }
}

pub(super) const UNREADABLE: &str = "its reply is not what Hookbase documents";
