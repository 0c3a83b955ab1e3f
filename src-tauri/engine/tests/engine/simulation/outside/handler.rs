//! A route's handler, which misbehaves as planned and keeps a log of what it saw.

use std::{
    collections::VecDeque,
    future::pending,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use axum::{
    body::Bytes,
    http::{Request, StatusCode},
    response::{IntoResponse, Response},
};
use serde_json::Value;

use super::{port::Answers, published};
use crate::simulation::{kinds::Fault, plan::Conduct, stage::Stage};

/// The path of a route's URL, which tells whose request it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Target {
    /// Counts the routes that the user has added.
    pub route: usize,
    /// Counts the edits of this route's target.
    pub edition: usize,
}

impl Target {
    pub fn of(url: &str) -> Self {
        let mut numbers = url.rsplit('/').map(|part| part.parse().unwrap());
        let edition = numbers.next().unwrap();
        Self { route: numbers.next().unwrap(), edition }
    }

    pub fn at(self, origin: &str) -> String {
        format!("{origin}/{}/{}", self.route, self.edition)
    }
}

pub enum Entry {
    /// `id` is the provider's id of the message.
    Request {
        number: usize,
        target: Target,
        id: String,
        body: Bytes,
    },
    End {
        number: usize,
        target: Target,
        ending: Ending,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ending {
    pub answer: Answer,
    pub turn: u32,
    /// The most that it can have taken by Creel's clock.
    pub took: Duration,
    /// Creel was quitting, dead or short of disk, and may not have waited for the answer.
    pub is_disturbed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Accepted,
    Refused,
    /// A reset or a 503, which may or may not use up an attempt.
    Unavailable,
    /// Creel closed the connection first.
    CutOff,
}

pub struct Handler {
    stage: Arc<Stage>,
    planned: Mutex<VecDeque<Conduct>>,
    is_down: AtomicBool,
    requests: AtomicUsize,
    log: Mutex<Vec<Entry>>,
    last_end: Mutex<Option<Duration>>,
}

impl Handler {
    pub fn new(stage: Arc<Stage>) -> Arc<Self> {
        let (planned, is_down, requests, log, last_end) = Default::default();
        Arc::new(Self { stage, planned, is_down, requests, log, last_end })
    }

    pub fn plan(&self, conduct: Conduct, times: usize) {
        self.planned.lock().unwrap().extend(vec![conduct; times]);
    }

    pub fn behave(&self) {
        self.planned.lock().unwrap().clear();
    }

    pub fn set_down(&self, is_down: bool) {
        self.is_down.store(is_down, SeqCst);
    }

    /// The time awake at which its latest request ended.
    pub fn last_end(&self) -> Option<Duration> {
        *self.last_end.lock().unwrap()
    }

    /// The entries since the last call.
    pub fn take_log(&self) -> Vec<Entry> {
        std::mem::take(&mut self.log.lock().unwrap())
    }

    fn begin(&self, request: Request<Bytes>, conduct: Conduct) -> Visit<'_> {
        let (number, target) =
            (self.requests.fetch_add(1, SeqCst), Target::of(request.uri().path()));
        let (id, body) = (provider_id(&request), request.into_body());
        let label = published::labels_in(&body).concat();
        self.stage.note(format!("handler of route {} gets {label}: {conduct:?}", target.route));
        self.log.lock().unwrap().push(Entry::Request { number, target, id, body });
        let began = self.stage.time.read().apparent();
        Visit { handler: self, number, target, began, answer: None }
    }
}

/// A request that has reached the handler. It ends when this is dropped.
struct Visit<'a> {
    handler: &'a Handler,
    number: usize,
    target: Target,
    began: Duration,
    answer: Option<Answer>,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        let Self { handler: Handler { stage, is_down, log, last_end, .. }, number, target, .. } =
            *self;
        let unanswered = if is_down.load(SeqCst) { Answer::Unavailable } else { Answer::CutOff };
        let (answer, took) =
            (self.answer.unwrap_or(unanswered), stage.time.read().apparent() - self.began);
        if !took.is_zero() || self.answer.is_none() {
            stage.note(format!("handler of route {} is done: {answer:?}", target.route));
        }
        let ending =
            Ending { answer, turn: stage.turn(), took, is_disturbed: stage.is_disturbed() };
        *last_end.lock().unwrap() = Some(stage.time.read().awake);
        log.lock().unwrap().push(Entry::End { number, target, ending });
    }
}

impl Answers for Arc<Handler> {
    async fn answer(self, request: Request<Bytes>) -> Option<Response> {
        let stage = &self.stage;
        if stage.outage().is_some() {
            return None;
        }
        let conduct = self.planned.lock().unwrap().pop_front().unwrap_or(Conduct::Accept);
        if let Conduct::CrashBefore(outage) = conduct {
            stage.crash(Fault::CrashBeforeForward, outage);
            return None;
        }
        let mut visit = self.begin(request, conduct);

        let mut status = Some(StatusCode::OK);
        match conduct {
            Conduct::Accept | Conduct::CrashBefore(_) => {}
            Conduct::CrashAfter(outage) => stage.crash(Fault::CrashAfterForward, outage),
            Conduct::AcceptAfter(delay) => {
                stage.fire(Fault::HandlerSlow);
                stage.time.after(delay).await;
            }
            Conduct::Fail(code) => {
                stage.fire(Fault::HandlerFails);
                status = StatusCode::from_u16(code).ok();
            }
            Conduct::Reset => {
                stage.fire(Fault::HandlerResets);
                status = None;
            }
            Conduct::Hang => {
                stage.fire(Fault::HandlerHangs);
                pending::<()>().await;
            }
        }
        visit.answer = Some(match status {
            Some(StatusCode::OK) => Answer::Accepted,
            Some(StatusCode::SERVICE_UNAVAILABLE) | None => Answer::Unavailable,
            Some(_) => Answer::Refused,
        });
        status.map(IntoResponse::into_response)
    }
}

fn provider_id(request: &Request<Bytes>) -> String {
    match ["webhook-id", "x-github-delivery"].iter().find_map(|name| request.headers().get(*name)) {
        Some(id) => id.to_str().unwrap().to_owned(),
        // Stripe's is in the body.
        None => {
            serde_json::from_slice::<Value>(request.body()).unwrap()["id"].as_str().unwrap().into()
        }
    }
}
