use creel_engine::{self as engine, Timestamp};
use serde::Serialize;

use super::{Problem, endpoint::Backlog};

#[derive(Serialize)]
pub(crate) struct Account<'a> {
    name: &'a str,
    url: &'a str,
    sandbox: bool,
    dead_letters: Option<u64>,
    dead_letters_at: Option<Timestamp>,
    problem: Option<Problem<'a>>,
}

impl<'a> From<&'a engine::Account> for Account<'a> {
    fn from(account: &'a engine::Account) -> Self {
        Self {
            name: &account.name,
            url: &account.url,
            sandbox: account.sandbox,
            dead_letters: account.dead_letters.value,
            dead_letters_at: account.dead_letters.read_at,
            problem: account.problem.as_ref().map(Problem::from),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct AccountEndpoint<'a> {
    account: &'a str,
    id: &'a str,
    label: &'a str,
    application_id: &'a str,
    application: Option<&'a str>,
    r#type: &'a str,
    state: &'static str,
    disabled_reason: Option<&'a str>,
    subscriptions: Option<u32>,
    backlog: Option<Backlog>,
    dead_letters: Option<u64>,
    pulled_as: Option<&'a str>,
}

impl<'a> AccountEndpoint<'a> {
    pub(crate) fn new(
        account: &'a str,
        endpoint: &'a engine::AccountEndpoint,
        estimate: Option<&engine::Backlog>,
        pulled_as: Option<&'a str>,
    ) -> Self {
        Self {
            account,
            id: &endpoint.id,
            label: &endpoint.label,
            application_id: &endpoint.application_id,
            application: endpoint.application.as_deref(),
            r#type: &endpoint.kind,
            state: Self::state(endpoint),
            disabled_reason: endpoint.disabled_reason.as_deref(),
            subscriptions: endpoint.subscriptions,
            backlog: estimate.map(Backlog::from),
            dead_letters: endpoint.dead_letters,
            pulled_as,
        }
    }

    pub(crate) fn state(endpoint: &engine::AccountEndpoint) -> &'static str {
        match (endpoint.disabled, endpoint.circuit_open) {
            (true, _) => "disabled",
            (false, true) => "circuit_open",
            (false, false) => "enabled",
        }
    }
}

#[derive(Serialize)]
pub(crate) struct Setup<'a> {
    name: &'a str,
    /// Whether it was already saved as one of Creel's endpoints.
    saved: bool,
    problem: Problem<'a>,
}

impl<'a> From<&'a engine::Setup> for Setup<'a> {
    fn from(setup: &'a engine::Setup) -> Self {
        Self {
            name: &setup.name,
            saved: setup.endpoint.is_some(),
            problem: (&setup.problem).into(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct TestEvent<'a> {
    endpoint: &'a str,
    r#type: &'a str,
    application: Option<&'a str>,
    event_id: Option<&'a str>,
    queued: bool,
    others: &'a [String],
}

impl<'a> TestEvent<'a> {
    pub(crate) fn new(
        endpoint: &'a str,
        r#type: &'a str,
        remote: &'a engine::AccountEndpoint,
        sent: &'a engine::TestEvent,
    ) -> Self {
        Self {
            endpoint,
            r#type,
            application: remote.application.as_deref(),
            event_id: sent.event_id.as_deref(),
            queued: sent.queued,
            others: &sent.others,
        }
    }
}
