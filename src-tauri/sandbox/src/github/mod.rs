//! Simulates GitHub's hooks and their deliveries.

pub(crate) mod app;
mod deliveries;
mod hooks;
mod owner;

use axum::{
    Router,
    http::{
        StatusCode,
        header::{AUTHORIZATION, USER_AGENT},
    },
    routing::get,
};
use chrono::{DateTime, TimeDelta, Utc};
use serde_json::json;

use crate::{
    Error,
    context::Context,
    desk::Call,
    error::or_panic,
    feed::{Failure, Feed, Vendor},
};
pub use app::{GitHubApp, GitHubAppApi};
use hooks::HOOKS;
pub(crate) use owner::is_repository_name;
use owner::{ORGANIZATION, ORGANIZATION_ID, REPOSITORY_ID};

const DOCUMENTATION_URL: &str = "https://docs.github.com/rest";

pub(crate) const VENDOR: Vendor = Vendor {
    name: "github",
    retention: TimeDelta::days(3),
    token_prefix: "ghp_",
    write_secret: hex::encode,
    new_id: Context::new_id,
    authenticate,
    throttled,
};

#[derive(Clone)]
pub enum GitHubApi {}

/// The deliveries of one hook, which a repository and its organisation both show.
pub type GitHub = Feed<GitHubApi>;

pub(crate) fn router(github: GitHub) -> Router {
    let mut router = Router::new();
    for hooks in ["/repos/{owner}/{repo}/hooks", "/repositories/{id}/hooks", "/orgs/{org}/hooks"] {
        router = router
            .route(hooks, get(hooks::list))
            .route(&format!("{hooks}/{{hook}}"), get(hooks::retrieve))
            .route(&format!("{hooks}/{{hook}}/deliveries"), get(deliveries::list))
            .route(&format!("{hooks}/{{hook}}/deliveries/{{delivery}}"), get(deliveries::retrieve));
    }
    router.with_state(github)
}

impl GitHub {
    /// Lists the repository's two hooks, under its current name. The second has no deliveries.
    pub fn hooks_url(&self) -> String {
        format!("{}/repos/{ORGANIZATION}/{}/hooks", self.context().base_url, self.repository())
    }

    pub fn hook_url(&self) -> String {
        format!("{}/{}", self.hooks_url(), HOOKS[0].id)
    }

    pub fn org_hook_url(&self) -> String {
        format!("{}/orgs/{ORGANIZATION}/hooks/{}", self.context().base_url, HOOKS[0].id)
    }

    /// Gives the repository another name, such as `webshop`. From now on, a request that uses a
    /// former name gets a 301 to the same route under `/repositories/{id}`.
    ///
    /// # Panics
    /// If GitHub would not allow the name, or the database fails. This is a switch for tests.
    #[track_caller]
    pub fn rename_repository(&self, name: &str) {
        assert!(is_repository_name(name), "{name} cannot be the name of a repository");
        or_panic(self.try_rename_repository(name));
    }

    /// Sets the hooks' content type to `form`, or back to `json`.
    ///
    /// # Panics
    /// If the database fails. This is a switch for tests.
    #[track_caller]
    pub fn set_sends_forms(&self, sends_forms: bool) {
        or_panic(self.try_set_sends_forms(sends_forms));
    }

    /// Adds a delivery with the same guid, made now.
    ///
    /// # Panics
    /// If no kept delivery has that guid, or the database fails. This is a switch for tests.
    #[track_caller]
    pub fn redeliver(&self, guid: &str) {
        assert!(or_panic(self.try_redeliver(guid)), "no delivery has the guid {guid}");
    }

    /// A stopped sandbox has no database to ask, and its URLs lead nowhere under any name.
    fn repository(&self) -> String {
        self.transact(owner::repository).unwrap_or_else(|_| "storefront".into())
    }

    /// What makes a story happen in this repository.
    pub(crate) fn story_settings(&self) -> [String; 4] {
        [
            format!("repository.id={REPOSITORY_ID}"),
            format!("repository.name={}", self.repository()),
            format!("repository.owner.id={ORGANIZATION_ID}"),
            format!("repository.owner.login={ORGANIZATION}"),
        ]
    }

    pub(crate) fn try_rename_repository(&self, name: &str) -> Result<(), Error> {
        self.transact(|table| owner::rename_repository(table, name))
    }

    pub(crate) fn try_set_sends_forms(&self, sends_forms: bool) -> Result<(), Error> {
        let sql = "UPDATE github SET sends_forms = ?1";
        self.transact(|table| table.db.execute(sql, [sends_forms]).map(drop))
    }

    /// Returns whether there was such a delivery.
    pub(crate) fn try_redeliver(&self, guid: &str) -> Result<bool, Error> {
        self.transact(|table| match table.with_id(guid)? {
            Some(event) => table.repeat(event).map(|()| true),
            None => Ok(false),
        })
    }
}

fn require_user_agent(call: &Call) -> Result<(), Failure> {
    match call.headers.contains_key(USER_AGENT) {
        true => Ok(()),
        false => Err(failure(StatusCode::FORBIDDEN, "A request needs a User-Agent header")),
    }
}

fn authenticate(call: &Call, token: &str) -> Result<(), Failure> {
    require_user_agent(call)?;
    let sent = call.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    let is_scheme = |name: &str| ["bearer", "token"].contains(&name.to_ascii_lowercase().as_str());
    match sent.and_then(|sent| sent.split_once(' ')) {
        Some((scheme, sent)) if is_scheme(scheme) && sent == token => Ok(()),
        _ => Err(failure(StatusCode::UNAUTHORIZED, "Bad credentials")),
    }
}

fn throttled(limit: u32, until: DateTime<Utc>) -> Failure {
    let reset = until.timestamp() + i64::from(until.timestamp_subsec_nanos() > 0);
    failure(StatusCode::FORBIDDEN, "API rate limit exceeded")
        .with_header("x-ratelimit-limit", limit)
        .with_header("x-ratelimit-used", limit)
        .with_header("x-ratelimit-remaining", 0)
        .with_header("x-ratelimit-reset", reset)
}

fn failure(status: StatusCode, message: &str) -> Failure {
    let body = json!({
        "message": message,
        "documentation_url": DOCUMENTATION_URL,
        "status": status.as_str(),
    });
    Failure::new(status, &body)
}

fn not_found() -> Failure {
    failure(StatusCode::NOT_FOUND, "Not Found")
}
