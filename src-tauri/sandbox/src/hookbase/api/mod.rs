//! The management API, under `/api/`.

mod call;
mod directory;
mod dlq;
mod endpoints;
mod failure;
mod gate;
mod messages;
mod paging;
mod send_event;
mod subscriptions;

use axum::http::StatusCode;

use self::{
    call::{Call, Outcome},
    failure::Failure,
};
pub use gate::ApiCall;
pub(crate) use gate::{Api, route};

/// `path` is what follows `/api/`.
fn dispatch(call: Call, method: &str, path: &str) -> Outcome {
    let segments: Vec<_> = path.split('/').collect();
    let (names_organization, route) = match segments.as_slice() {
        ["organizations", id, route @ ..] if *id == call.catalog().organization_id => (true, route),
        ["organizations", _, _, ..] => {
            return Err(Failure::forbidden("This API key belongs to another organization"));
        }
        route => (false, route),
    };
    match (method, route) {
        ("GET", ["auth", "me"]) => directory::me(call),
        ("GET", ["webhook-applications"]) => directory::applications(call),
        ("GET", ["event-types"]) => directory::event_types(call),

        ("GET", ["webhook-subscriptions"]) => subscriptions::list(call),
        ("POST", ["webhook-subscriptions"]) => subscriptions::create(call),
        ("POST", ["webhook-subscriptions", "bulk"]) => subscriptions::create_many(call),
        ("DELETE", ["webhook-subscriptions", id]) => subscriptions::delete(call, id),

        ("GET", ["webhook-endpoints"]) => endpoints::list(call),
        ("POST", ["webhook-endpoints"]) => endpoints::create(call),
        ("GET", ["webhook-endpoints", id]) => endpoints::get(call, id),
        ("PATCH", ["webhook-endpoints", id]) => endpoints::update(call, id),
        ("DELETE", ["webhook-endpoints", id]) => endpoints::delete(call, id),
        ("POST", ["webhook-endpoints", id, "rotate-secret"]) => endpoints::rotate_secret(call, id),
        ("POST", ["webhook-endpoints", id, "rotate-poll-token"]) if names_organization => {
            endpoints::rotate_poll_token(call, id)
        }

        ("POST", ["send-event"]) => send_event::send(call),

        ("GET", ["outbound-messages", "dlq", "messages"]) => dlq::list(call),
        ("GET", ["outbound-messages", "dlq", "stats"]) => dlq::stats(call),
        ("POST", ["outbound-messages", "dlq", "retry-bulk"]) => dlq::retry_many(call),
        ("POST", ["outbound-messages", "dlq", id, "retry"]) => dlq::retry(call, id),
        ("DELETE", ["outbound-messages", "dlq", "bulk"]) => dlq::delete_many(call),
        ("DELETE", ["outbound-messages", "dlq", id]) => dlq::delete(call, id),

        ("GET", ["outbound-messages"]) => messages::list(call),
        ("GET", ["outbound-messages", id]) => messages::get(call, id),
        ("GET", ["outbound-messages", id, "attempts"]) => messages::attempts(call, id),

        _ => {
            Err(Failure::new(StatusCode::NOT_FOUND, "ROUTE_NOT_FOUND", "The API has no such route"))
        }
    }
}
