//! The requests that a source at Hookdeck has received. Reading them takes none from the source's
//! connections.

mod position;
mod row;
mod sources;

use std::time::Duration;

use futures_util::future::BoxFuture;
use position::Position;
use url::Url;

use crate::{
    domain::{Choice, Error, Page, ProviderOptions, RateLimit, Result, Secret, Source},
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, Mailbox, MailboxFacts, OptionName, Provider, Request,
        TokenField, UrlField, WhenEmpty, check_kind, parse_named_url,
    },
};

const NAME: &str = "Hookdeck";
const API: &str = "https://api.hookdeck.com/2025-07-01";
const API_VERSION: &str = "2025-07-01";
const ACCESS: &str = "Copy the API key from the project's settings at Hookdeck.";

const DESCRIPTOR: Descriptor = Descriptor {
    name: NAME,
    name_in_text: NAME,
    choice: NAME,
    source: Source::Mailbox,
    signs: true,
    scheme: None,
    url: UrlField {
        noun: "base URL",
        placeholder: API,
        help: "Reads the requests of the source in --source. --url is not needed",
        when_empty: WhenEmpty::Default,
        saved_label: None,
        marks: &["://api.hookdeck.com"],
        evidence: Evidence::Host,
    },
    token: Some(TokenField {
        noun: "API key",
        placeholder: "The project's API key",
        is_a_file: false,
        prefixes: &[],
        evidence: Evidence::Weak,
    }),
    guide: Some(
        "Copy the API key from the project's settings at Hookdeck. Creel only reads, so the \
         source's connections still get every request.",
    ),
    secret_placeholder: "The sender's secret",
    options: &[OptionName::Source],
    history: Some("the requests that Hookdeck still keeps"),
    not_pulled: None,
    has_hooks: false,
    has_accounts: false,
    mailbox: Some(MailboxFacts {
        warning_before_making: None,
        is_url_secret: false,
        may_change: "Hookdeck gives a body back as text, so it may have changed one that was \
            compressed or was not UTF-8.",
    }),
    // This limit is Creel's own. It also waits whenever Hookdeck asks it to.
    rate_limit: RateLimit { requests: 10_000, window: Duration::from_hours(1) },
    max_page: 100,
    repeats_within: None,
};

pub(super) struct Hookdeck;

impl Provider for Hookdeck {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    /// Takes any URL of the API, in any version of it.
    fn read_url(&self, text: &str) -> Result<Url> {
        let mut url = parse_named_url("base URL", if text.trim().is_empty() { API } else { text })?;
        let is_version = |segment: &str| segment.parse::<chrono::NaiveDate>().is_ok();
        let segments = url.path().split('/').filter(|segment| !segment.is_empty());
        let base = segments.take_while(|segment| !is_version(segment));
        url.set_path(&Vec::from_iter(base.chain([API_VERSION])).join("/"));
        url.set_query(None);
        url.set_fragment(None);
        Ok(url)
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        check_kind(token, "API key", &[], ACCESS)
    }

    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        if options.source.as_ref().is_some_and(|id| !id.chars().all(is_allowed)) {
            let next_step =
                "Pick the source from the list, or copy its id, which starts with src_.";
            return Err(Error::invalid("That is not the id of a source.", next_step));
        }
        Ok(())
    }

    fn account(&self, _: &Secret, options: &ProviderOptions) -> String {
        format!(" {}", options.source.as_deref().unwrap_or(""))
    }

    /// Reading acknowledges nothing, and a cursor that is unknown there is replaced with a time.
    fn checkpoint_after_move(&self, checkpoint: &str) -> Option<String> {
        Some(checkpoint.into())
    }

    fn mailbox(&self) -> Option<&dyn Mailbox> {
        Some(self)
    }

    fn choices<'a>(
        &self,
        link: &'a mut Link,
        token: &'a Secret,
    ) -> Option<BoxFuture<'a, Result<Vec<Choice>>>> {
        Some(Box::pin(sources::list(link, token)))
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

impl Mailbox for Hookdeck {
    fn public_url<'a>(
        &self,
        link: &'a mut Link,
        token: &'a Secret,
        options: &'a ProviderOptions,
    ) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move {
            sources::url(link, token, options).await?.ok_or_else(|| sources::unknown(options))
        })
    }
}
