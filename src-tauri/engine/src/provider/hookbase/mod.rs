//! Hookbase's polling endpoints. The checkpoint is the cursor, and sending it is what
//! acknowledges the messages up to it.

mod page;

use std::time::Duration;

use futures_util::future::BoxFuture;
use url::Url;

use crate::{
    domain::{Error, ErrorCode, Page, RateLimit, Result, Scheme, Secret, Source},
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, Provider, Remedy, Reply, Request, TokenField,
        UrlField, WhenEmpty, check_kind, parse_url,
    },
    support::compute,
};

/// Hookbase's documented interval, for a reply that suggests none.
const DEFAULT_POLL_INTERVAL: Duration = Duration::from_secs(5);

const DESCRIPTOR: Descriptor = Descriptor {
    name: "Hookbase",
    name_in_text: "Hookbase",
    choice: "Hookbase polling endpoint",
    source: Source::Queue,
    signs: true,
    scheme: Some(Scheme::Standard),
    url: UrlField {
        noun: "poll URL",
        placeholder: "https://…",
        help: "--url is the poll URL",
        when_empty: WhenEmpty::Refused,
        saved_label: None,
        marks: &["/poll/"],
        evidence: Evidence::Decisive,
    },
    token: Some(TokenField {
        noun: "poll token",
        placeholder: "whpoll_…",
        is_a_file: false,
        prefixes: &["whpoll_"],
        evidence: Evidence::Decisive,
    }),
    guide: None,
    secret_placeholder: "whsec_… or whpk_…",
    options: &[],
    history: None,
    not_pulled: None,
    has_hooks: false,
    has_accounts: true,
    mailbox: None,
    rate_limit: RateLimit { requests: 120, window: Duration::from_secs(60) },
    max_page: 100,
    // Only a rewind gets an acknowledged message again, and it goes back 90 days.
    repeats_within: Some(Duration::from_hours(90 * 24)),
};

pub(super) struct Hookbase;

impl Provider for Hookbase {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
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

            let body = reply.body.clone();
            let page = compute(body.len(), move || page::read(&body)).await?;
            let page = page.map_err(|cause| reply.invalid_page(cause))?;
            Ok(Page {
                messages: page.messages,
                checkpoint: page.next_cursor,
                delay: page.done.then(|| reply.retry_after().unwrap_or(DEFAULT_POLL_INTERVAL)),
                arrival: reply.arrival,
                place: None,
                gone: None,
                left_out: None,
                notice: None,
            })
        })
    }
}

fn refusal(reply: &Reply, request: Request) -> Failure {
    let answer = reply.status_and_message();
    let (remedy, code, message, next_step) = match reply.status {
        400 if request.checkpoint.is_some() => (
            Remedy::ForgetCheckpoint,
            ErrorCode::CursorRefused,
            format!(
                "Hookbase refused Creel's cursor ({answer}). Creel continued from the last \
                 position that was acknowledged at Hookbase, and stores no message twice."
            ),
            "If events are missing, check whether another consumer polls this endpoint.",
        ),
        // A web page comes from a proxy or a network's sign-in, not from Hookbase.
        403 | 404 | 410 if reply.is_web_page() => {
            return reply.invalid_page(&format!("it is a {answer}"));
        }
        401 | 403 => (
            Remedy::Halt,
            ErrorCode::TokenRefused,
            format!(
                "Hookbase refused the token ({answer}). Polling has stopped, and your position is kept."
            ),
            "The token was probably rotated. Give Creel the new one.",
        ),
        404 | 410 => (
            Remedy::Halt,
            ErrorCode::EndpointGone,
            format!(
                "Hookbase does not know this endpoint ({answer}). Polling has stopped, and your position is kept."
            ),
            "Check the poll URL, and that the endpoint still exists.",
        ),
        _ => return reply.unexpected_status(),
    };
    Failure { remedy, error: Error::new(code, message, next_step) }
}
