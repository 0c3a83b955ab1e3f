//! The network between Creel and the sandbox, which spoils exchanges as planned and remembers the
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
        header::{CONTENT_LENGTH, RETRY_AFTER},
    },
    response::Response,
};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use tokio::sync::RwLock;

use super::{
    clock::Reading,
    disk::Disk,
    invariants,
    plan::{Mishap, Trap},
    port::Answers,
    stage::Stage,
    trace::Fault,
};

type Reply = http::Response<Bytes>;

#[derive(Clone, Copy)]
pub struct Poll {
    pub at: Reading,
    pub stretch: u32,
    /// The `Retry-After` of a refusal that reached Creel.
    pub told_to_wait: Option<Duration>,
}

#[derive(Default)]
pub struct Traffic {
    pub for_polls: VecDeque<Mishap>,
    /// For the next request that changes something in the account.
    pub for_change: Option<Mishap>,
    /// Set on the disk when the next page with messages is on its way.
    pub for_page: Option<Trap>,
    /// Since the latest power cut.
    pub polls: Vec<Poll>,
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
        stage: Arc<Stage>,
        disk: Arc<Disk>,
        (own_origin, sandbox_origin): (String, String),
        page_size: u32,
    ) -> Arc<Self> {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let (traffic, asking) = Default::default();
        Arc::new(Self {
            traffic,
            stage,
            disk,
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
            if name == "limit" && is_poll(&head.uri) {
                value = self.page_size.min(value.parse().unwrap()).to_string();
            }
            url.query_pairs_mut().append_pair(&name, &value);
        }
        let request = self.client.request(head.method, url).headers(head.headers).body(body);
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status(), response.headers().clone());
        let mut reply = Reply::new(self.reroute(&response.text().await.unwrap()).into());
        (*reply.status_mut(), *reply.headers_mut()) = (status, headers);
        let length = reply.body().len();
        reply.headers_mut().insert(CONTENT_LENGTH, length.into());
        reply
    }

    fn next_mishap(&self, request: &Request<Bytes>) -> Option<Mishap> {
        let mut traffic = self.traffic.lock().unwrap();
        match is_poll(request.uri()) {
            true => traffic.for_polls.pop_front(),
            false => traffic.for_change.take_if(|_| request.method() == "POST"),
        }
    }

    fn record_poll(&self, reply: &Reply, is_unspoilt: bool) {
        let (stage, mut traffic) = (&self.stage, self.traffic.lock().unwrap());
        let wait =
            reply.headers().get(RETRY_AFTER).filter(|_| is_unspoilt && reply.status() != 200);
        let told_to_wait =
            wait.map(|it| Duration::from_secs(it.to_str().unwrap().parse().unwrap()));
        traffic.polls.push(Poll { at: stage.time.read(), stretch: stage.stretch(), told_to_wait });
        if invariants::in_last_minute(&traffic.polls) == invariants::POLLS_A_MINUTE {
            stage.fire(Fault::BudgetSpent);
        }
        match reply.status().as_u16() {
            200 => {}
            400 => return stage.fire(Fault::Status400),
            401 => return stage.fire(Fault::Status401),
            429 => return stage.fire(Fault::Status429),
            500.. => return stage.fire(Fault::Status5xx),
            other => return stage.note(format!("provider answers {other}")),
        }
        let page: Value = serde_json::from_slice(reply.body()).unwrap();
        let messages = page["data"].as_array().unwrap();
        let ids: Vec<_> = messages.iter().filter_map(|message| message["id"].as_str()).collect();
        stage.note(format!("provider serves [{}] up to {}", ids.join(" "), page["nextCursor"]));
        if !ids.is_empty() {
            traffic.pages.push(reply.clone());
            if let Some(trap) = traffic.for_page.take() {
                self.disk.set_trap(Some(trap));
            }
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
            _ if is_poll(&uri) => stage.note(format!("poll {}", uri.query().unwrap_or(""))),
            _ => stage.note(format!("{} {}", request.method(), uri.path())),
        }

        let mut reply = self.ask_sandbox(request).await;
        match is_poll(&uri) {
            true => self.record_poll(&reply, mishap.is_none()),
            false => stage.note(format!("provider answers {}", reply.status())),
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

fn is_poll(uri: &http::Uri) -> bool {
    uri.path().starts_with("/v1/poll/")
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
