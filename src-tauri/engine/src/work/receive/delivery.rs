//! Takes a request that has arrived in full through its steps: verify, store, send live, answer.

use std::sync::Arc;

use axum::{http::StatusCode, response::Response};
use tokio::sync::oneshot;

use super::{
    Inbox,
    answer::Answer,
    intake::Taken,
    judge::{Incoming, Judged},
    refusals::{Refusal, reject},
    request::size_limit,
};
use crate::{
    domain::{AnsweredBy, EndpointRow, Headers, Origin, Result, Signature},
    store::{
        Durability,
        events::{self, requests},
        queue::{Basis, Webhook},
    },
    work::{
        core::write_failure::WRITE_RETRY_INTERVAL,
        ingest::{MAX_HELD_BYTES, Passage, Pushed, Ticket, loops},
    },
};

type Reply = oneshot::Sender<Result<Response, Refusal>>;

impl Inbox {
    pub(super) async fn deliver(
        self: Arc<Self>,
        mut endpoint: Arc<EndpointRow>,
        incoming: Arc<Incoming>,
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
                let webhook = webhook_of(&endpoint, &judged, incoming.headers.clone());
                self.send_live(&endpoint, *ticket, (webhook, &judged, pushed), reply).await;
            }
        }
    }

    /// Replaces `known` if the endpoint has been edited.
    async fn store(
        &self,
        known: &mut Arc<EndpointRow>,
        incoming: &Arc<Incoming>,
    ) -> Result<(Arc<Judged>, Pushed, Passage), Refusal> {
        loop {
            let judged = Arc::new(self.judge(known.clone(), incoming.clone()).await?);
            let taken = match judged.verdict.hold.is_some() && self.holds_too_much().await? {
                true => Taken::Edited(self.refuse_unless_edited(known).await?.into()),
                false => self.intake.take(judged.clone()).await?,
            };
            match taken {
                Taken::Stored(pushed, passage) => return Ok((judged, pushed, passage)),
                Taken::Edited(edited) => *known = self.remember(*edited),
            }
            self.admit(known, &incoming.method, incoming.body.len())?;
        }
    }

    async fn holds_too_much(&self) -> Result<bool> {
        let id = self.id;
        Ok(self.core.store.read(move |db| events::held_bytes(db, id)).await? > MAX_HELD_BYTES)
    }

    /// The request may pass with a secret that is newer than `known`.
    async fn refuse_unless_edited(&self, known: &EndpointRow) -> Result<EndpointRow, Refusal> {
        let current = self.core.endpoint(self.id).await?;
        if current.revision != known.revision {
            return Ok(current);
        }
        let why = "The event would be held, and 1 GB of events is already held.";
        Err(reject(StatusCode::SERVICE_UNAVAILABLE, why, "Release or delete the held events."))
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
        stream: message.stream,
        reading: verdict.reading,
        content_type: message.content_type.clone(),
        request: message.request.clone(),
        headers,
        body: message.body.clone(),
    }
}
