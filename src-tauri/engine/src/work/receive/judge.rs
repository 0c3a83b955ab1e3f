//! Finds out what a request is: its scheme, its verdict, its id and its type.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::{Inbox, answer::Facts};
use crate::{
    domain::{
        EndpointRow, Handshake, Headers, Message, Request, Result, Scheme, Sealed, Signature,
        body::{Body, Unpacked},
        event_type_of, is_certificate_check, only_reads,
        signature::{self, Arrival, Keys, Verdict, Verifier},
    },
    support::compute,
    work::ingest::loops,
};

pub(super) struct Incoming {
    pub(super) method: String,
    pub(super) path: String,
    pub(super) query: Option<String>,
    pub(super) headers: Headers,
    pub(super) body: Bytes,
    pub(super) arrival: Arrival,
}

/// A request as it is stored, and what Creel has found out about it.
pub(super) struct Judged {
    pub(super) message: Message,
    pub(super) arrival: Arrival,
    pub(super) verdict: Verdict,
    pub(super) verifier: Arc<Verifier>,
    /// Of the endpoint, as it was when the request was judged.
    pub(super) revision: i64,
    pub(super) facts: Facts,
    /// It is stored, but not forwarded.
    pub(super) is_history: bool,
}

impl Inbox {
    pub(super) async fn judge(
        &self,
        endpoint: Arc<EndpointRow>,
        incoming: Arc<Incoming>,
    ) -> Result<Judged> {
        let verifier = self.verifier(&endpoint).await?;
        let mut stored_headers = incoming.headers.clone();
        let token = self.core.vault.take_token(&mut stored_headers).await?;
        // A small body can unpack to a large one.
        let is_packed = incoming.headers.get("content-encoding").is_some();
        let bytes = if is_packed { usize::MAX } else { incoming.body.len() };
        compute(bytes, move || judge(&endpoint, verifier, &incoming, (stored_headers, token))).await
    }
}

fn judge(
    endpoint: &EndpointRow,
    verifier: Arc<Verifier>,
    incoming: &Incoming,
    (stored_headers, token): (Headers, Option<Sealed>),
) -> Judged {
    let Incoming { method, path, query, headers, body, arrival } = incoming;
    let local = verifier.local.clone().unwrap_or_default();
    let mut request = Request {
        method: Some(method.clone()),
        path: Some(path.clone()),
        query: query.clone(),
        public_url: Some(local.reception.url_of(path, query.as_deref(), headers)),
        is_guarded: local.is_public(),
        was_let_through: false,
        token,
    };

    let unpacked = Unpacked::of_request(body, headers);
    let (inside, only_reads) = (unpacked.body(), only_reads(method));
    let is_certificate_check = local.is_public() && is_certificate_check(headers, &inside);
    let recognised = verifier.recognise(headers);
    let scheme = recognised.unwrap_or_default();
    request.respell_url(&verifier.keys, scheme, headers, body);
    let verdict = match only_reads || is_certificate_check {
        true => Verdict::UNSIGNED,
        false => verifier.judge(scheme, (headers, Some(path)), request.covered(body), *arrival),
    };
    if verifier.has_let_through(verdict) {
        request.let_through();
    }
    let id = recognised.filter(|_| !only_reads).and_then(|scheme| {
        scheme.id(headers).map(Into::into).or_else(|| scheme.id_in_body(&inside))
    });
    let handshake = match is_certificate_check {
        true => Some(Value::from("")),
        false if local.is_public() => handshake(&verifier.keys, recognised, &inside, verdict),
        false => None,
    };
    let message = Message {
        // With no id of its own, each request is an event of its own.
        id: Some(id.unwrap_or_else(signature::make_id)),
        event_type: event_type_of(headers, &inside),
        scheme,
        content_type: headers.get("content-type").map(Into::into),
        headers: stored_headers,
        body: body.clone(),
        request,
        ..Message::default()
    };
    let facts = Facts {
        reply: local.reception.reply,
        has_failed: verdict.hold.is_some(),
        only_reads,
        handshake,
    };
    let is_history = is_certificate_check || loops::is_looping(endpoint, headers);
    let (arrival, revision) = (*arrival, endpoint.revision);
    Judged { message, arrival, revision, verdict, verifier, facts, is_history }
}

/// An unsigned request may be Slack's too, as when a user tries the challenge by hand.
fn handshake(
    keys: &Keys,
    recognised: Option<Scheme>,
    body: &Body,
    verdict: Verdict,
) -> Option<Value> {
    let Some(scheme) = recognised else {
        return Handshake::EchoChallenge.answer(body, None);
    };
    let secret = keys.secret_for(scheme).filter(|_| verdict.signature == Signature::Valid);
    scheme.rules().handshake?.answer(body, secret)
}
