//! Builds a request to a handler. The body needs no code: it is the stored bytes.

use reqwest::{
    Method,
    header::{HeaderMap, HeaderName, HeaderValue},
};
use url::Url;

use super::signing;
use crate::{
    domain::{
        CONNECTION_HEADERS, Error, HIDDEN, Headers, Result, RouteSettings, Signer, Timestamp,
        names_a_credential, signature::Keys, target, to_bytes, tokens, without_connection_headers,
    },
    store::queue::Webhook,
    support::http,
};

/// For a stranger's request whose host is not known. No real host has this name.
const UNKNOWN_HOST: &str = "unknown.invalid";

/// What a route adds to its requests.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    pub(super) url: &'a Url,
    pub(super) settings: &'a RouteSettings,
    pub(super) headers: &'a Headers,
}

pub(super) struct Prepared {
    pub(super) method: Method,
    pub(super) url: Url,
    pub(super) wire: HeaderMap,
    pub(super) recorded: Headers,
    /// Creel could not renew the event's timestamp, and the vendor's verifier would refuse it.
    pub(super) is_expired: bool,
    /// Set if Creel signed it in the event's own scheme.
    pub(super) signer: Option<Signer>,
}

pub(super) fn prepare(
    webhook: &Webhook,
    to: Destination,
    (keys, signer): (&Keys, Signer),
    now: Timestamp,
) -> Prepared {
    let Webhook { scheme, request, body, is_unverified, .. } = webhook;
    let method = Method::from_bytes(request.method().as_bytes()).unwrap_or(Method::POST);
    let mut url = match request.path.as_deref().filter(|_| to.settings.keep_path) {
        Some(path) => target::join(to.url, path, request.query.as_deref()),
        None => to.url.clone(),
    };
    let mut headers = without_connection_headers(&webhook.headers);
    for (name, fallback) in [
        ("content-type", webhook.content_type.as_deref()),
        ("user-agent", Some(http::USER_AGENT)),
        ("accept", Some("*/*")),
    ] {
        if let (None, Some(value)) = (headers.get(name), fallback) {
            headers.set(name, value);
        }
    }
    // A stranger's request keeps its host, so that the development server's own check still works.
    if !is_unverified {
        headers.set("host", target::authority(&url));
    } else if headers.get("host").is_none() {
        // A mailbox may not have kept that header.
        let public = request.public_url.as_deref().and_then(|text| Url::parse(text).ok());
        headers.set("host", public.as_ref().map_or(UNKNOWN_HOST, target::authority));
    }
    if !body.is_empty() || !request.only_reads() {
        headers.set("content-length", body.len().to_string());
    }
    let may_vouch = !is_unverified && !request.only_reads();
    let is_signed = may_vouch
        && signing::sign(webhook, (&mut url, &mut headers), to.settings, (keys, signer), now);
    let is_expired = scheme.is_expired(&headers, body, now);

    let route_headers = if may_vouch { to.headers } else { &Headers::default() };
    for (name, _) in route_headers.iter() {
        headers.remove(name);
    }
    let is_replaced = scheme.signature().value(route_headers).is_some();
    let signer = (is_signed && !is_replaced).then_some(signer);
    let count = headers.0.len() + route_headers.0.len();
    let wire = HeaderMap::try_with_capacity(count).unwrap_or_default();
    let recorded = Headers(Vec::with_capacity(count));
    let mut prepared = Prepared { method, url, wire, recorded, is_expired, signer };
    for (name, value) in headers.0 {
        prepared.add(tokens::is_header(&name), name, value);
    }
    for (name, value) in route_headers.0.clone() {
        prepared.add(names_a_credential(&name), name, value);
    }
    prepared
}

impl Prepared {
    /// Leaves out what HTTP cannot carry, so that a line break in an event starts no new header.
    fn add(&mut self, is_secret: bool, mut name: String, value: String) {
        if let (Ok(wire_name), Ok(wire_value)) =
            (HeaderName::try_from(&name), HeaderValue::from_bytes(&to_bytes(&value)))
            && self.wire.try_append(wire_name, wire_value).is_ok()
        {
            name.make_ascii_lowercase();
            self.recorded.0.push((name, if is_secret { HIDDEN.into() } else { value }));
        }
    }
}

/// Refuses headers that a route could not send as written.
pub(crate) fn check_route_headers(headers: &Headers) -> Result<()> {
    for (name, value) in headers.iter() {
        let name = http::check_header(name, value)?;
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
