//! Which redirects a poll follows. A request carries a token, so it never leaves its origin.

use reqwest::Method;
use url::Url;

use super::{Failure, Remedy, Reply};
use crate::domain::{Error, ErrorCode};

pub(super) const MAX_REDIRECTS: usize = 5;

/// Where to repeat the request for `asked`, if `reply` is a redirect that may be followed.
pub(super) fn target(method: &Method, asked: &Url, reply: &Reply) -> Option<Url> {
    let is_redirect = matches!(reply.status, 301 | 302 | 307 | 308)
        || (reply.status == 303 && *method == Method::GET);
    let mut target = asked.join(reply.header("location").filter(|_| is_redirect)?).ok()?;
    // Without the cursor in the query, the reply would be a different page.
    if target.query().is_none() {
        target.set_query(asked.query());
    }
    let has_credentials = !target.username().is_empty() || target.password().is_some();
    (target.origin() == asked.origin() && !has_credentials).then_some(target)
}

pub(super) fn too_many() -> Failure {
    let error = Error::new(
        ErrorCode::ProviderAway,
        format!("The poll was redirected more than {MAX_REDIRECTS} times."),
        "Check the URL, and whether this network wants you to sign in.",
    );
    Failure { error, remedy: Remedy::BackOff }
}

/// A permanent redirect of everything under an endpoint's URL, as after a rename at GitHub.
/// Remembering it halves the requests that count against the rate limit.
#[derive(Clone)]
pub(super) struct Relocation {
    old_path: String,
    new_path: String,
}

impl Relocation {
    /// `None` unless the redirect is permanent and keeps what `asked` adds to the endpoint's URL.
    pub(super) fn of(endpoint: &Url, asked: &Url, status: u16, target: &Url) -> Option<Self> {
        let old_path = endpoint.path().trim_end_matches('/');
        let new_path = target.path().strip_suffix(asked.path().strip_prefix(old_path)?)?;
        (matches!(status, 301 | 308) && target.query() == asked.query())
            .then(|| Self { old_path: old_path.into(), new_path: new_path.into() })
    }

    pub(super) fn apply(&self, url: &mut Url) {
        if let Some(rest) = url.path().strip_prefix(&self.old_path) {
            let path = format!("{}{rest}", self.new_path);
            url.set_path(&path);
        }
    }
}
