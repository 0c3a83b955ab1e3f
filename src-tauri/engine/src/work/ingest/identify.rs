//! Finds out what a whole request is: its scheme, its verdict, its id and its type.

use crate::domain::{
    Headers, Message, Scheme,
    body::Body,
    event_type_of, is_certificate_check,
    signature::{self, Arrival, Verdict, Verifier},
};

pub(crate) struct Identified {
    pub(crate) message: Message,
    pub(crate) verdict: Verdict,
    /// `None` if it has no signature that Creel knows.
    pub(crate) scheme: Option<Scheme>,
    /// Its vendor only tests the URL with it.
    pub(crate) is_certificate_check: bool,
}

/// `message` has the request, with the headers to store. `headers` are those that it came with,
/// and `inside` is its unpacked body. Its id is kept unless the vendor has given it one.
pub(crate) fn identify(
    verifier: &Verifier,
    mut message: Message,
    (headers, inside): (&Headers, &Body),
    arrival: Arrival,
) -> Identified {
    let Message { request, body, .. } = &mut message;
    request.is_guarded = verifier.local.as_ref().is_some_and(|local| local.is_public());
    let is_certificate_check = request.is_guarded && is_certificate_check(headers, inside);
    let recognised = verifier.recognise(headers);
    let scheme = recognised.unwrap_or_default();
    request.respell_url(&verifier.keys, scheme, headers, body);
    let path = request.path.as_deref();
    let verdict = match request.only_reads() || is_certificate_check {
        true => Verdict::UNSIGNED,
        false => verifier.judge(scheme, (headers, path), request.covered(body), arrival),
    };
    if verifier.has_let_through(verdict) {
        request.let_through();
    }
    let id = recognised.filter(|_| !request.only_reads()).and_then(|scheme| {
        scheme.id(headers).map(Into::into).or_else(|| scheme.id_in_body(inside))
    });
    let message = Message {
        // With no id at all, each request is an event of its own.
        id: Some(id.or(message.id).unwrap_or_else(signature::make_id)),
        event_type: event_type_of(headers, inside),
        scheme,
        content_type: headers.get("content-type").map(Into::into),
        is_history: message.is_history || is_certificate_check,
        ..message
    };
    Identified { message, verdict, scheme: recognised, is_certificate_check }
}
