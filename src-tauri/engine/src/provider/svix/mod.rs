//! Svix's polling endpoints, which have two protocols. The URL's path tells which.

mod auto_config;
mod iterator;
mod lease;

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Deserialize;
use url::{Url, form_urlencoded};

use crate::{
    domain::{
        Error, ErrorCode, Message, Notice, Page, RateLimit, Result, Scheme, Secret, Source,
        Timestamp, unquote,
    },
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, Provider, Remedy, Reply, Request, TokenField,
        Unpacked, UrlField, WhenEmpty, check_kind,
        json::{Document, Fields, Items},
        parse_url, refusal,
    },
};

const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// This is the default. Svix's customers can change it.
const RETENTION: Duration = Duration::from_hours(90 * 24);
const ACCESS: &str = "You can create a polling key on the endpoint's page in the webhook portal.";
/// Creel adds its own consumer id to a stored URL that ends in this.
const CONSUMER: &str = "/consumer";
const LEASE_PATH: &str = "/polling-endpoint/";
const ITERATOR_PATH: &str = "/poller/";
/// The parameters with which Svix leaves out messages.
const FILTERS: [&str; 2] = ["event_type", "channel"];

const DESCRIPTOR: Descriptor = Descriptor {
    name: "Svix",
    name_in_text: "Svix",
    choice: "Svix polling endpoint",
    source: Source::Feed,
    signs: false,
    scheme: Some(Scheme::Svix),
    url: UrlField {
        noun: "poll URL",
        placeholder: "https://api.svix.com/…",
        help: "--url is the poll URL, unless the token starts with auto_v1_ or auto_v2_",
        when_empty: WhenEmpty::InToken,
        saved_label: None,
        marks: &[ITERATOR_PATH, LEASE_PATH, "/api/v1/app/*/autoconfig/"],
        evidence: Evidence::Strong,
    },
    token: Some(TokenField {
        noun: "polling token",
        placeholder: "sk_poll_…, auto_v1_… or auto_v2_…",
        is_a_file: false,
        prefixes: &["sk_poll_", "auto_v1_", "auto_v2_"],
        evidence: Evidence::Strong,
    }),
    guide: Some(
        "Open the polling endpoint's page in the sender's webhook portal. Copy its URL, and create a \
         polling key there. Creel polls as a separate consumer, so it takes no messages from others.",
    ),
    secret_placeholder: "whsec_…",
    options: &[],
    history: Some("the events that Svix still keeps"),
    not_pulled: None,
    has_hooks: false,
    has_accounts: false,
    mailbox: None,
    // This limit is Creel's own.
    rate_limit: RateLimit { requests: 600, window: Duration::from_secs(60) },
    max_page: 250,
    repeats_within: Some(RETENTION),
};

pub(super) struct Svix;

impl Provider for Svix {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    /// Keeps the filters. Drops the consumer id, which is somebody else's or a placeholder.
    fn read_url(&self, text: &str) -> Result<Url> {
        let text = unquote(text).split('#').next().unwrap_or("");
        let (text, query) = text.split_once('?').unwrap_or((text, ""));
        let (sink, has_consumer) = text
            .rsplit_once(CONSUMER)
            .filter(|(_, delay)| delay.is_empty() || delay.starts_with('/'))
            .map_or((text, false), |(sink, _)| (sink, true));
        let mut url = parse_url(sink)?;
        let mut path = url.path().trim_end_matches('/').to_owned();
        if ![ITERATOR_PATH, LEASE_PATH, auto_config::PATH].iter().any(|part| path.contains(part)) {
            return Err(Error::invalid(
                "That is not the URL of a Svix polling endpoint.",
                "Copy the one with /poller/ or /polling-endpoint/ in it from the webhook portal.",
            ));
        }
        let mut filters: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
        filters.retain(|(name, value)| FILTERS.contains(&&**name) && !value.is_empty());
        filters.sort();
        if filters.is_empty() {
            path.extend((has_consumer || path.contains(LEASE_PATH)).then_some(CONSUMER));
        } else if path.contains(ITERATOR_PATH) {
            // Only the route without a consumer takes filters.
            url.query_pairs_mut().extend_pairs(filters);
        } else {
            return Err(Error::invalid(
                "Svix accepts event_type and channel only in a URL that contains /poller/.",
                "Remove them from the URL. A route can filter by type.",
            ));
        }
        url.set_path(&path);
        Ok(url)
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        check_kind(
            token,
            "polling token",
            &["sk_poll_"],
            "Copy the value that starts with sk_poll_.",
        )
    }

    fn new_consumer(&self) -> Option<String> {
        Some(format!("creel-{}", hex::encode(rand::random::<[u8; 8]>())))
    }

    fn unpack(&self, token: &str) -> Option<Result<Unpacked>> {
        auto_config::unpack(token)
    }

    /// Only its times are kept.
    fn checkpoint_after_move(&self, checkpoint: &str) -> Option<String> {
        let mut position: serde_json::Map<_, _> = serde_json::from_str(checkpoint).ok()?;
        position.retain(|name, _| ["last_at", "polled_at"].contains(&name.as_str()));
        serde_json::to_string(&position).ok()
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let own = request.options.consumer.as_deref().filter(|_| !request.is_trial());
            let consumer = own.unwrap_or("creel-trial");
            match request.url.path() {
                path if path.contains(ITERATOR_PATH) => {
                    iterator::fetch(link, request, path.ends_with(CONSUMER).then_some(consumer))
                        .await
                }
                _ => lease::fetch(link, request, consumer).await,
            }
        })
    }
}

/// Asking again would not change a 422, which says that the request itself is invalid.
fn refused(reply: &Reply) -> Failure {
    if reply.status != 422 || !reply.is_json() {
        return refusal::for_status("Svix", reply, ACCESS);
    }
    let error = Error::new(
        ErrorCode::Refused,
        format!(
            "Svix refused the request as invalid ({}). Polling has stopped, and your position is kept.",
            reply.status_and_message()
        ),
        "Edit the endpoint, and check its URL and the filters in it.",
    );
    Failure { error, remedy: Remedy::Halt }
}

/// A reply of either protocol.
struct Batch {
    /// The messages, without those from before the endpoint's start.
    messages: Vec<Message>,
    /// The last offset of all messages, including those that were left out.
    last_offset: Option<u64>,
    last_at: Option<Timestamp>,
    is_empty: bool,
    iterator: Option<String>,
    done: bool,
}

fn read(reply: &Reply, request: Request) -> Result<Batch, Failure> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        iterator: Option<String>,
        done: bool,
    }

    if reply.status != 200 {
        return Err(refused(reply));
    }
    let document = Document::new(&reply.body);
    let Envelope { data, iterator, done } =
        document.read().map_err(|why| reply.invalid_page(why))?;
    let (mut messages, offsets): (Vec<_>, Vec<_>) =
        data.iter().map(|raw| message(&document, raw.get())).unzip();
    let last_at = messages.iter().filter_map(|message| message.occurred_at).max();
    let since = request.start.moment(Some(reply.arrival));
    messages.retain(|message| message.occurred_at.is_none_or(|at| Some(at) >= since));
    let last_offset = offsets.into_iter().max().flatten();
    Ok(Batch {
        messages,
        last_offset,
        last_at,
        is_empty: data.is_empty(),
        iterator: iterator.filter(|text| !text.is_empty()),
        done,
    })
}

/// Returns a notice if there is a gap since `polled_at`, and sets that to now.
fn gap(polled_at: &mut Option<Timestamp>, request: Request, now: Timestamp) -> Option<Notice> {
    refusal::gap("Svix", RETENTION, polled_at.replace(now).or(request.start.moment(None)), now)
}

/// Returns the message and its offset.
fn message(document: &Document, text: &str) -> (Message, Option<u64>) {
    let unreadable = |detail| Message::unreadable(document.original(text), detail);
    let Ok(fields) = serde_json::from_str::<Fields>(text) else {
        return (unreadable("it is not a JSON object"), None);
    };
    let id = fields.string("id").filter(|id| !id.is_empty());
    let content = match fields.raw("payload") {
        _ if id.is_none() => unreadable("it has no id"),
        Some(payload) => Message::json(document.original(payload)),
        None => unreadable("it has no payload"),
    };
    let message = Message {
        id,
        event_type: fields.string("eventType"),
        occurred_at: fields.string("timestamp").as_deref().and_then(Timestamp::parse),
        scheme: Scheme::Svix,
        headers: fields.headers("headers"),
        ..content
    };
    (message, fields.get("offset").and_then(|digits| digits.parse().ok()))
}
