//! Takes a request that has arrived in full through its steps: verify, store, send live, answer.

use std::sync::Arc;

use axum::{http::StatusCode, response::Response};
use bytes::Bytes;
use serde_json::Value;
use tokio::sync::oneshot;

use super::{
    Inbox,
    answer::{Answer, Facts},
    intake::{Judged, Taken},
    refusals::{Refusal, reject},
    request::size_limit,
};
use crate::{
    domain::{
        AnsweredBy, EndpointRow, Handshake, Headers, Message, Origin, Request, Result, Scheme,
        Signature,
        body::{Body, Unpacked},
        event_type_of, is_certificate_check, only_reads,
        signature::{self, Arrival, Keys, Verdict},
    },
    store::{
        Durability,
        events::{self, requests},
        queue::{Basis, Webhook},
    },
    work::{
        core::write_failure::WRITE_RETRY_INTERVAL,
        ingest::{Passage, Pushed, Ticket, loops},
    },
};

const MAX_HELD_BYTES: u64 = 1 << 30;

pub(super) struct Incoming {
    pub(super) method: String,
    pub(super) path: String,
    pub(super) query: Option<String>,
    pub(super) headers: Headers,
    pub(super) body: Bytes,
    pub(super) arrival: Arrival,
}

type Reply = oneshot::Sender<Result<Response, Refusal>>;

impl Inbox {
    pub(super) async fn deliver(
        self: Arc<Self>,
        mut endpoint: Arc<EndpointRow>,
        incoming: Incoming,
        reply: Reply,
    ) {
        let (judged, pushed, passage) = match self.store(&mut endpoint, &incoming).await {
            Ok(stored) => stored,
            Err(refusal) => return drop(reply.send(Err(refusal))),
        };
        self.refusals.note_success();
        if loops::is_looping(&endpoint, &incoming.headers) {
            self.refusals.leave_notice(loops::notice().at(self.core.now())).await.ok();
        }
        match passage {
            Passage::Waits(why) => drop(reply.send(Ok(judged.facts.answer(pushed, why).response))),
            Passage::Live(ticket) => {
                let webhook = webhook_of(&endpoint, &judged, incoming.headers);
                self.send_live(&endpoint, *ticket, (webhook, &judged, pushed), reply).await;
            }
        }
    }

    /// Replaces `known` if the endpoint has been edited.
    async fn store(
        &self,
        known: &mut Arc<EndpointRow>,
        incoming: &Incoming,
    ) -> Result<(Arc<Judged>, Pushed, Passage), Refusal> {
        let (core, id) = (&self.core, self.id);
        loop {
            let judged = Arc::new(self.judge(known, incoming).await?);
            // Anyone who can reach the tunnel can send events that are held, and retention never
            // deletes those.
            if judged.verdict.hold.is_some()
                && core.store.read(move |db| events::held_bytes(db, id)).await? > MAX_HELD_BYTES
            {
                let why = "The event would be held, and 1 GB of events is already held.";
                let next_step = "Release or delete the held events.";
                return Err(reject(StatusCode::SERVICE_UNAVAILABLE, why, next_step));
            }
            match self.intake.take(judged.clone()).await? {
                Taken::Stored(pushed, passage) => return Ok((judged, pushed, passage)),
                Taken::Edited(edited) => *known = self.remember(*edited),
            }
            self.admit(known, &incoming.method, incoming.body.len())?;
        }
    }

    async fn judge(&self, endpoint: &EndpointRow, incoming: &Incoming) -> Result<Judged> {
        let Incoming { method, path, query, headers, body, arrival } = incoming;
        let verifier = self.verifier(endpoint).await?;
        let local = verifier.local.clone().unwrap_or_default();
        let mut stored_headers = headers.clone();
        let token = self.core.vault.take_token(&mut stored_headers).await?;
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
        Ok(Judged { message, arrival, revision, verdict, verifier, facts, is_history })
    }

    /// The attempt is recorded before the sender is answered, so that its repeat is judged by it.
    async fn send_live(
        &self,
        endpoint: &EndpointRow,
        ticket: Ticket,
        (webhook, judged, pushed): (Webhook, &Judged, Pushed),
        reply: Reply,
    ) {
        let (key, reply_limit) = (ticket.event, size_limit(endpoint));
        let send =
            self.live.send(ticket, (webhook, &judged.verifier.keys), reply_limit, &self.interrupt);
        let (sent, whole_reply) = send.await;
        let Answer { response, by } =
            judged.facts.answer_after(pushed, sent.exchange(), whole_reply);
        let (status, by) = match reply.is_closed() {
            true => (None, AnsweredBy::Nobody),
            false => (Some(response.status().as_u16()), by),
        };
        let record = || {
            let (sent, now) = (sent.clone(), self.core.now());
            self.core.store.write_as(Durability::Unsynced, move |tx| {
                sent.record(tx, now)?;
                requests::set_answer(tx, key, status, by)
            })
        };
        let mut result = record().await;
        reply.send(Ok(response)).ok();
        // If this never succeeds, the next run sends the event again.
        while result.is_err() && !self.interrupt.is_cancelled() {
            self.interrupt.run_until_cancelled(self.core.clock.sleep(WRITE_RETRY_INTERVAL)).await;
            result = record().await;
        }
    }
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

/// A repeat is sent with its own headers, whose signature is newer than the stored one.
fn webhook_of(endpoint: &EndpointRow, judged: &Judged, mut headers: Headers) -> Webhook {
    let Judged { message, verdict, .. } = judged;
    headers.0.extend(loops::via_header(endpoint));
    Webhook {
        endpoint: Some(endpoint.id),
        provider_id: message.id.clone().unwrap_or_default(),
        basis: Basis::of(Origin::Pulled, verdict.signature),
        is_unverified: verdict.signature != Signature::Valid,
        scheme: message.scheme,
        reading: verdict.reading,
        content_type: message.content_type.clone(),
        request: message.request.clone(),
        headers,
        body: message.body.clone(),
    }
}
