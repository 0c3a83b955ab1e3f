//! What a route tells the user about itself.

use url::Url;

use super::{Exchange, target};
use crate::{Error, ErrorCode};

pub(super) fn starting(url: &Url, exchange: &Exchange) -> Error {
    let answer = exchange.status.map_or("closes the connection".into(), |s| format!("answers {s}"));
    Error::new(
        ErrorCode::HandlerAway,
        format!("{} {answer}, as if it were still starting.", target::authority(url)),
        "Creel tries each second. After a minute, such answers count as failed attempts.",
    )
}

pub(super) fn expired() -> Error {
    Error::new(
        ErrorCode::NoSigningKey,
        "Creel has no key to sign with, so events go out with their original signatures. Those \
         have expired, and a handler that checks them will refuse them.",
        "Give the endpoint its signing secret, or the route a secret of its own.",
    )
}

pub(super) fn paused_itself(dead_letters: usize) -> Error {
    Error::new(
        ErrorCode::RoutePaused,
        format!(
            "{dead_letters} events in a row became dead letters, so Creel paused this route. New \
             events wait in its queue."
        ),
        "Fix the handler, then resume the route: those events go first.",
    )
}
