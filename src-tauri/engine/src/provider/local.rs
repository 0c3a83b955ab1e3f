//! An endpoint that pulls nothing. `work::receive` serves it.

use std::time::Duration;

use futures_util::future::BoxFuture;
use url::Url;

use super::protocol::{
    Descriptor, Evidence, Failure, Link, Provider, Request, UrlField, WhenEmpty,
};
use crate::domain::{
    Error, ErrorCode, Notice, Page, RateLimit, Result, Secret, Source, is_loopback, target,
};

const DEFAULT_PORT: &str = "8787";

const DESCRIPTOR: Descriptor = Descriptor {
    name: "Local",
    name_in_text: "this computer",
    choice: "Local (anything that can POST)",
    source: Source::Push,
    signs: true,
    scheme: None,
    url: UrlField {
        noun: "port",
        placeholder: "8787",
        help: "Receives requests on this computer, with no token. --url is a port [default: \
             8787]",
        when_empty: WhenEmpty::Default,
        saved_label: Some("URL"),
        marks: &[],
        evidence: Evidence::Weak,
    },
    token: None,
    guide: Some(
        "Creel listens on this computer only, for POST requests from curl, a tunnel or a tool \
         such as stripe listen. It receives them only while it is running.",
    ),
    secret_placeholder: "The sender's secret",
    options: &[],
    history: None,
    not_pulled: None,
    has_hooks: false,
    has_accounts: false,
    mailbox: None,
    rate_limit: RateLimit { requests: 1, window: Duration::ZERO },
    max_page: 1,
    // Senders stop retrying before this time is over.
    repeats_within: Some(Duration::from_hours(6 * 24)),
};

pub(super) struct Local;

impl Provider for Local {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    /// Only the port is used. The endpoint accepts POSTs to any path, on both loopback addresses.
    fn read_url(&self, text: &str) -> Result<Url> {
        let url = target::parse(if text.trim().is_empty() { DEFAULT_PORT } else { text });
        let url = url.map_err(|_| {
            Error::invalid(
                "A local endpoint needs a port from 1 to 65535.",
                "Give a port, or leave it empty to use 8787.",
            )
        })?;
        match url.port_or_known_default().filter(|_| url.scheme() == "http" && is_loopback(&url)) {
            Some(port) => target::parse(&format!("127.0.0.1:{port}")),
            None => Err(Error::invalid(
                "A local endpoint listens on this computer only, and on plain http.",
                "Give a port such as 8787. A tunnel can bring requests to it from elsewhere.",
            )),
        }
    }

    fn url_notice(&self, text: &str) -> Option<Notice> {
        let next_step = "Other computers and containers cannot reach it, unless you give it an address to bind.";
        let message = "A local endpoint listens on this computer only, not on 0.0.0.0.";
        text.contains("0.0.0.0").then(|| Notice::new(ErrorCode::Invalid, message, next_step))
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        match token.expose() {
            "" => Ok(()),
            _ => Err(Error::invalid(
                "A local endpoint has no token.",
                "Leave the token out. Use a signing secret to stop requests from others from \
                 being forwarded.",
            )),
        }
    }

    fn fetch<'a>(
        &'a self,
        _: &'a mut Link,
        _: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        let error = Error::invalid(
            "A local endpoint has nothing to connect to.",
            "Send it a POST request while Creel is running.",
        );
        Box::pin(async { Err(error.into()) })
    }
}
