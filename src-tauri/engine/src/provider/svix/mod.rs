//! Svix's polling endpoints, which have two protocols. The URL's path tells which.

mod iterator;
mod lease;

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use futures_util::future::BoxFuture;
use serde::Deserialize;
use url::Url;

use super::{
    Message, Page, Profile, Provider, RateLimit, Request, Source, check_kind,
    json::{Document, Fields, Items},
    parse_url, refusal,
};
use crate::{
    Credentials, Error, Result, Scheme, Secret, Timestamp,
    poll::{Failure, Link, Reply},
    secret::unquote,
};

const REST: Duration = Duration::from_secs(5);
/// Unless its customer has chosen otherwise.
const KEPT: Duration = Duration::from_hours(90 * 24);
const ACCESS: &str = "The token is on the polling endpoint's page in the webhook portal.";
/// A stored URL that ends in this takes Creel's own consumer id next.
const CONSUMER: &str = "/consumer";
const LEASE_PATH: &str = "/polling-endpoint/";

pub(super) struct Svix;

impl Provider for Svix {
    fn profile(&self) -> Profile {
        Profile {
            name: "Svix",
            // Creel's own ceiling.
            rate_limit: RateLimit { requests: 600, window: Duration::from_secs(60) },
            max_page: 250,
            source: Source::Feed,
            scheme: Some(Scheme::Svix),
            signs: false,
        }
    }

    /// Drops the consumer id, which is somebody else's or a placeholder.
    fn read_url(&self, text: &str) -> Result<Url> {
        let text = unquote(text);
        let (sink, has_consumer) = text
            .rsplit_once(CONSUMER)
            .filter(|(_, rest)| rest.is_empty() || rest.starts_with('/'))
            .map_or((text, false), |(sink, _)| (sink, true));
        let mut url = parse_url(sink)?;
        let path = url.path().trim_end_matches('/').to_owned();
        if !path.contains("/poller/") && !path.contains(LEASE_PATH) {
            return Err(Error::invalid(
                "That is not the URL of a Svix polling endpoint.",
                "Copy the one with /poller/ or /polling-endpoint/ in it from the webhook portal.",
            ));
        }
        url.set_path(&if has_consumer || path.contains(LEASE_PATH) {
            path + CONSUMER
        } else {
            path
        });
        url.set_query(None);
        url.set_fragment(None);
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

    fn complete(&self, credentials: &mut Credentials) -> Result<()> {
        if let Some((url, token, secret)) = unpack(credentials.token.expose()).transpose()? {
            (credentials.url, credentials.token) = (url, Secret::new(&token));
            credentials.signing_secret.get_or_insert(Secret::new(&secret));
        }
        credentials.options.consumer =
            Some(format!("creel-{}", hex::encode(rand::random::<[u8; 8]>())));
        Ok(())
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
                path if path.contains(LEASE_PATH) => lease::fetch(link, request, consumer).await,
                path => {
                    iterator::fetch(link, request, path.ends_with(CONSUMER).then_some(consumer))
                        .await
                }
            }
        })
    }
}

/// The URL, the token and the secret in a configuration token. `None` for any other text.
pub(crate) fn unpack(token: &str) -> Option<Result<(String, String, String)>> {
    #[derive(Deserialize)]
    struct Packed {
        aid: String,
        eid: String,
        surl: String,
        esec: String,
        tok: String,
    }
    // The SDK takes either alphabet.
    let encoded = token.strip_prefix("auto_v1_")?.replace('-', "+").replace('_', "/");
    let json = BASE64_STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).unwrap_or_default();
    Some(match serde_json::from_slice(&json) {
        Ok(Packed { aid, eid, surl, esec, tok }) => Ok((
            format!("{}/api/v1/app/{aid}{LEASE_PATH}{eid}", surl.trim_end_matches('/')),
            tok,
            esec,
        )),
        Err(_) => Err(Error::invalid(
            "That auto_v1_ token cannot be read.",
            "Copy it again, whole and by itself.",
        )),
    })
}

/// A reply of either protocol.
struct Batch {
    /// Without those from before the endpoint's start.
    messages: Vec<Message>,
    /// Of all of them.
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
        return Err(refusal::usual("Svix", reply, ACCESS));
    }
    let document = Document::new(&reply.body);
    let Envelope { data, iterator, done } = document.read().map_err(|why| reply.is_no_page(why))?;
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

/// Says if there is a gap since `polled_at`, and moves that on to now.
fn gap(polled_at: &mut Option<Timestamp>, request: Request, now: Timestamp) -> Option<Error> {
    refusal::gap("Svix", KEPT, polled_at.replace(now).or(request.start.moment(None)), now)
}

/// With its offset.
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
