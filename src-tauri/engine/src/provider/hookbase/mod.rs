//! Hookbase's polling endpoints. The checkpoint is the cursor, and sending it is what
//! acknowledges the messages up to it.

mod page;

use std::time::Duration;

use futures_util::future::BoxFuture;
use url::Url;

use super::{Page, Profile, Provider, RateLimit, Request, Source, check_kind, parse_url};
use crate::{
    Error, ErrorCode, ProviderOptions, Result, Scheme, Secret,
    poll::{Failure, Link, Remedy, Reply},
};

/// What Hookbase suggests, for a reply that suggests nothing.
const USUAL_REST: Duration = Duration::from_secs(5);

pub(super) struct Hookbase;

impl Provider for Hookbase {
    fn profile(&self) -> Profile {
        Profile {
            name: "Hookbase",
            rate_limit: RateLimit { requests: 120, window: Duration::from_secs(60) },
            max_page: 100,
            source: Source::Queue,
            scheme: Some(Scheme::Standard),
            signs: true,
        }
    }

    fn read_url(&self, text: &str) -> Result<Url> {
        let url = parse_url(text)?;
        let mut tidy = url.clone();
        tidy.set_path(url.path().trim_end_matches('/'));
        tidy.set_fragment(None);
        tidy.set_query(None);
        // A cursor left in a pasted URL would acknowledge messages that Creel never stored.
        for (name, value) in
            url.query_pairs().filter(|(name, _)| name != "cursor" && name != "limit")
        {
            tidy.query_pairs_mut().append_pair(&name, &value);
        }
        Ok(tidy)
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        check_kind(token, "poll token", &["whpoll_"], "Copy the value that starts with whpoll_.")
    }

    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        if *options == ProviderOptions::default() {
            return Ok(());
        }
        Err(Error::invalid(
            "A Hookbase endpoint has no history to backfill, no filters and no choice of header.",
            "Leave those out: its subscriptions say which events it gets.",
        ))
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let mut url = request.url.clone();
            url.query_pairs_mut()
                .append_pair("limit", &request.limit.to_string())
                .extend_pairs(request.checkpoint.map(|cursor| ("cursor", cursor)));
            let reply = link.get(url, request.token, None).await?;
            if reply.status != 200 {
                return Err(refusal(&reply, request));
            }

            let page = page::read(&reply.body).map_err(|cause| reply.is_no_page(cause))?;
            Ok(Page {
                messages: page.messages,
                checkpoint: page.next_cursor,
                rest: page.done.then(|| reply.retry_after().unwrap_or(USUAL_REST)),
                arrival: reply.arrival,
                place: None,
                gone: None,
                notice: None,
            })
        })
    }
}

fn refusal(reply: &Reply, request: Request) -> Failure {
    let answer = reply.in_brief();
    let (remedy, code, message, next_step) = match reply.status {
        400 if request.checkpoint.is_some() => (
            Remedy::ForgetCheckpoint,
            ErrorCode::CursorRefused,
            format!(
                "Hookbase refused Creel's cursor ({answer}). Creel went on from the last position \
                 that Hookbase has as acknowledged, and stores no message twice."
            ),
            "If events are missing, check whether another consumer polls this endpoint.",
        ),
        // A web page comes from a proxy or a network's sign-in, not from Hookbase.
        403 | 404 | 410 if reply.is_web_page() => {
            return reply.is_no_page(&format!("it is a {answer}"));
        }
        401 | 403 => (
            Remedy::Halt,
            ErrorCode::TokenRefused,
            format!(
                "Hookbase refused the token ({answer}). Polling has stopped, and your position is kept."
            ),
            "It was probably rotated: give Creel the new one.",
        ),
        404 | 410 => (
            Remedy::Halt,
            ErrorCode::EndpointGone,
            format!(
                "Hookbase does not know this endpoint ({answer}). Polling has stopped, and your position is kept."
            ),
            "Check the poll URL, and that the endpoint still exists.",
        ),
        _ => return reply.unwelcome(),
    };
    Failure { remedy, error: Error::new(code, message, next_step) }
}
