//! Errors and notices that all feeds share.

use std::time::Duration;

use super::{Failure, Remedy, Reply};
use crate::domain::{Error, ErrorCode, Notice, Timestamp, span};

/// Explains a status that has its usual HTTP meaning. `access` says what access a token needs.
pub(crate) fn for_status(name: &str, reply: &Reply, access: &str) -> Failure {
    let (code, what, next_step) = match reply.status {
        // Anything but JSON comes from a proxy, a gateway or a network's sign-in.
        403 | 404 if !reply.is_json() => {
            return reply.invalid_page(&format!("it is a {}", reply.status));
        }
        401 | 403 => (
            ErrorCode::TokenRefused,
            "refused the token",
            format!("Give Creel a new one. {access}"),
        ),
        404 | 410 => (
            ErrorCode::EndpointGone,
            "does not know this URL",
            format!("If it has moved, edit the endpoint and correct its URL. {access}"),
        ),
        _ => return reply.unexpected_status(),
    };
    let message = format!(
        "{name} {what} ({}). Polling has stopped, and your position is kept.",
        reply.status_and_message()
    );
    Failure { remedy: Remedy::Halt, error: Error::new(code, message, next_step) }
}

/// Returns a notice if events after `read_through` may have expired at the provider.
pub(crate) fn gap(
    name: &str,
    kept: Duration,
    read_through: Option<Timestamp>,
    now: Timestamp,
) -> Option<Notice> {
    let (from, to) = (read_through.filter(|&moment| moment + kept < now)?, now - kept);
    let days = kept.as_secs() / 86_400;
    Some(Notice::new(
        ErrorCode::Gap,
        format!(
            "There is a gap from {from} to {to}: Creel did not poll for longer than the {days} \
             days that {name} keeps events."
        ),
        "Creel gets all later events. The events in the gap cannot be recovered.",
    ))
}

/// As [`gap`], where it is not known how long the provider keeps events. `why` is a sentence without
/// its full stop.
pub(crate) fn possible_gap(
    why: &str,
    absence: Duration,
    read_through: Option<Timestamp>,
    now: Timestamp,
) -> Option<Notice> {
    let from = read_through.filter(|&moment| moment + absence < now)?;
    Some(Notice::new(
        ErrorCode::Gap,
        format!(
            "There may be a gap from {from} to {now}: Creel did not poll for more than {}. {why}.",
            span(absence)
        ),
        "Creel gets all that is still there. Check in the vendor's own log whether anything is missing.",
    ))
}

/// For a position that was refused, and that Creel replaces with a time.
pub(crate) fn lost_place(name: &str, reply: &Reply, from: Option<Timestamp>) -> Notice {
    let (from, to) =
        (from.map_or("the start".into(), |moment| moment.to_string()), reply.arrival.received_at);
    Notice::new(
        ErrorCode::CursorRefused,
        format!(
            "{name} refused Creel's position ({}). There may be a gap from {from} to {to}.",
            reply.status_and_message()
        ),
        "Creel reads that period again, and stores nothing twice. Only events that the provider \
         no longer keeps are missing.",
    )
}
