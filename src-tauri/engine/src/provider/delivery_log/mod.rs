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

use super::{Page, Profile, Provider, RateLimit, Request};
use crate::{
    Error, ProviderOptions, Result, Secret,
    poll::{Failure, Link},
};

pub(super) struct DeliveryLog;

impl Provider for DeliveryLog {
    fn profile(&self) -> Profile {
        Profile {
            name: "the provider",
            url_name: "API's base URL",
            // Creel's own ceiling. The provider states no limit, and says when it is reached.
            rate_limit: RateLimit { requests: 600, window: Duration::from_secs(60) },
            max_page: 100,
            acknowledges: false,
            signs: false,
        }
    }

    fn tidy_url(&self, mut url: Url) -> Url {
        let path = format!("{}/", url.path().trim_end_matches('/'));
        let route = path.rfind("/v1/events/").or_else(|| path.strip_suffix("/v1/").map(str::len));
        url.set_path(path[..route.unwrap_or(path.len())].trim_end_matches('/'));
        url.set_query(None);
        url.set_fragment(None);
        url
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        match token.kind().filter(|_| !token.expose().starts_with("whr_")) {
            Some(kind) => Err(Error::invalid(
                format!("What was given as the API key is {kind}."),
                "Copy the merchant API key.",
            )),
            None => token.check_sendable("API key"),
        }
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
                let url = format!("https://pay.example{prefix}{route}").parse().unwrap();
                assert_eq!(DeliveryLog.tidy_url(url).as_str(), base);
            }
        }
    }
}
