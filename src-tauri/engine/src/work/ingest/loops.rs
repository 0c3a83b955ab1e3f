//! Notices an event that comes back to the local endpoint or the mailbox which forwarded it.
//!
//! As any gateway does, Creel adds itself to the request's `Via` header. That also shows a loop
//! which leads through a tunnel, a proxy or another data folder.

use crate::domain::{EndpointRow, ErrorCode, Headers, Notice};

/// `None` for an endpoint that nothing can be sent back to.
pub(crate) fn via_header(endpoint: &EndpointRow) -> Option<(String, String)> {
    endpoint
        .source
        .has_whole_requests()
        .then(|| ("via".into(), format!("1.1 {}", pseudonym(endpoint))))
}

pub(crate) fn is_looping(endpoint: &EndpointRow, headers: &Headers) -> bool {
    let (ours, all) = (pseudonym(endpoint), headers.iter());
    let mut values = all.filter(|(name, _)| name.eq_ignore_ascii_case("via"));
    values.any(|(_, value)| value.split([' ', ',']).any(|word| word == ours))
}

pub(crate) fn notice() -> Notice {
    Notice::new(
        ErrorCode::ForwardingLoop,
        "An event that this endpoint had forwarded came back to it, so Creel did not forward it again.",
        "Its routes form a loop. Check their targets.",
    )
}

/// The time tells it from an endpoint with the same id in another data folder.
fn pseudonym(endpoint: &EndpointRow) -> String {
    format!("creel-{:x}-{}", endpoint.created_at.to_utc().timestamp_millis(), endpoint.id.0)
}
