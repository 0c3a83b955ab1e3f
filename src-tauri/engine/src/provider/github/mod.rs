//! The deliveries of a GitHub hook. They are listed newest first and without their payloads, so
//! Creel walks down the list to what it has, then reads each new one, oldest first.

mod delivery;
mod hooks;
mod walk;

use std::time::Duration;

pub(crate) use delivery::event_type;
use futures_util::future::BoxFuture;
pub(crate) use hooks::{hooks_url, list_hooks};
use url::Url;

use super::{
    Page, Profile, Provider, RateLimit, Request, Source, check_kind, parse_named_url, refusal,
};
use crate::{
    Error, ErrorCode, Result, Scheme, Secret, Timestamp,
    poll::{Failure, Link, Remedy, Reply},
};

const ACCESS: &str = "For a repository, the token needs read access to Webhooks. For an organisation \
    you must be an owner, and a classic token needs admin:org_hook.";
/// What GitHub asks for after a limit that gives no time.
const USUAL_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct GitHub;

impl Provider for GitHub {
    fn profile(&self) -> Profile {
        Profile {
            name: "GitHub",
            // Of the 5,000 that a token has, which the user's other tools may share.
            rate_limit: RateLimit { requests: 4000, window: Duration::from_hours(1) },
            max_page: 100,
            source: Source::Feed,
            scheme: Some(Scheme::GitHub),
            signs: false,
        }
    }

    /// Also takes the address of the hook's settings page.
    fn read_url(&self, text: &str) -> Result<Url> {
        let mut url = to_api(parse_named_url("hook's URL", text)?);
        let path = url.path().to_owned();
        let hook = path
            .rsplit_once("/hooks/")
            .map(|(owner, rest)| (owner, rest.split('/').next().unwrap_or("")));
        let Some((owner, id)) = hook.filter(|(_, id)| id.parse::<u64>().is_ok()) else {
            return Err(Error::invalid(
                "That is not the URL of a GitHub hook.",
                "Pick the hook from the list, or give one like https://api.github.com/repos/OWNER/REPO/hooks/ID.",
            ));
        };
        url.set_path(&format!("{owner}/hooks/{id}"));
        Ok(url)
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        check_kind(token, "token", &["gh", "github_pat_"], "Copy a personal access token.")
    }

    /// Reading acknowledges nothing, and an id that is unknown there is replaced with a time.
    fn checkpoint_after_move(&self, checkpoint: &str) -> Option<String> {
        Some(checkpoint.into())
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let mut position: walk::Position = request.position();
            let page = position.advance(link, request).await?;
            Ok(page.at(&position)?)
        })
    }
}

/// From an address on github.com to the API's for the same thing. Any other stays as it is.
fn to_api(mut url: Url) -> Url {
    url.set_query(None);
    url.set_fragment(None);
    if matches!(url.host_str(), Some("github.com" | "www.github.com")) {
        let path = url.path().replace("/settings/hooks", "/hooks");
        let path = path.trim_matches('/').trim_end_matches(".git");
        url.set_path(&match path.strip_prefix("organizations/").or(path.strip_prefix("orgs/")) {
            Some(rest) => format!("orgs/{rest}"),
            None if path.contains('/') => format!("repos/{path}"),
            None => format!("orgs/{path}"),
        });
        url.set_host(Some("api.github.com")).ok();
    }
    url
}

/// GitHub answers 403 both to a token that lacks access and to one that has used its requests up.
fn refused(reply: &Reply) -> Failure {
    let is_spent = reply.header("x-ratelimit-remaining") == Some("0");
    let reset =
        reply.header("x-ratelimit-reset").and_then(|at| Timestamp::from_seconds(at.parse().ok()?));
    let now = reply.arrival.provider_time.unwrap_or(reply.arrival.received_at);
    let wait = reply
        .retry_after()
        .or(reset.filter(|_| is_spent).map(|at| at.since(now).min(Duration::from_hours(1))));
    let is_limited = wait.is_some() || is_spent || reply.in_brief().contains("rate limit");
    if reply.status == 429 || (reply.status == 403 && is_limited) {
        let message = format!("GitHub asked Creel to slow down ({}).", reply.in_brief());
        let error = Error::new(
            ErrorCode::RateLimited,
            message,
            "Creel waits, then goes on. Other tools may share this token's limit.",
        );
        return Failure { error, remedy: Remedy::Wait(wait.unwrap_or(USUAL_PAUSE)) };
    }
    refusal::usual("GitHub", reply, ACCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_settings_page_or_any_route_of_a_hook_gives_its_api_url() {
        for (text, path) in [
            ("https://github.com/a/b/settings/hooks/7?tab=deliveries", "repos/a/b/hooks/7"),
            ("https://github.com/organizations/o/settings/hooks/7", "orgs/o/hooks/7"),
            ("https://api.github.com/repos/a/hooks/hooks/7/deliveries/9", "repos/a/hooks/hooks/7"),
        ] {
            assert_eq!(
                GitHub.read_url(text).unwrap().as_str(),
                format!("https://api.github.com/{path}")
            );
        }
        assert!(GitHub.read_url("https://github.com/a/b").is_err());
        for (text, path) in
            [("a/b", "repos/a/b"), ("o", "orgs/o"), ("https://github.com/a/b.git", "repos/a/b")]
        {
            assert_eq!(
                hooks_url(text).unwrap().as_str(),
                format!("https://api.github.com/{path}/hooks")
            );
        }
    }
}
