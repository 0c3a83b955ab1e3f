//! A mailbox at Svix Play. Its token is part of its public URL, and is all that a reader needs.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_STANDARD};
use bytes::Bytes;
use futures_util::future::BoxFuture;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use url::Url;

use super::protocol::{
    Descriptor, Evidence, Failure, Link, Mailbox, MailboxFacts, Provider, Request, TokenField,
    Unpacked, UrlField, WhenEmpty, check_kind,
    json::{Document, Fields, Items},
    parse_named_url, refusal, url_under,
};
use crate::domain::{
    self, Error, HIDDEN, Message, Page, ProviderOptions, RateLimit, Result, Secret, Source,
    Timestamp,
};

const NAME: &str = "Svix Play";
const API: &str = "https://api.play.svix.com/api/v1";
const API_PATH: &str = "/api/v1";
/// The host of its web page, which shows the same mailboxes.
const WEB_HOST: &str = "play.svix.com";
/// The path segments that a token follows.
const BEFORE_TOKEN: [&str; 3] = ["in", "history", "view"];
const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Svix does not say how long it keeps a request. An absence longer than this is reported.
const LONG_ABSENCE: Duration = Duration::from_hours(24);

const DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    name_in_text: NAME,
    choice: "Svix Play (a public URL)",
    source: Source::Mailbox,
    signs: true,
    scheme: None,
    url: UrlField {
        noun: "base URL",
        placeholder: API,
        help: "A public URL for any vendor, with no account. --url is not needed",
        when_empty: WhenEmpty::Default,
        saved_label: None,
        marks: &["://play.svix.com/", "://api.play.svix.com/"],
        evidence: Evidence::Strong,
    },
    token: Some(TokenField {
        noun: "mailbox URL",
        placeholder: "https://api.play.svix.com/api/v1/in/…",
        is_a_file: false,
        prefixes: &[],
        evidence: Evidence::Weak,
    }),
    guide: Some("Leave it empty for a new mailbox, or give the URL of one that you already have."),
    secret_placeholder: "The sender's secret",
    options: &[],
    history: Some("the requests that are already in the mailbox"),
    not_pulled: None,
    has_hooks: false,
    has_accounts: false,
    mailbox: Some(MailboxFacts {
        warning_before_making: Some(
            "Svix Play is a third party's test service. Whoever has the URL can read and delete \
             the requests that it receives. Do not use it for production data.",
        ),
        is_url_secret: true,
        may_change: "Svix Play does not promise to keep a request's bytes, headers or query \
            exactly, so it may have changed this one.",
    }),
    // Svix names no limit. This one is Creel's own.
    rate_limit: RateLimit { requests: 120, window: Duration::from_mins(1) },
    max_page: 250,
    repeats_within: None,
};

pub(super) struct SvixPlay;

impl Provider for SvixPlay {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn read_url(&self, text: &str) -> Result<Url> {
        match split(if text.trim().is_empty() { API } else { text })? {
            (base, None) => Ok(base),
            (_, Some(_)) => Err(Error::invalid(
                "That is the mailbox's own URL, which is a secret.",
                "Give it as the token, and leave the base URL out.",
            )),
        }
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        const NEXT_STEP: &str = "Copy the mailbox's URL, or the part of it that follows /in/.";
        check_kind(token, "mailbox token", &[], NEXT_STEP)?;
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        match token.expose().chars().all(is_allowed) {
            true => Ok(()),
            false => Err(Error::invalid("That is not the token of a mailbox.", NEXT_STEP)),
        }
    }

    /// The mailbox's URL holds both the base URL and the token.
    fn unpack(&self, token: &str) -> Option<Result<Unpacked>> {
        let (base, token) = split(token).ok()?;
        Some(Ok(Unpacked { url: base.into(), token: token?, signing_secret: None }))
    }

    fn account(&self, token: &Secret, _: &ProviderOptions) -> String {
        format!(" {}", token.fingerprint())
    }

    fn mailbox(&self) -> Option<&dyn Mailbox> {
        Some(self)
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let mut position: Position = request.position();
            let page = position.advance(link, request).await?;
            Ok(page.at(&position)?)
        })
    }
}

impl Mailbox for SvixPlay {
    fn public_url<'a>(
        &self,
        link: &'a mut Link,
        token: &'a Secret,
        _: &'a ProviderOptions,
    ) -> BoxFuture<'a, Result<String>> {
        Box::pin(async { url_under(&link.url, &["in", token.expose(), ""], &[]).map(Into::into) })
    }

    fn make<'a>(&self, link: &'a mut Link) -> Option<BoxFuture<'a, Result<Secret>>> {
        Some(Box::pin(make_mailbox(link)))
    }
}

async fn make_mailbox(link: &mut Link) -> Result<Secret> {
    /// The reply is not documented, and its clients allow for both of these.
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Made {
        Object { token: String },
        Text(String),
    }

    let url = url_under(&link.url, &["token", "generate", ""], &[])?;
    let reply = link.request(Method::POST, url, &Secret::new(""), |request| request).await?;
    match serde_json::from_slice(&reply.body) {
        Ok(Made::Object { token } | Made::Text(token)) if reply.is_success() => {
            Ok(Secret::exactly(&token))
        }
        _ => Err(reply.gave_none("mailbox", "Check your connection, and try again.")),
    }
}

/// Returns the API's base URL, and the token if the URL is that of a mailbox.
fn split(text: &str) -> Result<(Url, Option<String>)> {
    let mut url = parse_named_url("base URL", text)?;
    let segments: Vec<_> = url.path().split('/').filter(|it| !it.is_empty()).collect();
    let route = segments.windows(2).position(|pair| BEFORE_TOKEN.contains(&pair[0]));
    let token = route.map(|at| segments[at + 1].to_owned());
    let path = format!("/{}", segments[..route.unwrap_or(segments.len())].join("/"));
    url.set_path(&format!("{}{API_PATH}", path.trim_end_matches(API_PATH).trim_end_matches('/')));
    url.set_query(None);
    url.set_fragment(None);
    let is_web_page = url.host_str() == Some(WEB_HOST);
    Ok((if is_web_page { Url::parse(API).map_err(Error::internal)? } else { url }, token))
}

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    /// The fingerprint of the token, because another token is another mailbox.
    mailbox: String,
    iterator: Option<String>,
    newest: Newest,
    /// While the history is read again without an iterator: how far it is stored already.
    stored: Newest,
    /// When a poll last found nothing more. `None` until the first one has.
    read_through: Option<Timestamp>,
}

/// The time of the newest request that has been read, and the ids of all with that time.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
struct Newest {
    at: Option<Timestamp>,
    ids: Vec<String>,
}

impl Newest {
    fn note(&mut self, message: &Message) {
        if message.occurred_at > self.at {
            *self = Self { at: message.occurred_at, ids: Vec::new() };
        }
        if message.occurred_at.is_some() && message.occurred_at == self.at {
            self.ids.extend(message.id.clone());
        }
    }

    fn covers(&self, message: &Message) -> bool {
        is_before(message, self.at) || message.id.as_ref().is_some_and(|id| self.ids.contains(id))
    }
}

fn is_before(message: &Message, moment: Option<Timestamp>) -> bool {
    message.occurred_at.is_some_and(|at| Some(at) < moment)
}

impl Position {
    async fn advance(&mut self, link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
        let (asked_at, token) = (link.now(), request.token);
        if self.mailbox != token.fingerprint() {
            *self = Self { mailbox: token.fingerprint(), ..Self::default() };
        }
        let query = [("iterator", self.iterator.as_deref())];
        let url = request.url(&["history", token.expose(), ""], &query)?;
        let reply = link.request(Method::GET, url, token, |request| request).await?;
        let (start, empty) =
            (request.start.moment(Some(reply.arrival)), Page::of_feed(Vec::new(), reply.arrival));
        match reply.status {
            200 => {}
            400 | 404 | 410 | 422 if self.iterator.is_some() && !reply.is_web_page() => {
                self.forget_iterator();
                let notice = Some(refusal::lost_place(NAME, &reply, self.read_through.or(start)));
                return Ok(Page { notice, delay: Some(POLL_INTERVAL), ..empty });
            }
            _ => return Err(refusal::for_status(NAME, &reply, "Check the mailbox's URL.")),
        }

        let (mut messages, iterator) =
            read(&reply.body, request).map_err(|why| reply.invalid_page(why))?;
        let was_away = self.read_through.is_some_and(|at| at + LONG_ABSENCE < asked_at);
        // An iterator that has expired may look like one with nothing after it.
        if was_away && messages.is_empty() && self.iterator.is_some() {
            self.forget_iterator();
            return Ok(empty.with_none_waiting());
        }
        let has_moved = self.move_past(&mut messages, iterator, request.limit as usize);
        messages.retain(|message| !self.stored.covers(message));
        for message in &mut messages {
            message.is_history = self.read_through.is_none() && is_before(message, start);
            self.newest.note(message);
        }

        let why = "Svix Play does not say how long it keeps requests";
        let notice =
            refusal::possible_gap(why, LONG_ABSENCE, self.read_through.or(start), asked_at);
        let page = Page { notice, ..Page::of_feed(messages, reply.arrival) };
        if has_moved {
            // The absence has been dealt with, although more pages may follow.
            self.read_through = self.read_through.map(|at| at.max(asked_at - LONG_ABSENCE / 2));
            return Ok(page);
        }
        (self.read_through, self.stored) = (Some(asked_at), Newest::default());
        Ok(page.caught_up(asked_at, POLL_INTERVAL))
    }

    /// Returns whether the iterator has changed. The route takes no limit, so this keeps only the
    /// first of `messages`, and a long history is stored in parts.
    fn move_past(
        &mut self,
        messages: &mut Vec<Message>,
        iterator: Option<String>,
        limit: usize,
    ) -> bool {
        let last_of_part = messages.iter().take(limit).rposition(|message| message.id.is_some());
        let cut = last_of_part.filter(|_| messages.len() > limit);
        messages.truncate(cut.map_or(messages.len(), |last| last + 1));
        let last_id = messages.iter().rev().find_map(|message| message.id.clone());
        let next = iterator.filter(|_| cut.is_none()).or(last_id).filter(|_| !messages.is_empty());
        next.is_some_and(|next| self.iterator.replace(next.clone()) != Some(next))
    }

    fn forget_iterator(&mut self) {
        (self.iterator, self.stored) = (None, self.newest.clone());
    }
}

/// The requests, oldest first, and the iterator.
fn read(reply: &Bytes, request: Request) -> Result<(Vec<Message>, Option<String>), &'static str> {
    #[derive(Deserialize)]
    struct History<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        iterator: Option<String>,
    }

    let document = Document::new(reply);
    let History { data, iterator } = document.read()?;
    let mut messages: Vec<_> = data.iter().map(|row| message(row.get(), request)).collect();
    // The order is not documented.
    let times = || messages.iter().filter_map(|message| message.occurred_at);
    if times().next() > times().next_back() {
        messages.reverse();
    }
    Ok((messages, iterator.filter(|id| !id.is_empty())))
}

/// Nothing in the message has the token, except a body that the sender put it in.
fn message(row: &str, request: Request) -> Message {
    let hide = |text: &str| text.replace(request.token.expose(), HIDDEN);
    let Ok(fields) = serde_json::from_str::<Fields>(row) else {
        return Message::unreadable(hide(row).into(), "it is not an object");
    };
    let (id, created_at) = (fields.string("id"), fields.string("created_at"));
    let occurred_at = created_at.as_deref().and_then(Timestamp::parse);
    let body = fields.get("body").map_or(Some(String::new()), |_| fields.string("body"));
    let Some(body) = body.and_then(|text| BASE64_STANDARD.decode(text).ok()) else {
        let unreadable = Message::unreadable(hide(row).into(), "its body is not base64");
        return Message { id, occurred_at, ..unreadable };
    };

    let mut headers = fields.headers("headers");
    headers.0.iter_mut().for_each(|(_, value)| *value = hide(value));
    let url = hide(&fields.string("url").unwrap_or_default());
    let after_token = url.split_once(HIDDEN).map_or("/", |(_, rest)| rest);
    let (path, query) =
        after_token.split_once('?').map_or((after_token, None), |it| (it.0, Some(it.1)));
    let whole = domain::Request {
        method: fields.string("method"),
        path: Some(if path.is_empty() { "/" } else { path }.into()),
        query: query.map(Into::into),
        public_url: Some(format!("{}/in/{HIDDEN}{after_token}", request.url)),
        ..Default::default()
    };
    Message { id, occurred_at, headers, body: body.into(), request: whole, ..Message::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_url_of_a_mailbox_gives_its_base_and_its_token() {
        for url in [
            "https://play.svix.com/in/e_T0k-en/",
            "https://play.svix.com/view/e_T0k-en",
            "https://api.play.svix.com/api/v1/in/e_T0k-en/orders?echo_body=true",
            "https://api.play.svix.com/api/v1/history/e_T0k-en/",
        ] {
            let Unpacked { url: base, token, .. } = SvixPlay.unpack(url).unwrap().unwrap();
            assert_eq!((&*base, &*token), (API, "e_T0k-en"), "{url}");
            assert!(!SvixPlay.read_url(url).unwrap_err().to_string().contains("T0k"));
        }
        assert!(SvixPlay.unpack("e_T0k-en").is_none());
        for base in ["http://127.0.0.1:9", "http://127.0.0.1:9/api/v1/"] {
            assert_eq!(SvixPlay.read_url(base).unwrap().as_str(), "http://127.0.0.1:9/api/v1");
        }
    }
}
