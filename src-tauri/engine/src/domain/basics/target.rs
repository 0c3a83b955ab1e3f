use std::net::Ipv4Addr;

use percent_encoding::percent_decode_str;
use url::{Host, ParseError, Position, Url};

use super::{Error, Result, unquote};

/// Reads `3000`, `localhost:3000/hook` or a URL.
pub(crate) fn parse(text: &str) -> Result<Url> {
    let text = unquote(text);
    let unusable = |why: &str| {
        Error::invalid(
            format!("The target {why}."),
            "Give a port such as 3000, an address such as localhost:3000/hook, or a URL.",
        )
    };
    let (before_path, _) = text.split_once(['/', '?']).unwrap_or((text, ""));
    let port = before_path.trim_start_matches(':');
    let full = match text {
        "" => return Err(unusable("is empty")),
        _ if port.is_empty() => return Err(unusable("has neither host nor port")),
        _ if port.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("http://localhost:{}", text.trim_start_matches(':'))
        }
        _ if text[before_path.len()..].starts_with("//") && before_path.ends_with(':') => {
            text.into()
        }
        _ => format!("http://{text}"),
    };

    let mut url = Url::parse(&full).map_err(|error| match error {
        ParseError::InvalidPort => unusable("needs a port from 1 to 65535"),
        _ => unusable(&format!("is no address: {error}")),
    })?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(unusable("is neither http nor https"));
    }
    if url.port() == Some(0) {
        return Err(unusable("has port 0"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::invalid(
            "The target contains credentials, which would be stored and shown as plain text.",
            "Give the route an Authorization header instead.",
        ));
    }
    // Development servers print the address that they bind, and a client cannot connect to that
    // one.
    if url.host() == Some(Host::Ipv4(Ipv4Addr::UNSPECIFIED)) {
        url.set_host(Some("localhost")).map_err(Error::internal)?;
    }
    url.set_fragment(None);
    Ok(url)
}

/// Adds a request's path and query to the target's own. The result is never outside the target's
/// path, or on another host.
pub(crate) fn join(target: &Url, path: &str, query: Option<&str>) -> Url {
    // On its own, the path cannot climb above its root.
    let mut url = target.clone();
    url.set_path(path);
    let base = target.path().trim_end_matches('/');
    let joined = match url.path() {
        "/" => target.path().into(),
        path if base.is_empty() => path.into(),
        path => {
            let segments: Vec<_> = path.split('/').filter(|it| !may_climb(it)).collect();
            format!("{base}{}", segments.join("/"))
        }
    };
    url.set_path(&joined);
    let queries: Vec<_> = [target.query(), query].into_iter().flatten().collect();
    url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
    url
}

pub(crate) fn may_leave_its_folder(path: &str) -> bool {
    path.split('/').any(may_climb)
}

/// Whether a server could read `..` in this segment, as some do in `..%2f`, `%252e%252e` or `..;`.
fn may_climb(segment: &str) -> bool {
    const MAX_DECODINGS: usize = 8;
    let mut text = segment.to_owned();
    for _ in 0..MAX_DECODINGS {
        let decoded = percent_decode_str(&text).decode_utf8_lossy().into_owned();
        if decoded == text {
            return text.split(['/', '\\', ';', '\0']).any(|part| part.trim() == "..");
        }
        text = decoded;
    }
    true
}

/// Returns the host and port, as messages show them: `localhost:3000`.
pub(crate) fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

/// Like [`authority`], for a target as text. Returns the text itself if it is not a URL.
pub(crate) fn short(url: &str) -> String {
    Url::parse(url).map_or_else(|_| url.into(), |url| authority(&url).into())
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// Whether the value of a `Host` header names this computer.
pub(crate) fn is_own_host(host: &str) -> bool {
    parse(host).is_ok_and(|url| is_loopback(&url))
}

/// Returns `None` unless the URL is on this computer.
pub(crate) fn port_of(url: &str) -> Option<u16> {
    Url::parse(url).ok().filter(is_loopback)?.port_or_known_default()
}

#[cfg(test)]
mod tests {
    use super::{join, parse};

    #[test]
    fn a_joined_path_stays_inside_the_target() {
        for (target, path, query, joined) in [
            ("3000", "/a/b/", None, "/a/b/"),
            ("3000", "//evil.example/a", Some(""), "//evil.example/a?"),
            ("3000/hook", "/", None, "/hook"),
            (
                "3000/hook/?token=t",
                "/a%2Fb",
                Some("a=1&a=2&s=x%20y"),
                "/hook/a%2Fb?token=t&a=1&a=2&s=x%20y",
            ),
            ("3000/hook", "/../admin", None, "/hook/admin"),
            ("3000/hook", "/a/%2e%2E/.%2e/admin", None, "/hook/admin"),
            ("3000/hook", "/..\\..\\admin", None, "/hook/admin"),
            ("3000/hook", "/..%2fadmin/x", None, "/hook/x"),
            ("3000/hook", "/%252e%252e/..;/admin", None, "/hook/admin"),
            ("3000/hook", "@evil.example/#a?b", None, "/hook/@evil.example/%23a%3Fb"),
        ] {
            let url = join(&parse(target).unwrap(), path, query);
            assert_eq!(url.as_str(), format!("http://localhost:3000{joined}"), "{path}");
        }
    }

    #[test]
    fn each_spelling_gives_one_url() {
        for (text, url) in [
            ("3000", "http://localhost:3000/"),
            (" :3000/hook\n", "http://localhost:3000/hook"),
            ("3000/a?next=http://b", "http://localhost:3000/a?next=http://b"),
            ("LOCALHOST:3000", "http://localhost:3000/"),
            ("localhost/a?next=http://b", "http://localhost/a?next=http://b"),
            ("0.0.0.0:8000/x#top", "http://localhost:8000/x"),
            ("[::1]:3000", "http://[::1]:3000/"),
            ("https://app.localhost/hook", "https://app.localhost/hook"),
        ] {
            assert_eq!(parse(text).unwrap().as_str(), url);
        }
    }

    #[test]
    fn what_is_no_target_is_refused() {
        for text in ["", "/hook", "0", "70000", "ftp://localhost", "a b", "me:pw@localhost:1"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
