//! A read-only log of what a provider tried to deliver, at `/v1/events`.

mod api;
mod cycle;
mod refusal;
mod row;

use std::time::Duration;

pub(crate) use api::Api;
use cycle::Cycle;
pub(crate) use cycle::{MAX_LATENESS, share};
use futures_util::future::BoxFuture;
use reqwest::header::HeaderName;
use url::Url;

use crate::{
    domain::{Error, Page, ProviderOptions, RateLimit, Result, Scheme, Secret, Source},
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, OptionName, Provider, Request, TokenField, UrlField,
        WhenEmpty, base_of_events, check_kind,
    },
};

const DESCRIPTOR: Descriptor = Descriptor {
    name: "Delivery log",
    name_in_text: "the provider",
    choice: "Delivery log (/v1/events)",
    source: Source::Log,
    signs: false,
    scheme: Some(Scheme::Standard),
    url: UrlField {
        noun: "base URL",
        placeholder: "https://api.example.com",
        help: "--url is the API's base URL",
        when_empty: WhenEmpty::Refused,
        saved_label: None,
        marks: &["/v1/events"],
        evidence: Evidence::CommonPath,
    },
    token: Some(TokenField {
        noun: "API key",
        placeholder: "",
        is_a_file: false,
        prefixes: &[],
        evidence: Evidence::Weak,
    }),
    guide: None,
    secret_placeholder: "whsec_…",
    options: &[OptionName::EventType, OptionName::Webhook, OptionName::AuthHeader],
    history: Some("what is already in the log"),
    not_pulled: None,
    has_hooks: false,
    has_accounts: false,
    mailbox: None,
    // This limit is Creel's own. The provider states none, and says when its own is reached.
    rate_limit: RateLimit { requests: 600, window: Duration::from_secs(60) },
    max_page: 100,
    // Its operator chooses how long it keeps rows, and does not say.
    repeats_within: None,
};

pub(super) struct DeliveryLog;

impl Provider for DeliveryLog {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn read_url(&self, text: &str) -> Result<Url> {
        base_of_events(text)
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        check_kind(token, "API key", &["whr_", "pk_"], "Copy the merchant API key.")
    }

    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        if let Some(name) =
            options.auth_header.as_ref().filter(|n| HeaderName::try_from(*n).is_err())
        {
            // The error does not repeat the value, because it may be a whole header line that
            // contains the key.
            let what =
                if name.contains(':') { "contains more than a header name" } else { "is no name" };
            return Err(Error::invalid(
                format!("The header for the API key {what}."),
                "Give its name alone, such as X-Api-Key.",
            ));
        }
        if options.event_type.as_ref().is_some_and(|kind| kind.contains(['*', ','])) {
            return Err(Error::invalid(
                "A log can be limited to one exact type only.",
                "Leave the type out, and give the route a list or a pattern instead.",
            ));
        }
        options.webhook.as_ref().map_or(Ok(()), |id| check_id("webhook", id))
    }

    fn account(&self, token: &Secret, options: &ProviderOptions) -> String {
        let filters = [&options.event_type, &options.webhook].map(|f| f.as_deref().unwrap_or("*"));
        format!(" {} {}", token.fingerprint(), filters.join(" "))
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let mut api = Api::open(link, request).await?;
            Cycle::resume(request).step(&mut api).await
        })
    }
}

/// Refuses what cannot be one of the provider's ids, which also makes it safe in a path.
/// The error does not repeat it, as it may be a misplaced key.
pub(crate) fn check_id(of: &str, id: &str) -> Result<()> {
    if id.len() == 26 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return Ok(());
    }
    Err(Error::invalid(
        format!("That is not the id of a {of}."),
        "Such an id has 26 letters and digits.",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_url_of_the_api_gives_its_base() {
        for (prefix, base) in [("", "https://pay.example/"), ("/api", "https://pay.example/api")] {
            for route in ["", "/", "/v1", "/v1/events?limit=5", "/v1/events/01JB9XK3M2R7TQ8N4V6Y0Z"]
            {
                let url = format!("https://pay.example{prefix}{route}");
                assert_eq!(DeliveryLog.read_url(&url).unwrap().as_str(), base);
            }
        }
    }
}
