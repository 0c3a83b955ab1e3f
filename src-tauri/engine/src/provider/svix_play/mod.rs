//! A mailbox at Svix Play. Its token is part of its public URL, and is all that a reader needs.

mod history;
mod position;

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::Method;
use serde::Deserialize;
use url::Url;

use self::position::Position;
use super::protocol::{
    Descriptor, Evidence, Failure, Link, Mailbox, MailboxFacts, Provider, Request, TokenField,
    Unpacked, UrlField, WhenEmpty, check_kind, parse_named_url, url_under,
};
use crate::domain::{Error, Page, ProviderOptions, RateLimit, Result, Secret, Source};

const NAME: &str = "Svix Play";
const API: &str = "https://api.play.svix.com/api/v1";
const API_PATH: &str = "/api/v1";
/// The host of its web page, which shows the same mailboxes.
const WEB_HOST: &str = "play.svix.com";
/// The path segments that a token follows.
const BEFORE_TOKEN: [&str; 3] = ["in", "history", "view"];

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
