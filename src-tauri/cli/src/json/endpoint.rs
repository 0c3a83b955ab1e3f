use std::net::IpAddr;

use creel_engine::{self as engine, RewindPointId, Source, Timestamp};
use serde::Serialize;

use super::{Problem, delivery::Log};

#[derive(Serialize)]
pub(crate) struct Endpoint<'a> {
    name: &'a str,
    provider: &'static str,
    url: &'a str,
    saved: bool,
    sandbox: bool,
    state: &'static str,
    lag_seconds: Option<u64>,
    waiting: Option<u32>,
    waiting_is_lower_bound: bool,
    backlog: Option<Backlog>,
    rewinding: bool,
    last_poll_at: Option<Timestamp>,
    last_ack_at: Option<Timestamp>,
    next_poll_at: Option<Timestamp>,
    polls_used: Option<u32>,
    poll_budget: Option<u32>,
    poll_window_seconds: Option<u32>,
    old_secrets: u32,
    held: u32,
    dead_letters: u32,
    log: Option<Log<'a>>,
    local: Option<Local<'a>>,
    mailbox: Option<Mailbox<'a>>,
    app_id: Option<&'a str>,
    accounts: &'a [String],
    thin_events: bool,
    problem: Option<Problem<'a>>,
    warnings: Vec<Problem<'a>>,
}

impl<'a> From<&'a engine::Endpoint> for Endpoint<'a> {
    fn from(endpoint: &'a engine::Endpoint) -> Self {
        let is_polled = endpoint.provider.descriptor().source != Source::Push;
        Self {
            name: &endpoint.name,
            provider: endpoint.provider.as_str(),
            url: &endpoint.url,
            saved: endpoint.saved,
            sandbox: endpoint.sandbox,
            state: endpoint.state.as_str(),
            lag_seconds: endpoint.lag_seconds,
            waiting: endpoint.waiting,
            waiting_is_lower_bound: endpoint.waiting_is_lower_bound,
            backlog: endpoint.backlog.as_ref().map(Backlog::from),
            rewinding: endpoint.rewinding,
            last_poll_at: endpoint.last_poll_at,
            last_ack_at: endpoint.last_ack_at,
            next_poll_at: endpoint.next_poll_at,
            polls_used: is_polled.then_some(endpoint.polls_used),
            poll_budget: is_polled.then_some(endpoint.poll_budget),
            poll_window_seconds: is_polled.then_some(endpoint.poll_window_seconds),
            old_secrets: endpoint.old_secrets,
            held: endpoint.held,
            dead_letters: endpoint.dead_letters,
            log: Log::of(endpoint),
            local: Local::of(endpoint).filter(|_| !is_polled),
            mailbox: Local::of(endpoint).filter(|_| is_polled).map(|it| Mailbox {
                source: endpoint.options.source.as_deref(),
                allow_unverified: it.allow_unverified,
                secrets: it.secrets,
            }),
            app_id: endpoint.options.app_id.as_deref(),
            accounts: &endpoint.options.accounts,
            thin_events: endpoint.options.thin_events,
            problem: endpoint.problem.as_ref().map(Problem::from),
            warnings: endpoint.warnings().map(Problem::from).collect(),
        }
    }
}

#[derive(Serialize)]
struct Mailbox<'a> {
    source: Option<&'a str>,
    allow_unverified: &'a [String],
    secrets: Vec<&'static str>,
}

#[derive(Serialize)]
pub(crate) struct PublicUrl<'a> {
    pub(crate) name: &'a str,
    pub(crate) url: &'a str,
}

/// The settings of a local endpoint.
#[derive(Serialize)]
struct Local<'a> {
    /// As it is written after `--reply`.
    reply: String,
    bind: Option<IpAddr>,
    public_url: Option<&'a str>,
    allow_unverified: &'a [String],
    /// The schemes that have a secret of their own.
    secrets: Vec<&'static str>,
}

impl<'a> Local<'a> {
    fn of(endpoint: &'a engine::Endpoint) -> Option<Self> {
        // Only its own run knows the settings of `creel listen --port`.
        let reception = endpoint.reception.as_ref().filter(|_| endpoint.saved)?;
        Some(Self {
            reply: reception.reply.to_string(),
            bind: reception.bind,
            public_url: reception.public_url.as_deref(),
            allow_unverified: &reception.unverified,
            secrets: endpoint.secret_schemes.iter().map(|scheme| scheme.as_str()).collect(),
        })
    }
}

/// What was waiting at one moment, which may be long past.
#[derive(Serialize)]
pub(crate) struct Backlog {
    at: Timestamp,
    source: &'static str,
    waiting: u32,
    waiting_is_lower_bound: bool,
    lag_seconds: Option<u64>,
    lag_is_lower_bound: bool,
}

impl From<&engine::Backlog> for Backlog {
    fn from(backlog: &engine::Backlog) -> Self {
        Self {
            at: backlog.at,
            source: backlog.source.as_str(),
            waiting: backlog.waiting,
            waiting_is_lower_bound: backlog.waiting_is_lower_bound,
            lag_seconds: backlog.lag_seconds,
            lag_is_lower_bound: backlog.lag_is_lower_bound,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct CheckedBacklog<'a> {
    pub(crate) name: &'a str,
    #[serde(flatten)]
    pub(crate) backlog: Backlog,
}

#[derive(Serialize)]
pub(crate) struct RewindPoint {
    point: RewindPointId,
    at: Timestamp,
}

impl From<&engine::RewindPoint> for RewindPoint {
    fn from(point: &engine::RewindPoint) -> Self {
        Self { point: point.id, at: point.at }
    }
}

#[derive(Serialize)]
pub(crate) struct CreatedEndpoint<'a> {
    #[serde(flatten)]
    endpoint: Endpoint<'a>,
    left_out: &'a [String],
}

impl<'a> From<&'a engine::Created> for CreatedEndpoint<'a> {
    fn from(created: &'a engine::Created) -> Self {
        Self { endpoint: (&created.endpoint).into(), left_out: &created.left_out }
    }
}

#[derive(Serialize)]
pub(crate) struct EditedEndpoint<'a> {
    #[serde(flatten)]
    pub(crate) endpoint: Endpoint<'a>,
    /// Held events that pass under the new secret.
    pub(crate) released: u32,
}

#[derive(Serialize)]
pub(crate) struct ConnectionTest<'a> {
    name: &'a str,
    signature: Option<&'static str>,
    warnings: Vec<Problem<'a>>,
}

impl<'a> ConnectionTest<'a> {
    pub(crate) fn new(name: &'a str, report: &'a engine::ConnectionReport) -> Self {
        Self {
            name,
            signature: report.signature.map(engine::Signature::as_str),
            warnings: report.clock_warning.iter().map(Problem::from).collect(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct SandboxProvider<'a> {
    pub(crate) provider: &'static str,
    pub(crate) url: &'a str,
    pub(crate) token: &'a str,
    pub(crate) signing_secret: &'a str,
    pub(crate) api_url: &'a str,
    pub(crate) api_key: &'a str,
}
