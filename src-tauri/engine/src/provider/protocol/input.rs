//! Checks the URLs and tokens that the user gives.

use url::Url;

use crate::domain::{Error, Result, Secret, is_loopback, unquote};

/// Refuses a secret of a known kind, unless it begins as this provider's tokens do.
pub(crate) fn check_kind(
    token: &Secret,
    name: &str,
    prefixes: &[&str],
    next_step: &str,
) -> Result<()> {
    match token.kind().filter(|_| !prefixes.iter().any(|start| token.expose().starts_with(start))) {
        Some(kind) => {
            Err(Error::invalid(format!("The value given as the {name} is {kind}."), next_step))
        }
        None => token.check_sendable(name),
    }
}

/// Returns the base URL of an API that has `/v1/events`, from any of its URLs.
pub(crate) fn base_of_events(text: &str) -> Result<Url> {
    let mut url = parse_named_url("API's base URL", text)?;
    let path = format!("{}/", url.path().trim_end_matches('/'));
    let route = path.rfind("/v1/events/").or_else(|| path.strip_suffix("/v1/").map(str::len));
    url.set_path(path[..route.unwrap_or(path.len())].trim_end_matches('/'));
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

pub(crate) fn parse_url(text: &str) -> Result<Url> {
    parse_named_url("poll URL", text)
}

/// Reads a URL that a token may be sent to. Errors do not repeat it, because it could be a
/// misplaced secret.
pub(crate) fn parse_named_url(name: &str, text: &str) -> Result<Url> {
    let refuse =
        |why: &str, next_step| Err(Error::invalid(format!("The {name} {why}."), next_step));
    let text = unquote(text);
    let Ok(url) = Url::parse(text) else {
        return refuse("is not a URL", "Copy the whole URL, starting with https://.");
    };
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
        return refuse(
            "must be https, or http on this computer",
            "Use its https address, so that the token is not sent unencrypted.",
        );
    }
    if !url.username().is_empty() || url.password().is_some() || text.contains("whpoll_") {
        return refuse("has credentials in it", "Remove them. Give the token separately.");
    }
    if text.contains(['$', '{', '<']) {
        return refuse("still has a placeholder in it", "Put the endpoint's id in its place.");
    }
    Ok(url)
}
