use creel_engine::{self as engine, EventKey, Timestamp};
use serde::Serialize;

use super::{
    AnswerChange, Problem, ShapeComparison, Warning,
    diagnosis::{Advice, SignatureReport},
};

/// `[name, value]` pairs, because headers have an order and may repeat.
type Headers<'a> = &'a [(String, String)];

#[derive(Serialize)]
pub(crate) struct Event<'a> {
    key: EventKey,
    id: Option<&'a str>,
    endpoint: &'a str,
    r#type: Option<&'a str>,
    occurred_at: Option<Timestamp>,
    received_at: Timestamp,
    size: u64,
    scheme: &'static str,
    signature: &'static str,
    forward: &'static str,
    dead_target: Option<&'a str>,
    hold: Option<&'static str>,
    history: bool,
    summary: Option<&'a str>,
    origin: &'static str,
    starred: bool,
    method: Option<&'a str>,
    path: Option<&'a str>,
    query: Option<&'a str>,
    unverified: bool,
    stream: &'static str,
}

impl<'a> From<&'a engine::Event> for Event<'a> {
    fn from(event: &'a engine::Event) -> Self {
        Self {
            key: event.key,
            id: event.id.as_deref(),
            endpoint: &event.endpoint,
            r#type: event.event_type.as_deref(),
            occurred_at: event.occurred_at,
            received_at: event.received_at,
            size: event.size,
            scheme: event.scheme.as_str(),
            signature: event.signature.as_str(),
            forward: event.forward.as_str(),
            dead_target: event.dead_target.as_deref(),
            hold: event.hold.map(engine::Hold::as_str),
            history: event.history,
            summary: event.summary.as_deref(),
            origin: event.origin.as_str(),
            starred: event.starred,
            method: event.method.as_deref(),
            path: event.path.as_deref(),
            query: event.query.as_deref(),
            unverified: event.unverified,
            stream: event.stream.as_str(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct EventDetail<'a> {
    #[serde(flatten)]
    event: Event<'a>,
    content_type: Option<&'a str>,
    headers: Headers<'a>,
    problem: Option<Problem<'a>>,
    released_at: Option<Timestamp>,
    signature_report: Option<SignatureReport<'a>>,
    original: Option<EventKey>,
    edits: &'a [EventKey],
    forwards: Vec<Forward<'a>>,
    public_url: Option<&'a str>,
    sender_answer: Option<SenderAnswer>,
    caveat: Option<&'static str>,
    api_version: Option<&'a str>,
    shape_comparison: Option<ShapeComparison<'a>>,
}

/// What the sender of a request to a local endpoint got.
#[derive(Serialize)]
struct SenderAnswer {
    status: Option<u16>,
    by: &'static str,
}

impl<'a> EventDetail<'a> {
    pub(crate) fn new(
        detail: &'a engine::EventDetail,
        report: Option<&'a engine::SignatureReport>,
        comparison: Option<&'a engine::ShapeComparison>,
    ) -> Self {
        Self {
            event: Event::from(&detail.event),
            content_type: detail.content_type.as_deref(),
            headers: &detail.headers.0,
            problem: detail.explanation.as_ref().map(Problem::from),
            released_at: detail.released_at,
            signature_report: report.map(SignatureReport::from),
            original: detail.original,
            edits: &detail.edits,
            forwards: detail.forwards.iter().map(Forward::from).collect(),
            public_url: detail.public_url.as_deref(),
            sender_answer: detail
                .sender_answer
                .map(|it| SenderAnswer { status: it.status, by: it.by.as_str() }),
            caveat: detail.caveat.map(engine::Caveat::as_str),
            api_version: detail.api_version.as_deref(),
            shape_comparison: comparison.map(Into::into),
        }
    }
}

#[derive(Serialize)]
struct Forward<'a> {
    target: &'a str,
    state: &'static str,
    skip: Option<&'static str>,
    queued_at: Timestamp,
    retry_at: Option<Timestamp>,
    sent_as: Option<&'a str>,
    advice: Option<Advice<'a>>,
    not_signed: Option<Warning<'a>>,
    change: Option<AnswerChange<'a>>,
    attempts: Vec<Exchange<'a>>,
}

impl<'a> From<&'a engine::Forward> for Forward<'a> {
    fn from(forward: &'a engine::Forward) -> Self {
        Self {
            target: &forward.target,
            state: forward.state.as_str(),
            skip: forward.skip.map(engine::Skip::as_str),
            queued_at: forward.queued_at,
            retry_at: forward.retry_at,
            sent_as: forward.sent_as.as_deref(),
            advice: forward.advice.as_ref().map(Advice::from),
            not_signed: forward.not_signed.as_ref().map(Warning::from),
            change: forward.change.as_ref().map(Into::into),
            attempts: forward.attempts.iter().map(Exchange::from).collect(),
        }
    }
}

/// An attempt in brief.
#[derive(Serialize)]
pub(crate) struct Attempt<'a> {
    target: &'a str,
    started_at: Timestamp,
    duration_ms: u64,
    outcome: &'static str,
    status: Option<u16>,
    error: Option<&'a str>,
}

impl<'a> From<&'a engine::Attempt> for Attempt<'a> {
    fn from(attempt: &'a engine::Attempt) -> Self {
        Self {
            target: &attempt.url,
            started_at: attempt.started_at,
            duration_ms: attempt.duration_ms,
            outcome: attempt.outcome.as_str(),
            status: attempt.status,
            error: attempt.error.as_deref(),
        }
    }
}

/// An attempt with what was sent and what came back.
#[derive(Serialize)]
struct Exchange<'a> {
    #[serde(flatten)]
    attempt: Attempt<'a>,
    method: &'a str,
    url: &'a str,
    request_headers: Headers<'a>,
    response_headers: Headers<'a>,
    response_body: &'a str,
    response_truncated: bool,
}

impl<'a> From<&'a engine::Attempt> for Exchange<'a> {
    fn from(attempt: &'a engine::Attempt) -> Self {
        Self {
            attempt: attempt.into(),
            method: &attempt.method,
            url: &attempt.request_url,
            request_headers: &attempt.request_headers.0,
            response_headers: &attempt.response_headers.0,
            response_body: &attempt.response_body,
            response_truncated: attempt.response_truncated,
        }
    }
}

/// The result of a release or a replay.
#[derive(Serialize)]
pub(crate) struct Queued {
    pub(crate) key: EventKey,
    /// The number of routes that it was queued on.
    pub(crate) queued: u32,
}

#[derive(Serialize)]
pub(crate) struct Curl<'a> {
    pub(crate) key: EventKey,
    pub(crate) command: &'a str,
}

#[derive(Serialize)]
pub(crate) struct Deleted {
    pub(crate) deleted: u64,
    pub(crate) protected: u64,
}
