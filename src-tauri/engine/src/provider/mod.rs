//! The protocols that Creel takes events from. A provider turns a checkpoint into a page; the
//! loop around it, the rate budget, the deadlines and the backoff belong to `poll`.

pub(crate) mod delivery_log;
mod hookbase;
mod json;

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use url::Url;

use crate::{
    DeliveryState, Error, Headers, Hold, ProviderKind, ProviderOptions, Result, Secret,
    SyncProgress, Timestamp,
    http::is_loopback,
    poll::{Failure, Link},
    secret::unquote,
    signature::{Arrival, Keys, Verdict},
    store::mirror::Mirror,
};

pub(crate) trait Provider: Sync {
    fn profile(&self) -> Profile;

    /// The one spelling of an endpoint's URL, so that two spellings are one endpoint.
    fn tidy_url(&self, url: Url) -> Url;

    /// Refuses what cannot be this provider's token, and says what it is instead.
    fn check_token(&self, token: &Secret) -> Result<()>;

    /// Refuses options that this provider lacks, or cannot use as they are.
    fn check_options(&self, options: &ProviderOptions) -> Result<()>;

    /// What tells two endpoints at one URL apart. Empty where the URL says it all.
    fn account(&self, _token: &Secret, _options: &ProviderOptions) -> String {
        String::new()
    }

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
            Self::DeliveryLog => &delivery_log::DeliveryLog,
        }
    }

    pub(crate) fn profile(self) -> Profile {
        self.protocol().profile()
    }

    /// Whether polling takes messages off a queue. A log is only read.
    pub fn acknowledges(self) -> bool {
        self.profile().acknowledges
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    /// As messages call it, in the middle of a sentence.
    pub(crate) name: &'static str,
    pub(crate) url_name: &'static str,
    pub(crate) rate_limit: RateLimit,
    /// The most messages that one page can have.
    pub(crate) max_page: u32,
    /// A provider that does not keeps its history, and serves it to a new endpoint too.
    pub(crate) acknowledges: bool,
    pub(crate) signs: bool,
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
    pub(crate) options: &'a ProviderOptions,
    /// What is stored of a delivery log. `None` when the page will not be stored.
    pub(crate) mirror: Option<&'a Mirror>,
    /// Opaque to all but the provider that gave it.
    pub(crate) checkpoint: Option<&'a str>,
    pub(crate) limit: u32,
}

pub(crate) struct Page {
    pub(crate) messages: Vec<Message>,
    /// `None` keeps the checkpoint that there is.
    pub(crate) checkpoint: Option<String>,
    /// `None` when there is more to ask for. Otherwise, how long to leave the provider alone.
    pub(crate) rest: Option<Duration>,
    pub(crate) arrival: Arrival,
    /// Set by a provider that does not acknowledge, whose messages may be old ones read again.
    pub(crate) place: Option<Place>,
    /// The id of a delivery that the provider no longer has.
    pub(crate) gone: Option<String>,
}

/// Where the reading of a log stands after a page.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Place {
    /// Set while rows wait that have never been read.
    pub(crate) behind: Option<SyncProgress>,
    /// All that the log held at this moment is stored.
    pub(crate) caught_up_to: Option<Timestamp>,
}

impl Page {
    pub(crate) fn lag_seconds(&self, now: Timestamp) -> Option<u64> {
        match self.waiting() {
            (0, _) => (!self.has_more()).then_some(0),
            (_, oldest) => oldest.map(|oldest| now.since(oldest).as_secs()),
        }
    }

    /// How many messages are known to wait at the provider, and since when. In a queue they are
    /// the page's own, until the next poll acknowledges them.
    pub(crate) fn waiting(&self) -> (u32, Option<Timestamp>) {
        match self.place {
            Some(place) => place.behind.map_or((0, None), |progress| (1, progress.reached)),
            None => {
                let oldest = self.messages.iter().filter_map(|message| message.occurred_at).min();
                (self.messages.len() as u32, oldest)
            }
        }
    }

    pub(crate) fn has_more(&self) -> bool {
        self.place.map_or(self.rest.is_none(), |place| place.behind.is_some())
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
    /// Set for a row of a delivery log that has an id.
    pub(crate) delivery: Option<DeliveryFields>,
}

#[derive(Debug)]
pub(crate) struct DeliveryFields {
    pub(crate) object: Option<String>,
    pub(crate) merchant_id: Option<String>,
    pub(crate) webhook_id: Option<String>,
    pub(crate) created_at: Option<String>,
    pub(crate) state: DeliveryState,
}

/// Why a message has no body to verify or forward.
#[derive(Debug)]
pub(crate) struct Flaw {
    pub(crate) hold: Hold,
    pub(crate) detail: String,
}

impl Message {
    pub(crate) fn verdict(&self, from: ProviderKind, keys: &Keys, arrival: Arrival) -> Verdict {
        match &self.flaw {
            Some(flaw) => Verdict::unchecked(Some(flaw.hold)),
            None if !from.profile().signs => Verdict::UNSIGNED,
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
