//! A read-only log of what a provider tried to deliver, at `/v1/events`.

mod api;
mod cycle;
mod refusal;
mod row;

use std::time::Duration;

pub(crate) use api::Api;
use cycle::Cycle;
pub(crate) use cycle::{LATE, share};
use futures_util::future::BoxFuture;
use reqwest::header::HeaderName;
use url::Url;

use super::{
    Page, Profile, Provider, RateLimit, Request, Source, base_of_events, check_kind, only_backfill,
};
use crate::{
    Error, ProviderOptions, Result, Scheme, Secret,
    poll::{Failure, Link},
};

pub(super) struct DeliveryLog;

impl Provider for DeliveryLog {
    fn profile(&self) -> Profile {
        Profile {
            name: "the provider",
            // Creel's own ceiling. The provider states no limit, and says when it is reached.
            rate_limit: RateLimit { requests: 600, window: Duration::from_secs(60) },
            max_page: 100,
            source: Source::Log,
            scheme: Some(Scheme::Standard),
            signs: false,
        }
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
            // It is not repeated, as it may be a whole header line with the key in it.
            let what = if name.contains(':') { "has more than a name" } else { "is no name" };
            return Err(Error::invalid(
                format!("The header for the API key {what}."),
                "Give its name alone, such as X-Api-Key.",
            ));
        }
        only_backfill(
            "a log",
            &ProviderOptions { monthly_budget: options.monthly_budget, ..Default::default() },
        )?;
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
