//! What a route tells the user about itself.

use std::time::Duration;

use url::Url;

use crate::{
    domain::{
        Attempt, Error, ErrorCode, Exchange, Outcome, Scheme, excerpt, masked_url, span, target,
    },
    support::Shell,
};

pub(crate) fn starting(url: &Url, exchange: &Exchange) -> Error {
    let answer = exchange.status.map_or("closes the connection".into(), |s| format!("answers {s}"));
    Error::new(
        ErrorCode::HandlerAway,
        format!("{} {answer}, as if it were still starting.", target::authority(url)),
        "Creel tries again every second. After a minute, such answers count as failed attempts.",
    )
}

pub(crate) fn expired(scheme: Scheme) -> Error {
    if let Some(caveat) = scheme.caveat() {
        let message = format!("An old {} event was sent.", scheme.rules().name);
        return Error::new(ErrorCode::NoSigningKey, message, caveat.explanation());
    }
    Error::new(
        ErrorCode::NoSigningKey,
        "Creel has no key to sign with, so events go out with their original signatures. Those \
         have expired, and a handler that checks them will refuse them.",
        "Give the endpoint its signing secret, or the route a secret of its own.",
    )
}

pub(crate) fn paused_itself(dead_letters: usize) -> Error {
    Error::new(
        ErrorCode::RoutePaused,
        format!(
            "{dead_letters} events in a row became dead letters, so Creel paused this route. New \
             events wait in its queue."
        ),
        "Fix the handler, then resume the route. Those events are sent first.",
    )
}

/// The handler's own answer, as a sentence: "localhost:3000 answered 500: No such customer."
pub(crate) fn answer(attempt: &Attempt) -> String {
    let handler = target::short(&attempt.url);
    let Some(status) = attempt.status else {
        return format!("{handler} gave no answer. {}", attempt.error.as_deref().unwrap_or(""));
    };
    if let Some(error) =
        attempt.error.as_ref().filter(|_| attempt.outcome == Outcome::Failed && status < 300)
    {
        return format!("{handler} answered {status}, but not in full. {error}");
    }
    let location =
        attempt.response_headers.get("location").filter(|_| (300..400).contains(&status));
    match (location, excerpt(&attempt.response_body)) {
        (Some(location), _) => {
            format!(
                "{handler} answered {status}, a redirect to {}.",
                excerpt(&masked_url(location))
            )
        }
        (None, body) if body.is_empty() => format!("{handler} answered {status}."),
        (None, body) => format!("{handler} answered {status}: {}.", body.trim_end_matches('.')),
    }
}

/// `attempts` is how many the event has used and how many it has, while it waits for another.
pub(crate) fn failed(attempt: &Attempt, attempts: Option<(u32, u32)>) -> Error {
    let next_step = match attempts {
        Some((0, _)) => "The event is queued again. Fix the handler if it still fails.".into(),
        Some((used, all)) => format!(
            "That was attempt {used} of {all}. Fix the handler, or the event becomes a dead letter."
        ),
        None => "The event is a dead letter. Fix the handler, then retry it.".into(),
    };
    Error::new(ErrorCode::HandlerFailed, answer(attempt), next_step)
}

pub(crate) fn too_old(events: u64, max_age_ms: u64) -> Error {
    let limit = span(Duration::from_millis(max_age_ms));
    let message = match events {
        1 => format!("The latest event was skipped, because it was older than {limit}."),
        _ => format!(
            "The latest {events} events were skipped, because they were older than {limit}."
        ),
    };
    Error::new(
        ErrorCode::TooOld,
        message,
        "Replay what the handler should get, or raise the route's age limit.",
    )
}

pub(crate) fn needs_secret(target: &str) -> Error {
    let target = Shell::of_user().quote(target);
    Error::new(
        ErrorCode::NoSigningKey,
        "The secret or headers that were given for this replay were not saved, so nothing is sent.",
        format!(
            "Give them again, either with Send now in the window, or with `creel listen -f \
             {target}` and CREEL_FORWARD_SECRET."
        ),
    )
}
