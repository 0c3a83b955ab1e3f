//! Tells the copies of a message apart, which is how repeats are recognised.

use sha2::{Digest, Sha256};

use crate::{
    domain::{EndpointId, Headers, Hold, Message, Request, Scheme, signature::Verdict},
    store::events::receipts::{FORWARDABLE, Receipt},
};

pub(super) fn receipt_for(endpoint: EndpointId, message: &Message, verdict: Verdict) -> Receipt {
    let forwardable = forwardable_copy(message.scheme, &message.request, &message.body);
    Receipt {
        endpoint,
        provider_id: message.id.clone().unwrap_or_default(),
        copy: [copy_of(message, verdict), forwardable].concat(),
    }
}

/// Of the messages with one id and the same value of this, only one may be forwarded. Behind a
/// tunnel, vendors share a port, and one may send the same event to several URLs. A request that
/// was let through must not take the place of a verified one.
pub(super) fn forwardable_copy(scheme: Scheme, request: &Request, body: &[u8]) -> Vec<u8> {
    if scheme.takes_general_secret() && scheme.has_unique_ids() && !request.is_guarded {
        return FORWARDABLE.to_vec();
    }
    let [path, query] = [&request.path, &request.query].map(|it| it.as_deref().unwrap_or(""));
    let place =
        format!("{scheme} {} {path}?{query} {}\n", request.method(), request.was_let_through);
    let body = if scheme.has_unique_ids() { &[] } else { body };
    Sha256::new().chain_update(place).chain_update(body).finalize()[..16].to_vec()
}

/// Returns what tells this copy of a message from other copies with its id. A held copy is
/// identified by its content, so it blocks only its own repeats.
fn copy_of(message: &Message, verdict: Verdict) -> Vec<u8> {
    match (verdict.hold, &message.flaw, &message.id) {
        (None, ..) => FORWARDABLE.to_vec(),
        // These bodies contain headers that are signed again each time that they are served, so
        // repeats differ.
        (Some(hold), Some(_), Some(_)) => hold.as_str().into(),
        // No secret can make these pass, so their signatures make no difference.
        (Some(Hold::StaleSignature), ..) | (_, Some(_), None) => {
            Sha256::digest(&message.body).to_vec()
        }
        (Some(_), None, _) => signed_copy(message.scheme, &message.headers, &message.body),
    }
}

/// For a pushed message whose id is taken by one with another body.
pub(super) fn variant_copy(forwardable: &[u8], body: &[u8]) -> Vec<u8> {
    let start = Sha256::new().chain_update("variant\n").chain_update(forwardable);
    start.chain_update(body).finalize().to_vec()
}

/// Of two copies that fail now, only one may pass under the corrected secret.
pub(super) fn signed_copy(scheme: Scheme, headers: &Headers, body: &[u8]) -> Vec<u8> {
    let signature = scheme.signature().value(headers).unwrap_or("");
    Sha256::new().chain_update(signature).chain_update("\n").chain_update(body).finalize().to_vec()
}
