//! The protocols that Creel takes events from. A provider turns a checkpoint into a page; the
//! loop around it, the rate budget, the deadlines and the backoff belong to `poll`.

mod hookbase;

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use url::Url;

use crate::{
    Error, Headers, Hold, ProviderKind, Result, Secret, Timestamp,
    http::is_loopback,
    poll::{Failure, Link},
    secret::unquote,
    signature::{Arrival, Keys, Verdict},
};

pub(crate) trait Provider: Sync {
    /// As messages call it.
    fn name(&self) -> &'static str;

    fn rate_limit(&self) -> RateLimit;

    /// The most messages that one page can have.
    fn max_page(&self) -> u32;

    /// The one spelling of an endpoint's URL, so that two spellings are one endpoint.
    fn tidy_url(&self, url: Url) -> Url;

    /// Refuses what cannot be this provider's token, and says what it is instead.
    fn check_token(&self, token: &Secret) -> Result<()>;

    /// Gets the messages after `request.checkpoint`, oldest first, and may acknowledge those up
    /// to it. With no checkpoint it acknowledges nothing.
    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>>;
}

impl ProviderKind {
    pub(crate) fn protocol(self) -> &'static dyn Provider {
        match self {
            Self::Hookbase => &hookbase::Hookbase,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct RateLimit {
    pub(crate) requests: u32,
    pub(crate) window: Duration,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) token: &'a Secret,
    /// Opaque to all but the provider that gave it.
    pub(crate) checkpoint: Option<&'a str>,
    pub(crate) limit: u32,
}

pub(crate) struct Page {
    pub(crate) messages: Vec<Message>,
    /// `None` keeps the checkpoint that there is.
    pub(crate) checkpoint: Option<String>,
    /// `None` when more messages wait. Otherwise, how long to leave the provider alone.
    pub(crate) rest: Option<Duration>,
    pub(crate) arrival: Arrival,
}

impl Page {
    /// The age of its oldest message, which is the oldest that is not acknowledged.
    pub(crate) fn lag_seconds(&self, now: Timestamp) -> Option<u64> {
        match self.oldest() {
            None if self.messages.is_empty() => self.rest.map(|_| 0),
            oldest => oldest.map(|oldest| now.since(oldest).as_secs()),
        }
    }

    pub(crate) fn oldest(&self) -> Option<Timestamp> {
        self.messages.iter().filter_map(|message| message.occurred_at).min()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Message {
    pub(crate) id: Option<String>,
    pub(crate) event_type: Option<String>,
    pub(crate) occurred_at: Option<Timestamp>,
    pub(crate) content_type: Option<String>,
    pub(crate) headers: Headers,
    /// With a flaw, this is the whole message as it came.
    pub(crate) body: Bytes,
    pub(crate) flaw: Option<Flaw>,
}

/// Why a message has no body to verify or forward.
#[derive(Debug)]
pub(crate) struct Flaw {
    pub(crate) hold: Hold,
    pub(crate) detail: String,
}

impl Message {
    pub(crate) fn verdict(&self, keys: &Keys, arrival: Arrival) -> Verdict {
        match &self.flaw {
            Some(flaw) => Verdict::unchecked(Some(flaw.hold)),
            None => keys.judge(&self.headers, &self.body, arrival),
        }
    }
}

pub(crate) fn parse_url(text: &str) -> Result<Url> {
    parse_named_url("poll URL", text)
}

/// Reads a URL that a token may be sent to. No error repeats it: it could be a misplaced secret.
pub(crate) fn parse_named_url(name: &str, text: &str) -> Result<Url> {
    let refuse =
        |why: &str, next_step| Err(Error::invalid(format!("The {name} {why}."), next_step));
    let text = unquote(text);
    let Ok(url) = Url::parse(text) else {
        return refuse("is not a URL", "Copy it whole, starting with https://.");
    };
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        return refuse(
            "must be https, or http on this computer",
            "Use its https address, so that the token does not travel in the clear.",
        );
    }
    if !url.username().is_empty() || url.password().is_some() || text.contains("whpoll_") {
        return refuse("has credentials in it", "Take them out: the token is given separately.");
    }
    if text.contains(['$', '{', '<']) {
        return refuse("still has a placeholder in it", "Put the endpoint's id in its place.");
    }
    Ok(url)
}
