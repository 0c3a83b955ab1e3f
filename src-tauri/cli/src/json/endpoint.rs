use creel_engine::{self as engine, Timestamp};
use serde::Serialize;

use super::Problem;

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
    last_poll_at: Option<Timestamp>,
    last_ack_at: Option<Timestamp>,
    held: u32,
    dead_letters: u32,
    problem: Option<Problem<'a>>,
    warnings: Vec<Problem<'a>>,
}

impl<'a> From<&'a engine::Endpoint> for Endpoint<'a> {
    fn from(endpoint: &'a engine::Endpoint) -> Self {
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
            last_poll_at: endpoint.last_poll_at,
            last_ack_at: endpoint.last_ack_at,
            held: endpoint.held,
            dead_letters: endpoint.dead_letters,
            problem: endpoint.problem.as_ref().map(Problem::from),
            warnings: endpoint
                .notice
                .iter()
                .chain(&endpoint.clock_warning)
                .map(Into::into)
                .collect(),
        }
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
}
