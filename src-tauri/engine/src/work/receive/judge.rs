//! Makes a message of a request, and finds what its answer depends on.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::Value;

use super::{Inbox, answer::Facts};
use crate::{
    domain::{
        EndpointRow, Handshake, Headers, Message, Request, Result, Scheme, Sealed, Signature,
        body::{Body, Unpacked},
        signature::{Arrival, Keys, Verdict, Verifier},
    },
    support::compute,
    work::ingest::{Identified, identify, loops},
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
    let request = Request {
        method: Some(method.clone()),
        path: Some(path.clone()),
        query: query.clone(),
        public_url: Some(local.reception.url_of(path, query.as_deref(), headers)),
        token,
        ..Request::default()
    };
    let is_history = loops::is_looping(endpoint, headers);
    let message = Message {
        headers: stored_headers,
        body: body.clone(),
        request,
        is_history,
        ..Message::default()
    };

    let unpacked = Unpacked::of_request(body, headers);
    let inside = unpacked.body();
    let Identified { message, verdict, scheme, is_certificate_check } =
        identify(&verifier, message, (headers, &inside), *arrival);
    let handshake = match is_certificate_check {
        true => Some(Value::from("")),
        false if local.is_public() => handshake(&verifier.keys, scheme, &inside, verdict),
        false => None,
    };
    let facts = Facts {
        reply: local.reception.reply,
        has_failed: verdict.hold.is_some(),
        only_reads: message.request.only_reads(),
        handshake,
    };
    Judged { message, arrival: *arrival, revision: endpoint.revision, verdict, verifier, facts }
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
