//! An endpoint that pulls nothing. `receive` serves it.

use std::time::Duration;

use futures_util::future::BoxFuture;
use url::Url;

use super::{Page, Profile, Provider, RateLimit, Request, Source};
use crate::{
    Error, ProviderOptions, Result, Secret,
    forward::target,
    http::is_loopback,
    poll::{Failure, Link},
};

const USUAL_PORT: &str = "8787";

pub(super) struct Local;

impl Provider for Local {
    fn profile(&self) -> Profile {
        Profile {
            name: "this computer",
            rate_limit: RateLimit { requests: 1, window: Duration::ZERO },
            max_page: 1,
            source: Source::Push,
            scheme: None,
            signs: true,
        }
    }

    /// Only its port counts: it takes POSTs to any path, on both loopback addresses.
    fn read_url(&self, text: &str) -> Result<Url> {
        let url = target::parse(if text.trim().is_empty() { USUAL_PORT } else { text });
        let url = url.map_err(|_| {
            Error::invalid(
                "A local endpoint needs a port from 1 to 65535.",
                "Give one such as 8787, or none for that one.",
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

    fn url_notice(&self, text: &str) -> Option<Error> {
        text.contains("0.0.0.0").then(|| {
            Error::invalid(
                "A local endpoint listens on this computer only, not on 0.0.0.0.",
                "Other computers and containers cannot reach it. A tunnel can bring their requests.",
            )
        })
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        match token.expose() {
            "" => Ok(()),
            _ => Err(Error::invalid(
                "A local endpoint has no token.",
                "Leave it out. A signing secret keeps others' requests from being forwarded.",
            )),
        }
    }

    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        if *options == ProviderOptions::default() {
            return Ok(());
        }
        Err(Error::invalid(
            "A local endpoint has no history to backfill, no filters and no budget.",
            "Leave those out.",
        ))
    }

    fn fetch<'a>(
        &'a self,
        _: &'a mut Link,
        _: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        let error = Error::invalid(
            "A local endpoint has nothing to connect to.",
            "POST to it once it listens.",
        );
        Box::pin(async { Err(error.into()) })
    }
}
