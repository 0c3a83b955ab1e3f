//! Takes out of a request what is secret, what Creel makes anew, and what says only how it travelled.

use crate::{
    domain::{Message, TakenCredentials, without_connection_headers},
    support::http::check_header,
};

/// Clients, proxies and tunnels add these.
const TRAVEL_HEADERS: [&str; 11] = [
    "accept",
    "accept-encoding",
    "cdn-loop",
    "forwarded",
    "host",
    "traceparent",
    "tracestate",
    "via",
    "x-amzn-trace-id",
    "x-original-host",
    "x-real-ip",
];
const TRAVEL_PREFIXES: [&str; 4] = ["cf-", "ngrok-", "tailscale-", "x-forwarded-"];

pub(super) fn trim(message: &mut Message, credentials: &mut TakenCredentials) {
    let Message { scheme, headers, request, .. } = message;
    *headers = without_connection_headers(headers);
    headers.0.iter_mut().for_each(|(name, _)| name.make_ascii_lowercase());
    scheme.remove_renewable(headers);
    if scheme.default_signed_url().is_none() {
        request.public_url = None;
    }
    credentials.take_from(headers, &mut request.query, &mut request.public_url);
    headers.0.retain(|(name, value)| !is_of_travel(name) && check_header(name, value).is_ok());
}

fn is_of_travel(name: &str) -> bool {
    TRAVEL_HEADERS.contains(&name) || TRAVEL_PREFIXES.iter().any(|start| name.starts_with(start))
}
