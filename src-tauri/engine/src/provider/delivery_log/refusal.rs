//! What each of the log's errors means for Creel, and for the user.

use std::time::Duration;

use crate::{
    Error, ErrorCode,
    poll::{Failure, Remedy, Reply},
    text::{excerpt, span},
};

/// For a lockout that does not say how long it lasts. Knocking early may prolong it.
const USUAL_LOCKOUT: Duration = Duration::from_mins(5);

pub(super) fn of(reply: &Reply, had_cursor: bool) -> Failure {
    let answer = reply.in_brief();
    let (remedy, code, message, next_step) = match reply.status {
        400 if had_cursor => (
            Remedy::ForgetCheckpoint,
            ErrorCode::CursorRefused,
            format!(
                "The provider refused Creel's place in the log ({answer}), perhaps because it has \
                 purged that row. Creel reads the log from its start, and stores no row twice."
            ),
            "Rows that were purged before Creel could read them are not in its copy.",
        ),
        400 => (
            Remedy::Halt,
            ErrorCode::Refused,
            format!("The provider refused the query ({answer}). Polling has stopped."),
            "Check the type and the webhook that this endpoint is limited to.",
        ),
        // A web page comes from a proxy, a network's sign-in or a URL that is not the API's.
        403 if reply.is_web_page() => return reply.is_no_page("it is a 403"),
        404 if !reply.is_json() => return reply.is_no_page("it is a 404"),
        401 | 403 => (
            Remedy::HaltForGood,
            ErrorCode::TokenRefused,
            format!(
                "The provider refused the API key ({answer}). Creel stopped at once, because \
                 retries lock the key out. Your position is kept."
            ),
            "Give Creel a new key or name the header that it goes in. To try this one again, \
             resume the endpoint.",
        ),
        404 => (
            Remedy::Halt,
            ErrorCode::EndpointGone,
            format!("There is no delivery log at this URL ({answer}). Polling has stopped."),
            "Check the API's base URL: Creel adds /v1/events to it.",
        ),
        429 if reply.has_code("too_many_auth_failures") => {
            let wait = reply.retry_after().unwrap_or(USUAL_LOCKOUT);
            (
                Remedy::Wait(wait),
                ErrorCode::LockedOut,
                format!(
                    "The provider has locked Creel out after too many requests with a wrong key \
                     ({answer}). Creel leaves it alone for {}.",
                    span(wait)
                ),
                "Check this key, and stop anything else that still uses an old one.",
            )
        }
        429 => (
            reply.unwelcome().remedy,
            ErrorCode::RateLimited,
            format!("The provider asked Creel to slow down ({answer})."),
            "Creel waits, then goes on. Your own services may share this key's rate limit.",
        ),
        500 => (
            reply.unwelcome().remedy,
            ErrorCode::ProviderAway,
            format!("The provider had an error of its own ({answer})."),
            "Creel keeps trying from the same place. If this lasts, check its status page.",
        ),
        _ => return reply.unwelcome(),
    };
    Failure { remedy, error: Error::new(code, message, next_step) }
}

pub(super) fn other_merchant(ours: &str, theirs: &str) -> Failure {
    let message = format!(
        "This API key is for merchant {}, but the stored log is that of {}. Polling has stopped.",
        excerpt(theirs),
        excerpt(ours)
    );
    let next_step =
        "Give this endpoint a key of its own merchant, and add another for the new one.";
    Failure { remedy: Remedy::Halt, error: Error::new(ErrorCode::Conflict, message, next_step) }
}
