//! Signs a request to a handler, and decides in which scheme and for which URL.

use url::Url;

use crate::{
    domain::{
        Covered, Headers, RouteSettings, Scheme, SignedUrl, Signer, Timestamp,
        signature::{Arrival, Keys},
        target,
    },
    store::queue::{Basis, Webhook},
};

/// Returns whether the request is now signed in the event's own scheme.
pub(super) fn sign(
    webhook: &Webhook,
    (url, headers): (&mut Url, &mut Headers),
    settings: &RouteSettings,
    (keys, signer): (&Keys, Signer),
    now: Timestamp,
) -> bool {
    let is_in_own_scheme = secret_fits_scheme(webhook, keys, signer, now);
    let scheme = if is_in_own_scheme { webhook.scheme } else { Scheme::default() };
    if !keys.can_sign_in(scheme) {
        return false;
    }
    scheme.set_body_hash(url, headers, &webhook.body);
    let signed_url = scheme.default_signed_url().map(|default| {
        let wants_public = settings.signed_url.unwrap_or(default) == SignedUrl::Public;
        let public = webhook.request.public_url.as_deref().filter(|_| wants_public);
        let public = public.and_then(|text| for_public_url(webhook, text, headers));
        public.unwrap_or_else(|| for_target(url, headers))
    });
    let covered = Covered { url: signed_url.as_deref(), ..webhook.request.covered(&webhook.body) };
    // How the endpoint's secret was decoded says nothing about another secret.
    let reading = webhook.reading.filter(|_| signer == Signer::Endpoint);
    keys.sign((scheme, reading), headers, webhook.id(), covered, now) && is_in_own_scheme
}

/// A general secret may be another vendor's. If nothing shows that it is this one's, the request
/// keeps its own signature, and gets one in Standard Webhooks beside it.
fn secret_fits_scheme(webhook: &Webhook, keys: &Keys, signer: Signer, now: Timestamp) -> bool {
    let Webhook { scheme, request, headers, body, .. } = webhook;
    let is_given_for_the_handler = signer != Signer::Endpoint;
    match webhook.basis {
        _ if scheme.takes_general_secret() || keys.own_secret(*scheme).is_some() => true,
        Basis::Authentic | Basis::Made => true,
        Basis::Unchecked | Basis::Failed => is_given_for_the_handler && request.is_guarded,
        Basis::Imported => {
            let arrival = Arrival { received_at: now, provider_time: None };
            is_given_for_the_handler
                || keys.judge(*scheme, headers, request.covered(body), arrival).is_authentic()
        }
    }
}

/// A handler may build the URL that it checks from the request, so the headers must agree with it.
fn for_public_url(webhook: &Webhook, text: &str, headers: &mut Headers) -> Option<String> {
    let public = Url::parse(text).ok()?;
    headers.set("host", target::authority(&public));
    headers.set("x-forwarded-proto", public.scheme());
    let mut with_hash = public.clone();
    webhook.scheme.set_body_hash(&mut with_hash, headers, &webhook.body);
    // Parsing changes the spelling, as by adding a slash, and the handler expects the vendor's.
    Some(if with_hash == public { text.into() } else { with_hash.into() })
}

fn for_target(url: &Url, headers: &mut Headers) -> String {
    headers.0.retain(|(name, _)| {
        let name = name.to_ascii_lowercase();
        name == "x-forwarded-for" || !(name.starts_with("x-forwarded-") || name == "forwarded")
    });
    url.to_string()
}
