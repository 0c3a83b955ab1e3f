//! The network between Creel and one provider, which spoils exchanges as planned and remembers the
//! polls that got through.

use std::{
    collections::VecDeque,
    future::pending,
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    body::{Body, Bytes},
    http::{
        self, Request,
        header::{CONTENT_LENGTH, LINK, RETRY_AFTER},
    },
    response::Response,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::RwLock;

use super::{
    polls::Polls,
    port::Answers,
    published::{self, Ledger},
};
use crate::simulation::{
    kinds::{Fault, Protocol},
    machine::Disk,
    plan::{Mishap, Trap},
    stage::Stage,
};

type Reply = http::Response<Bytes>;

#[derive(Default)]
pub struct Traffic {
    pub for_polls: VecDeque<Mishap>,
    /// For the next request that changes something in the account.
    pub for_change: Option<Mishap>,
    /// Set on the disk when the next page with messages is on its way.
    pub for_page: Option<Trap>,
    /// Since the latest power cut.
    pub polls: Polls,
    pages: Vec<Reply>,
}

impl Traffic {
    pub fn forget_plans(&mut self) {
        (self.for_polls, self.for_change, self.for_page) = Default::default();
    }
}

pub struct Wire {
    pub traffic: Mutex<Traffic>,
    stage: Arc<Stage>,
    disk: Arc<Disk>,
    ledger: Ledger,
    protocol: Protocol,
    own_origin: String,
    sandbox_origin: String,
    /// The provider serves no more than this, so that a few dozen messages make many pages.
    page_size: u32,
    client: reqwest::Client,
    /// Read while the sandbox works on a request.
    asking: RwLock<()>,
}

impl Wire {
    pub fn new(
        (stage, disk, ledger): (Arc<Stage>, Arc<Disk>, Ledger),
        protocol: Protocol,
        (own_origin, sandbox_origin): (String, String),
        page_size: u32,
    ) -> Arc<Self> {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let (traffic, asking) = Default::default();
        Arc::new(Self {
            traffic,
            stage,
            disk,
            ledger,
            protocol,
            own_origin,
            sandbox_origin,
            page_size,
            client,
            asking,
        })
    }

    /// Makes the sandbox's URLs lead through the wire.
    pub fn reroute(&self, text: &str) -> String {
        text.replace(&self.sandbox_origin, &self.own_origin)
    }

    pub async fn until_answered(&self) {
        drop(self.asking.write().await);
    }

    pub async fn ask_sandbox(&self, request: Request<Bytes>) -> Reply {
        let _asking = self.asking.read().await;
        let (head, body) = request.into_parts();
        let mut url = url::Url::parse(&format!("{}{}", self.sandbox_origin, head.uri)).unwrap();
        let pairs: Vec<_> = url.query_pairs().into_owned().collect();
        url.set_query(None);
        for (name, mut value) in pairs {
            if matches!(&*name, "limit" | "per_page") && is_poll(&head.uri) {
                value = self.page_size.min(value.parse().unwrap()).to_string();
            }
            url.query_pairs_mut().append_pair(&name, &value);
        }
        let request = self.client.request(head.method, url).headers(head.headers).body(body);
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status(), response.headers().clone());
        let mut reply = Reply::new(self.reroute(&response.text().await.unwrap()).into());
        (*reply.status_mut(), *reply.headers_mut()) = (status, headers);
        if let Some(link) = reply.headers_mut().get_mut(LINK) {
            *link = self.reroute(link.to_str().unwrap()).parse().unwrap();
        }
        let length = reply.body().len();
        reply.headers_mut().insert(CONTENT_LENGTH, length.into());
        reply
    }

    /// To be called when messages are on their way to Creel.
    pub fn set_planned_trap(&self) {
        if let Some(trap) = self.traffic.lock().unwrap().for_page.take() {
            self.disk.set_trap(Some(trap));
        }
    }

    fn next_mishap(&self, request: &Request<Bytes>) -> Option<Mishap> {
        let mut traffic = self.traffic.lock().unwrap();
        match is_poll(request.uri()) {
            true => traffic.for_polls.pop_front(),
            false => traffic.for_change.take_if(|_| request.method() == "POST"),
        }
    }

    fn record_poll(&self, reply: &Reply, is_unspoilt: bool) {
        let stage = &self.stage;
        let wait =
            reply.headers().get(RETRY_AFTER).filter(|_| is_unspoilt && reply.status() != 200);
        let told_to_wait =
            wait.map(|it| Duration::from_secs(it.to_str().unwrap().parse().unwrap()));
        self.traffic.lock().unwrap().polls.record(stage, self.protocol, told_to_wait);
        match reply.status().as_u16() {
            200 => {}
            400 => return stage.fire(Fault::Status400),
            401 => return stage.fire(Fault::Status401),
            429 => return stage.fire(Fault::Status429),
            500.. => return stage.fire(Fault::Status5xx),
            other => return stage.note(format!("{:?} answers {other}", self.protocol)),
        }
        let bodies = (self.protocol == Protocol::SvixPlay).then(|| decoded_bodies(reply));
        let labels = published::labels_in(bodies.as_deref().unwrap_or(reply.body()));
        stage.note(format!("{:?} serves [{}]", self.protocol, labels.join(" ")));
        if !labels.is_empty() {
            self.traffic.lock().unwrap().pages.push(reply.clone());
            self.set_planned_trap();
        }
    }

    fn record_account_call(&self, reply: &Reply) {
        self.stage.note(format!("the account answers {}", reply.status()));
        let answer: Value = serde_json::from_slice(reply.body()).unwrap_or_default();
        for requeued in answer["data"]["messages"].as_array().into_iter().flatten() {
            let id = |name: &str| requeued[name].as_str().unwrap();
            let copy = self.ledger.add_copy(id("originalMessageId"), id("newMessageId"));
            self.stage.note(copy);
        }
    }
}

impl Answers for Arc<Wire> {
    async fn answer(self, request: Request<Bytes>) -> Option<Response> {
        let stage = &self.stage;
        if stage.outage().is_some() {
            return None;
        }
        let (mishap, uri) = (self.next_mishap(&request), request.uri().clone());
        match mishap {
            Some(Mishap::CrashBefore(outage)) => {
                stage.crash(Fault::CrashBeforeRequest, outage);
                return None;
            }
            Some(Mishap::LoseRequest) => {
                stage.fire(Fault::LostRequest);
                return pending().await;
            }
            _ => {
                let route = uri.path_and_query().unwrap().as_str().rsplit('/').next().unwrap();
                stage.note(format!("{:?} gets {} {route}", self.protocol, request.method()));
            }
        }

        let mut reply = self.ask_sandbox(request).await;
        match is_poll(&uri) {
            true => self.record_poll(&reply, mishap.is_none()),
            false => self.record_account_call(&reply),
        }
        match mishap {
            None | Some(Mishap::CrashBefore(_) | Mishap::LoseRequest) => {}
            Some(Mishap::CrashAfter(outage)) => stage.crash(Fault::CrashAfterRequest, outage),
            Some(Mishap::LoseReply) => {
                stage.fire(Fault::LostReply);
                return None;
            }
            Some(Mishap::Cut) => {
                stage.fire(Fault::CutReply);
                return Some(half_of(reply, tokio::task::yield_now()));
            }
            Some(Mishap::Stall) => {
                stage.fire(Fault::StalledReply);
                return Some(half_of(reply, pending()));
            }
            Some(Mishap::Delay(delay)) => {
                stage.fire(Fault::LateReply);
                stage.time.after(delay).await;
                stage.note("the late reply arrives");
            }
            Some(Mishap::Repeat { pages_back }) => {
                if let Some(page) = self.traffic.lock().unwrap().pages.iter().nth_back(pages_back) {
                    stage.fire(Fault::RepeatedReply);
                    reply = page.clone();
                }
            }
        }
        Some(reply.map(Body::from))
    }
}

/// Svix Play lists them in base64.
fn decoded_bodies(reply: &Reply) -> Vec<u8> {
    let page: Value = serde_json::from_slice(reply.body()).unwrap();
    let bodies = page["data"].as_array().unwrap().iter().map(|row| row["body"].as_str().unwrap());
    bodies.flat_map(|body| BASE64_STANDARD.decode(body).unwrap()).collect()
}

/// That is any request but one to Hookbase's management API.
fn is_poll(uri: &http::Uri) -> bool {
    !uri.path().starts_with("/api/") || uri.path().starts_with("/api/v1/app/")
}

/// Promises the whole reply, sends half, and breaks off after `pause`.
fn half_of(reply: Reply, pause: impl Future<Output = ()> + Send + 'static) -> Response {
    reply.map(|whole| {
        let end = stream::once(async {
            pause.await;
            Err(io::Error::from(io::ErrorKind::ConnectionAborted))
        });
        Body::from_stream(stream::iter([Ok(whole.slice(..whole.len() / 2))]).chain(end))
    })
}
