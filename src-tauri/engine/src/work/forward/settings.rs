use super::request::check_route_headers;
use crate::domain::{
    Error, Private, Result, RouteDraft, RouteSecret, RouteSettings, Secret, is_loopback,
    query::{Query, type_pattern},
    signature::Keys,
    target,
};

const MAX_ATTEMPTS: u32 = 100;
const MAX_CONCURRENCY: u32 = 64;
/// One year. For anything longer, the user should choose no limit.
const MAX_SPAN_MS: u64 = 365 * 86_400_000;

/// Refuses a draft that cannot work, and normalises one that can.
pub(crate) fn check(draft: RouteDraft) -> Result<(RouteSettings, Private)> {
    let RouteDraft { mut settings, mut headers, secret } = draft;

    let url = target::parse(&settings.target)?;
    if !settings.allow_remote && !is_loopback(&url) {
        return Err(Error::invalid(
            format!("{} is not on this computer.", target::authority(&url)),
            "To send events there, allow a remote host for this route (--allow-remote).",
        ));
    }
    settings.target = url.into();

    settings.event_types =
        settings.event_types.iter().flat_map(|list| type_pattern::split(list)).collect();
    settings.query = settings.query.trim().into();
    Query::check(&settings.query)?;
    settings.streams.sort_unstable();
    settings.streams.dedup();
    if settings.streams.is_empty() {
        return Err(Error::invalid("The route takes no stream.", "Choose own, connect or thin."));
    }
    if let Some(endpoints) = &mut settings.endpoints {
        endpoints.sort_unstable();
        endpoints.dedup();
        if endpoints.is_empty() {
            return Err(Error::invalid(
                "The route has no endpoint.",
                "Pick an endpoint, or all of them.",
            ));
        }
    }

    for (name, value, max) in [
        ("number of attempts", settings.max_attempts, MAX_ATTEMPTS),
        ("concurrency", settings.concurrency, MAX_CONCURRENCY),
    ] {
        if !(1..=max).contains(&value) {
            let message = format!("The {name} is out of range.");
            return Err(Error::invalid(message, format!("Choose from 1 to {max}.")));
        }
    }
    for (name, value) in [("timeout", settings.timeout_ms), ("age limit", settings.max_age_ms)] {
        if value.is_some_and(|ms| !(1..=MAX_SPAN_MS).contains(&ms)) {
            let message = format!("The {name} must be greater than 0 and at most a year.");
            return Err(Error::invalid(message, "Choose another value, or no limit."));
        }
    }

    for (name, value) in &mut headers.0 {
        (*name, *value) = (name.trim().to_owned(), value.trim().to_owned());
    }
    check_route_headers(&headers)?;
    let secret = match secret {
        RouteSecret::Own(secret) => check_secret(&secret).map(|()| Some(secret))?,
        RouteSecret::Endpoint | RouteSecret::Unchanged => None,
    };
    Ok((settings, Private { headers, secret }))
}

pub(crate) fn check_secret(secret: &Secret) -> Result<()> {
    if Keys::parse([secret])?.can_sign() {
        return Ok(());
    }
    Err(Error::invalid(
        "The route's secret is a public key, which cannot sign.",
        "Give it a secret that starts with whsec_.",
    ))
}
