//! The program that POSTs to a local endpoint. It sends one message at a time, and sends it again
//! each second until it gets a 200.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU8, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{Published, Wire};
use crate::simulation::{kinds::Fault, plan::Mishap, stage::Stage};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

pub struct LocalSender {
    stage: Arc<Stage>,
    /// Only for the mishaps and the traps that are planned on it.
    wire: Arc<Wire>,
    outbox: UnboundedSender<Published>,
    unacknowledged: AtomicUsize,
    rotations: AtomicU8,
}

impl LocalSender {
    /// It runs on the current runtime.
    pub fn start(stage: Arc<Stage>, wire: Arc<Wire>, url: String) -> Arc<Self> {
        let ((outbox, waiting), (unacknowledged, rotations)) =
            (unbounded_channel(), Default::default());
        let sender = Arc::new(Self { stage, wire, outbox, unacknowledged, rotations });
        tokio::spawn(sender.clone().keep_sending(url, waiting));
        sender
    }

    pub fn send(&self, message: Published) {
        self.unacknowledged.fetch_add(1, SeqCst);
        self.outbox.send(message).ok();
    }

    pub fn unacknowledged(&self) -> usize {
        self.unacknowledged.load(SeqCst)
    }

    pub fn signing_secret(&self) -> String {
        format!("whsec_{}", BASE64_STANDARD.encode(self.key()))
    }

    pub fn rotate_secret(&self) {
        self.rotations.fetch_add(1, SeqCst);
    }

    async fn keep_sending(self: Arc<Self>, url: String, mut waiting: UnboundedReceiver<Published>) {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        while let Some(message) = waiting.recv().await {
            while !self.post(client.post(&url), &message).await {
                self.stage.time.after(RETRY_INTERVAL).await;
            }
            self.unacknowledged.fetch_sub(1, SeqCst);
        }
    }

    /// Returns whether the message was acknowledged.
    async fn post(&self, request: reqwest::RequestBuilder, message: &Published) -> bool {
        let stage = &self.stage;
        let mishap = self.wire.traffic.lock().unwrap().for_polls.pop_front();
        stage.note(format!("the local sender POSTs {:?}", message.label));
        self.wire.set_planned_trap();
        let reply = self.sign(request, message).send().await;
        let status = reply.map(|reply| reply.status()).ok();
        stage.note(format!("the local sender gets {status:?}"));
        match mishap {
            None => {}
            Some(Mishap::CrashBefore(outage) | Mishap::CrashAfter(outage)) => {
                stage.crash(Fault::CrashAfterRequest, outage);
            }
            Some(_) => {
                stage.fire(Fault::LostReply);
                return false;
            }
        }
        status.is_some_and(|status| status == 200)
    }

    fn sign(
        &self,
        request: reqwest::RequestBuilder,
        message: &Published,
    ) -> reqwest::RequestBuilder {
        // It runs on the same computer, so its clock is as wrong as Creel's.
        let (Published { id, body, .. }, now) =
            (message, self.stage.time.read().wall().timestamp());
        let key = if message.flaw.is_some() { [0; 32] } else { self.key() };
        let mac = Hmac::<Sha256>::new_from_slice(&key)
            .unwrap()
            .chain_update(format!("{id}.{now}.{body}"));
        let signature = BASE64_STANDARD.encode(mac.finalize().into_bytes());
        request
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", now)
            .header("webhook-signature", format!("v1,{signature}"))
            .body(body.clone())
    }

    fn key(&self) -> [u8; 32] {
        [1 + self.rotations.load(SeqCst); 32]
    }
}
