use creel_engine::{self as engine, EventKey, Timestamp};
use serde::Serialize;

use super::{Problem, event::Attempt};

#[derive(Serialize)]
pub(crate) struct Route<'a> {
    target: &'a str,
    /// `None` is all but the sandbox.
    endpoints: Option<Vec<&'a str>>,
    events: &'a [String],
    query: &'a str,
    streams: &'a [engine::Stream],
    saved: bool,
    state: &'static str,
    queued: u32,
    oldest_queued_at: Option<Timestamp>,
    current_key: Option<EventKey>,
    in_flight_since: Option<Timestamp>,
    handler: Option<Handler>,
    forwarded: u64,
    dead_letters: u32,
    timeout_ms: Option<u64>,
    max_attempts: u32,
    concurrency: u32,
    max_age_ms: Option<u64>,
    skip_verify: bool,
    allow_remote: bool,
    keep_path: bool,
    signed_url: Option<&'static str>,
    has_own_secret: bool,
    problem: Option<Problem<'a>>,
    warnings: Vec<Problem<'a>>,
}

impl<'a> Route<'a> {
    pub(crate) fn new(route: &'a engine::Route, endpoints: Option<Vec<&'a str>>) -> Self {
        let settings = &route.settings;
        Self {
            target: &settings.target,
            endpoints,
            events: &settings.event_types,
            query: &settings.query,
            streams: &settings.streams,
            saved: route.saved,
            state: route.state.as_str(),
            queued: route.queued,
            oldest_queued_at: route.oldest_queued_at,
            current_key: route.current.as_ref().map(|event| event.key),
            in_flight_since: route.in_flight_since,
            handler: route.recent.map(Handler::from),
            forwarded: route.forwarded,
            dead_letters: route.dead_letters,
            timeout_ms: settings.timeout_ms,
            max_attempts: settings.max_attempts,
            concurrency: settings.concurrency,
            max_age_ms: settings.max_age_ms,
            skip_verify: settings.skip_verify,
            allow_remote: settings.allow_remote,
            keep_path: settings.keep_path,
            signed_url: settings.signed_url.map(engine::SignedUrl::as_str),
            has_own_secret: route.has_own_secret,
            problem: route.problem.as_ref().map(Problem::from),
            warnings: route.warnings().map(Problem::from).collect(),
        }
    }
}

/// How the handler did in the route's latest attempts.
#[derive(Serialize)]
struct Handler {
    attempts: u32,
    succeeded: u32,
    success_rate: f64,
    median_ms: Option<u64>,
    p95_ms: Option<u64>,
}

impl From<engine::HandlerFigures> for Handler {
    fn from(figures: engine::HandlerFigures) -> Self {
        let engine::HandlerFigures { attempts, succeeded, median_ms, p95_ms, .. } = figures;
        let success_rate = f64::from(succeeded) / f64::from(attempts);
        Self { attempts, succeeded, success_rate, median_ms, p95_ms }
    }
}

#[derive(Serialize)]
pub(crate) struct ClearedRoute<'a> {
    pub(crate) target: &'a str,
    pub(crate) skipped: u64,
}

#[derive(Serialize)]
pub(crate) struct SkippedEvent<'a> {
    pub(crate) target: &'a str,
    pub(crate) key: EventKey,
}

#[derive(Serialize)]
pub(crate) struct Step<'a> {
    pub(crate) target: &'a str,
    pub(crate) key: EventKey,
    /// `None` if the event has not been sent yet.
    pub(crate) attempt: Option<Attempt<'a>>,
}
