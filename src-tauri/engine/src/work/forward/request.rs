//! The headers of a request to a handler. The body needs no code: it is the stored bytes.

use std::collections::HashSet;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use crate::{
    domain::{
        Error, Headers, Result, Signer, Timestamp, excerpt, names_a_credential, signature::Keys,
        to_bytes,
    },
    store::queue::Webhook,
    support::http,
};

/// These describe one connection or its framing, not the message, so they are never forwarded.
const CONNECTION_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "expect",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(super) struct Prepared {
    pub(super) wire: HeaderMap,
    pub(super) recorded: Headers,
    /// There was no key to sign with, and the signature that came with the event has expired.
    pub(super) is_expired: bool,
    pub(super) signer: Option<Signer>,
}

pub(super) fn prepare(
    webhook: &Webhook,
    host: &str,
    route_headers: &Headers,
    (keys, signer): (&Keys, Signer),
    now: Timestamp,
) -> Prepared {
    let (scheme, mut headers) = (webhook.scheme, webhook.headers.clone());
    let listed = webhook.headers.get("connection").unwrap_or("").to_ascii_lowercase();
    let dropped: HashSet<_> = listed.split(',').map(str::trim).chain(CONNECTION_HEADERS).collect();
    headers.0.retain(|(name, _)| !dropped.contains(name.to_ascii_lowercase().as_str()));
    for (name, fallback) in [
        ("content-type", webhook.content_type.as_deref()),
        ("user-agent", Some(http::USER_AGENT)),
        ("accept", Some("*/*")),
    ] {
        if let (None, Some(value)) = (headers.get(name), fallback) {
            headers.set(name, value);
        }
    }
    headers.set("host", host);
    headers.set("content-length", webhook.body.len().to_string());
    if keys.can_sign() {
        // How the endpoint's secret was decoded says nothing about another secret.
        let reading = webhook.reading.filter(|_| signer == Signer::Endpoint);
        keys.sign((scheme, reading), &mut headers, webhook.id(), &webhook.body, now);
    }
    let is_expired = scheme.signed_at(&headers).is_some() && !scheme.is_fresh(&headers, now);

    for (name, _) in route_headers.iter() {
        headers.remove(name);
    }
    let is_replaced = route_headers.get(scheme.signature().name).is_some();
    let signer = (keys.can_sign() && !is_replaced).then_some(signer);
    let mut prepared =
        Prepared { wire: HeaderMap::new(), recorded: Headers::default(), is_expired, signer };
    for (name, value) in headers.iter() {
        prepared.add(name, value, value);
    }
    for (name, value) in route_headers.iter() {
        prepared.add(name, value, if names_a_credential(name) { "[hidden]" } else { value });
    }
    prepared
}

impl Prepared {
    /// Leaves out what HTTP cannot carry, so that a line break in an event starts no new header.
    fn add(&mut self, name: &str, value: &str, on_record: &str) {
        if let (Ok(name), Ok(value)) =
            (HeaderName::try_from(name), HeaderValue::from_bytes(&to_bytes(value)))
            && self.wire.try_append(&name, value).is_ok()
        {
            self.recorded.0.push((name.to_string(), on_record.to_owned()));
        }
    }
}

/// Refuses headers that a route could not send as written.
pub(crate) fn check_route_headers(headers: &Headers) -> Result<()> {
    for (name, value) in headers.iter() {
        let name = check_header(name, value)?;
        if CONNECTION_HEADERS.contains(&name.as_str()) {
            let message = format!("A route cannot set {name}, which belongs to the connection.");
            return Err(Error::invalid(message, "Leave that header out."));
        }
    }
    if headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("host")).count() > 1 {
        return Err(Error::invalid("A request can have only one Host header.", "Keep one."));
    }
    Ok(())
}

pub(crate) fn check_header(name: &str, value: &str) -> Result<HeaderName> {
    let Ok(name) = HeaderName::try_from(name) else {
        return Err(Error::invalid(
            format!("\"{}\" is not a header name.", excerpt(name)),
            "Write a header as Name: value.",
        ));
    };
    if HeaderValue::from_bytes(value.as_bytes()).is_err() {
        return Err(Error::invalid(
            format!("The value of {name} has a line break or a control character in it."),
            "Take that out.",
        ));
    }
    Ok(name)
}
