//! The deliveries of a GitHub hook. They are listed newest first and without their payloads, so
//! Creel walks down the list to what it has, then reads each new one, oldest first.

mod app;
mod delivery;
mod hooks;
mod walk;

use std::time::Duration;

pub(super) use app::GitHubApp;
use futures_util::future::BoxFuture;
use hooks::{hooks_url, list_hooks};
use url::Url;

use crate::{
    domain::{Error, ErrorCode, Hook, Page, RateLimit, Result, Scheme, Secret, Source, Timestamp},
    provider::protocol::{
        Descriptor, Evidence, Failure, HookList, Link, Provider, Remedy, Reply, Request,
        TokenField, UrlField, WhenEmpty, check_kind, parse_named_url, refusal,
    },
};

const ACCESS: &str = "For a repository, the token needs read access to Webhooks. For an organisation \
    you must be an owner, and a classic token needs admin:org_hook.";
/// The wait that GitHub asks for when a rate-limit reply gives no time.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);

const DESCRIPTOR: Descriptor = Descriptor {
    name: "GitHub",
    name_in_text: "GitHub",
    choice: "GitHub",
    source: Source::Feed,
    signs: false,
    scheme: Some(Scheme::GitHub),
    url: UrlField {
        noun: "repository or organisation",
        placeholder: "owner/repo, a name or a URL",
        help: "--url is a hook's URL, or OWNER/REPO or an organisation to list its hooks",
        when_empty: WhenEmpty::Refused,
        saved_label: Some("Hook"),
        marks: &["://github.com/", "://api.github.com/", "/repos/*/hooks", "/orgs/*/hooks"],
        evidence: Evidence::Weak,
    },
    token: Some(TokenField {
        noun: "access token",
        placeholder: "github_pat_… or ghp_…",
        is_a_file: false,
        prefixes: &["ghp_", "gho_", "ghu_", "ghs_", "github_pat_"],
        evidence: Evidence::CommonKey,
    }),
    guide: Some(
        "Create a token under Settings › Developer settings at GitHub. For a repository, read access \
         to Webhooks is enough. For an organisation you must be an owner, and a classic token needs \
         admin:org_hook.",
    ),
    secret_placeholder: "Any text",
    options: &[],
    history: Some("the deliveries that GitHub still keeps"),
    not_pulled: None,
    has_hooks: true,
    has_accounts: false,
    mailbox: None,
    // A token may make 5,000 requests an hour, and the user's other tools may share it.
    rate_limit: RateLimit { requests: 4000, window: Duration::from_hours(1) },
    max_page: 100,
    // GitHub keeps a delivery for 3 days, and its redelivery for 3 more.
    repeats_within: Some(Duration::from_hours(6 * 24)),
};

pub(super) struct GitHub;

impl Provider for GitHub {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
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

    fn hooks(&self) -> Option<&dyn HookList> {
        Some(self)
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(walk::fetch(link, request))
    }
}

impl HookList for GitHub {
    fn is_hook(&self, place: &str) -> bool {
        let id = place.rsplit_once("/hooks/").map(|(_, id)| id);
        id.is_some_and(|id| id.starts_with(|first: char| first.is_ascii_digit()))
    }

    fn url(&self, place: &str) -> Result<Url> {
        hooks_url(place)
    }

    fn list<'a>(&self, link: &'a mut Link, token: &'a Secret) -> BoxFuture<'a, Result<Vec<Hook>>> {
        Box::pin(list_hooks(link, token))
    }
}

/// Converts an address on github.com to the matching API address. Other URLs are not changed.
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
    let is_limited =
        wait.is_some() || is_spent || reply.status_and_message().contains("rate limit");
    if reply.status == 429 || (reply.status == 403 && is_limited) {
        let message = format!("GitHub asked Creel to slow down ({}).", reply.status_and_message());
        let error = Error::new(
            ErrorCode::RateLimited,
            message,
            "Creel waits and then continues. Other tools may share this token's rate limit.",
        );
        return Failure { error, remedy: Remedy::Wait(wait.unwrap_or(DEFAULT_PAUSE)) };
    }
    refusal::for_status("GitHub", reply, ACCESS)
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
