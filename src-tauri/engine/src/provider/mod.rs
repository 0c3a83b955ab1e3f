//! The protocols that Creel takes events from. A provider turns a checkpoint into a page; the
//! loop around it, the rate budget, the deadlines and the backoff belong to `poll`.

pub(crate) mod delivery_log;
pub(crate) mod event_type;
pub(crate) mod github;
mod hookbase;
mod json;
mod local;
mod overlap;
mod refusal;
mod stripe;
pub(crate) mod svix;

use std::{collections::HashSet, time::Duration};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use serde::{Serialize, de::DeserializeOwned};
use url::Url;

use crate::{
    Credentials, DeliveryState, Error, Headers, Hold, ProviderKind, ProviderOptions, Result,
    Scheme, Secret, SyncProgress, Timestamp,
    http::is_loopback,
    poll::{Failure, Link},
    secret::unquote,
    signature::{Arrival, Keys, Verdict},
    store::mirror::Mirror,
};

pub(crate) trait Provider: Sync {
    fn profile(&self) -> Profile;

    /// The one spelling of an endpoint's URL, so that two spellings are one endpoint.
    fn read_url(&self, text: &str) -> Result<Url>;

    /// Refuses what cannot be this provider's token, and says what it is instead.
    fn check_token(&self, token: &Secret) -> Result<()>;

    /// Refuses options that this provider lacks, or cannot use as they are.
    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        only_backfill(self.profile().name, options)
    }

    /// Fills in what the user need not give.
    fn complete(&self, _credentials: &mut Credentials) -> Result<()> {
        Ok(())
    }

    /// What tells two endpoints at one URL apart. Empty where the URL says it all.
    fn account(&self, _token: &Secret, _options: &ProviderOptions) -> String {
        String::new()
    }

    /// What the user should know of a URL that was not taken as it was typed.
    fn url_notice(&self, _text: &str) -> Option<Error> {
        None
    }

    /// What still holds of a checkpoint when the endpoint's URL is corrected. The new URL may be
    /// another queue, so nothing that acknowledges messages may be kept.
    fn checkpoint_after_move(&self, _checkpoint: &str) -> Option<String> {
        None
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
            Self::Svix => &svix::Svix,
            Self::Stripe => &stripe::Stripe,
            Self::GitHub => &github::GitHub,
            Self::Local => &local::Local,
        }
    }

    pub(crate) fn profile(self) -> Profile {
        self.protocol().profile()
    }

    /// Whether polling takes messages off a queue that others may share.
    pub fn acknowledges(self) -> bool {
        self.profile().source == Source::Queue
    }

    /// Says which of the provider's events Creel does not get, if there are any.
    pub fn events_not_pulled(self) -> Option<&'static str> {
        (self == Self::Stripe).then_some(stripe::NOT_PULLED)
    }

    /// To be said of a token before it is used.
    pub fn token_warning(self, token: &Secret) -> Option<&'static str> {
        (self == Self::Stripe && stripe::is_live(token)).then_some(stripe::LIVE_WARNING)
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Profile {
    /// As messages call it, in the middle of a sentence.
    pub(crate) name: &'static str,
    pub(crate) rate_limit: RateLimit,
    /// The most messages that one page can have.
    pub(crate) max_page: u32,
    pub(crate) source: Source,
    /// How its events are signed for a handler. `None` where each says so itself.
    pub(crate) scheme: Option<Scheme>,
    /// Whether they come with a signature.
    pub(crate) signs: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// Polling takes messages off it, for every consumer.
    Queue,
    /// It keeps its history. A new endpoint starts from now, unless it is to backfill.
    Feed,
    /// A feed whose rows change. Creel keeps a copy of it, history included.
    Log,
    /// Messages are sent to Creel.
    Push,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct RateLimit {
    pub(crate) requests: u32,
    pub(crate) window: Duration,
}

impl RateLimit {
    /// A budget of this kind has to be spread over days.
    pub(crate) fn is_ration(self) -> bool {
        self.window > Duration::from_hours(24)
    }
}

/// The moment that a new endpoint starts from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Start {
    Beginning,
    ByOurClock(Timestamp),
    ByTheirs(Timestamp),
}

impl Start {
    /// By the provider's clock, as far as `arrival` tells it.
    pub(crate) fn moment(self, arrival: Option<Arrival>) -> Option<Timestamp> {
        match self {
            Self::Beginning => None,
            Self::ByOurClock(moment) => {
                Some(arrival.map_or(moment, |arrival| arrival.by_provider(moment)))
            }
            Self::ByTheirs(moment) => Some(moment),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub(crate) url: &'a Url,
    pub(crate) token: &'a Secret,
    pub(crate) options: &'a ProviderOptions,
    /// What is stored of the endpoint. `None` when the page will not be stored.
    pub(crate) mirror: Option<&'a Mirror>,
    /// Opaque to all but the provider that gave it.
    pub(crate) checkpoint: Option<&'a str>,
    pub(crate) start: Start,
    pub(crate) limit: u32,
}

impl Request<'_> {
    /// It only tests the connection, and must leave no trace at the provider.
    fn is_trial(&self) -> bool {
        self.mirror.is_none()
    }

    /// Those of `ids` that Creel has already pulled, even if their events were deleted since.
    async fn pulled_among(&self, ids: Vec<String>) -> Result<HashSet<String>> {
        match self.mirror {
            Some(mirror) if !ids.is_empty() => mirror.pulled_among(ids).await,
            _ => Ok(HashSet::new()),
        }
    }

    /// A checkpoint that is JSON, or a fresh one.
    fn position<T: DeserializeOwned + Default>(&self) -> T {
        self.checkpoint.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    /// The endpoint's URL with more segments, and with those parameters that have a value.
    fn url(&self, segments: &[&str], query: &[(&str, Option<&str>)]) -> Result<Url> {
        let mut url = self.url.clone();
        url.path_segments_mut()
            .map_err(|()| Error::internal("a URL has no path"))?
            .pop_if_empty()
            .extend(segments);
        for (name, value) in query {
            if let Some(value) = value {
                url.query_pairs_mut().append_pair(name, value);
            }
        }
        Ok(url)
    }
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
    /// Something that the provider recovered from, and that the user should know.
    pub(crate) notice: Option<Error>,
}

/// Where the reading of a feed or a log stands after a page.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Place {
    /// Set while rows wait that have never been read.
    pub(crate) behind: Option<SyncProgress>,
    /// At least so many of them.
    pub(crate) waiting: u32,
    /// All that the log held at this moment is stored.
    pub(crate) caught_up_to: Option<Timestamp>,
}

impl Page {
    /// A page of a feed, which has more unless [`Self::caught_up`] says otherwise.
    fn of_feed(messages: Vec<Message>, arrival: Arrival) -> Self {
        let reached = messages.iter().filter_map(|message| message.occurred_at).max();
        let behind = Some(SyncProgress { reached, ..SyncProgress::default() });
        let place = Some(Place { behind, ..Place::default() });
        Self { messages, checkpoint: None, rest: None, arrival, place, gone: None, notice: None }
    }

    /// All that the provider had at `asked_at` is stored with this page.
    fn caught_up(self, asked_at: Timestamp, rest: Duration) -> Self {
        Self {
            rest: Some(rest),
            place: Some(Place { caught_up_to: Some(asked_at), ..Place::default() }),
            ..self
        }
    }

    fn with_waiting(self, waiting: usize, oldest: Option<Timestamp>) -> Self {
        let behind = Some(SyncProgress { reached: oldest, ..SyncProgress::default() });
        Self { place: Some(Place { behind, waiting: waiting as u32, caught_up_to: None }), ..self }
    }

    /// More pages follow, but only because old rows are being read again.
    fn with_none_waiting(self) -> Self {
        Self { place: Some(Place::default()), ..self }
    }

    fn at(self, position: &impl Serialize) -> Result<Self> {
        Ok(Self {
            checkpoint: Some(serde_json::to_string(position).map_err(Error::internal)?),
            ..self
        })
    }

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
            Some(place) => {
                place.behind.map_or((0, None), |progress| (place.waiting.max(1), progress.reached))
            }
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
    pub(crate) scheme: Scheme,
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
    /// Kept as it came, and held.
    fn unreadable(original: Bytes, detail: &str) -> Self {
        let flaw = Some(Flaw { hold: Hold::Unreadable, detail: detail.into() });
        Self { body: original, flaw, ..Self::default() }
    }

    fn json(body: Bytes) -> Self {
        Self { content_type: Some("application/json".into()), body, ..Self::default() }
    }

    fn id_and_time(&self) -> Option<(String, Option<Timestamp>)> {
        Some((self.id.clone()?, self.occurred_at))
    }

    pub(crate) fn verdict(&self, from: ProviderKind, keys: &Keys, arrival: Arrival) -> Verdict {
        match &self.flaw {
            Some(flaw) => Verdict::unchecked(Some(flaw.hold)),
            None if !from.profile().signs => Verdict::UNSIGNED,
            None => keys.judge(self.scheme, &self.headers, &self.body, arrival),
        }
    }
}

/// Refuses every option but that of where to start.
fn only_backfill(provider: &str, options: &ProviderOptions) -> Result<()> {
    let ProviderOptions { backfill, consumer, .. } = options.clone();
    if *options == (ProviderOptions { backfill, consumer, ..ProviderOptions::default() }) {
        return Ok(());
    }
    let message = format!("An endpoint for {provider} has no such filter, header or budget.");
    Err(Error::invalid(message, "Leave it out. A route can filter by type."))
}

/// Refuses a secret of a known kind, unless it begins as this provider's tokens do.
fn check_kind(token: &Secret, name: &str, prefixes: &[&str], next_step: &str) -> Result<()> {
    match token.kind().filter(|_| !prefixes.iter().any(|start| token.expose().starts_with(start))) {
        Some(kind) => {
            Err(Error::invalid(format!("What was given as the {name} is {kind}."), next_step))
        }
        None => token.check_sendable(name),
    }
}

/// The base of an API whose route is `/v1/events`, from any of its URLs.
fn base_of_events(text: &str) -> Result<Url> {
    let mut url = parse_named_url("API's base URL", text)?;
    let path = format!("{}/", url.path().trim_end_matches('/'));
    let route = path.rfind("/v1/events/").or_else(|| path.strip_suffix("/v1/").map(str::len));
    url.set_path(path[..route.unwrap_or(path.len())].trim_end_matches('/'));
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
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
