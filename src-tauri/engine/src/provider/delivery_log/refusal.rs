//! What each of the log's errors means for Creel, and for the user.

use std::time::Duration;

use crate::{
    domain::{Error, ErrorCode, excerpt, span},
    provider::protocol::{Failure, Remedy, Reply},
};

/// Used when a lockout does not say how long it lasts. Trying too early may extend it.
const DEFAULT_LOCKOUT: Duration = Duration::from_mins(5);

pub(super) fn of(reply: &Reply, had_cursor: bool) -> Failure {
    let answer = reply.status_and_message();
    let (remedy, code, message, next_step) = match reply.status {
        400 if had_cursor => (
            Remedy::ForgetCheckpoint,
            ErrorCode::CursorRefused,
            format!(
                "The provider refused Creel's position in the log ({answer}), perhaps because it \
                 has deleted that row. Creel reads the log again from its start, and stores no \
                 row twice."
            ),
            "Rows that were deleted before Creel could read them are missing from its copy.",
        ),
        400 => (
            Remedy::Halt,
            ErrorCode::Refused,
            format!("The provider refused the query ({answer}). Polling has stopped."),
            "Check the type and the webhook that this endpoint is limited to.",
        ),
        // A web page comes from a proxy, a network's sign-in or a URL that is not the API's.
        403 if reply.is_web_page() => return reply.invalid_page("it is a 403"),
        404 if !reply.is_json() => return reply.invalid_page("it is a 404"),
        401 | 403 => (
            Remedy::HaltForGood,
            ErrorCode::TokenRefused,
            format!(
                "The provider refused the API key ({answer}). Creel stopped at once, because \
                 retries lock the key out. Your position is kept."
            ),
            "Give Creel a new key, or name the header that the provider expects it in. To try the \
             same key again, resume the endpoint.",
        ),
        404 => (
            Remedy::Halt,
            ErrorCode::EndpointGone,
            format!("There is no delivery log at this URL ({answer}). Polling has stopped."),
            "Check the API's base URL: Creel adds /v1/events to it.",
        ),
        429 if reply.has_code("too_many_auth_failures") => {
            let wait = reply.retry_after().unwrap_or(DEFAULT_LOCKOUT);
            (
                Remedy::Wait(wait),
                ErrorCode::LockedOut,
                format!(
                    "The provider has locked Creel out after too many requests with a wrong key \
                     ({answer}). Creel sends no requests for {}.",
                    span(wait)
                ),
                "Check this key, and stop anything else that still uses an old one.",
            )
        }
        429 => (
            reply.unexpected_status().remedy,
            ErrorCode::RateLimited,
            format!("The provider asked Creel to slow down ({answer})."),
            "Creel waits and then continues. Your own services may share this key's rate limit.",
        ),
        500 => (
            reply.unexpected_status().remedy,
            ErrorCode::ProviderAway,
            format!("The provider had a server error ({answer})."),
            "Creel keeps trying from the same position. If this continues, check the provider's \
             status page.",
        ),
        _ => return reply.unexpected_status(),
    };
    Failure { remedy, error: Error::new(code, message, next_step) }
}

pub(super) fn other_merchant(ours: &str, theirs: &str) -> Failure {
    let message = format!(
        "This API key is for merchant {}, but the stored log is that of {}. Polling has stopped.",
        excerpt(theirs),
        excerpt(ours)
    );
    let next_step = "Give this endpoint a key of the original merchant, and add another endpoint for the new \
         one.";
    Failure { remedy: Remedy::Halt, error: Error::new(ErrorCode::Conflict, message, next_step) }
}
