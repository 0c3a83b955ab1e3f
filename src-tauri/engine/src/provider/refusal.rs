//! What the feeds say alike.

use std::time::Duration;

use crate::{
    Error, ErrorCode, Timestamp,
    poll::{Failure, Remedy, Reply},
};

/// For a status that means no more than it does anywhere. `access` says what a token needs.
pub(super) fn usual(name: &str, reply: &Reply, access: &str) -> Failure {
    let (code, what, next_step) = match reply.status {
        // Anything but JSON comes from a proxy, a gateway or a network's sign-in.
        403 | 404 if !reply.is_json() => {
            return reply.is_no_page(&format!("it is a {}", reply.status));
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
        _ => return reply.unwelcome(),
    };
    let message = format!(
        "{name} {what} ({}). Polling has stopped, and your position is kept.",
        reply.in_brief()
    );
    Failure { remedy: Remedy::Halt, error: Error::new(code, message, next_step) }
}

/// Says so if what came after `read_through` may have passed out of the provider's retention.
pub(super) fn gap(
    name: &str,
    kept: Duration,
    read_through: Option<Timestamp>,
    now: Timestamp,
) -> Option<Error> {
    let (from, to) = (read_through.filter(|&moment| moment + kept < now)?, now - kept);
    let days = kept.as_secs() / 86_400;
    Some(Error::new(
        ErrorCode::Gap,
        format!(
            "There is a gap from {from} to {to}: Creel was away for longer than the {days} days that {name} keeps events."
        ),
        "Creel gets all that came later. What happened in the gap cannot be had.",
    ))
}

/// For a position that was refused, and that Creel replaces with a time.
pub(super) fn lost_place(name: &str, reply: &Reply, from: Option<Timestamp>) -> Error {
    let (from, to) =
        (from.map_or("the start".into(), |moment| moment.to_string()), reply.arrival.received_at);
    Error::new(
        ErrorCode::CursorRefused,
        format!(
            "{name} refused Creel's position ({}). There may be a gap from {from} to {to}.",
            reply.in_brief()
        ),
        "Creel reads that time again, and stores nothing twice. Only what the provider no longer keeps is missing.",
    )
}
