use creel_engine::{Account, AccountEndpoint, Backlog, Setup};

use super::{Line, Span, Table, backlog, units};
use crate::json;

pub(crate) fn table(accounts: &[Account]) -> Vec<Line> {
    let headings = ["NAME", "URL", "DEAD LETTERS", "COUNTED"];
    Table::with_headings(headings).lines(accounts.iter().map(|account| {
        [
            Span::plain(&account.name),
            Span::plain(&account.url),
            Span::known(account.dead_letters.value),
            Span::known(account.dead_letters.read_at.map(units::date_and_time)),
        ]
    }))
}

/// Each endpoint comes with its estimate, and the name that Creel pulls it under.
pub(crate) fn endpoints<'a>(
    endpoints: impl Iterator<Item = (&'a AccountEndpoint, Option<&'a Backlog>, Option<&'a str>)>,
) -> Vec<Line> {
    let headings = [
        "ID",
        "APPLICATION",
        "TYPE",
        "STATE",
        "SUBSCRIPTIONS",
        "EST. WAITING",
        "EST. LAG",
        "DEAD",
        "PULLED AS",
        "LABEL",
    ];
    Table::with_headings(headings).lines(endpoints.map(|(endpoint, estimate, pulled_as)| {
        let state = json::AccountEndpoint::state(endpoint);
        let is_stopped = endpoint.disabled || endpoint.circuit_open;
        [
            Span::plain(&endpoint.id),
            Span::plain(endpoint.application.as_ref().unwrap_or(&endpoint.application_id)),
            Span::plain(&endpoint.kind),
            if is_stopped { Span::caution(state) } else { Span::good(state) },
            Span::known(endpoint.subscriptions),
            Span::known(estimate.map(backlog::waiting)),
            Span::known(estimate.and_then(backlog::lag)),
            Span::known(endpoint.dead_letters),
            Span::plain(pulled_as.unwrap_or_default()),
            Span::plain(&endpoint.label),
        ]
    }))
}

pub(crate) fn setups(setups: &[Setup]) -> Vec<Line> {
    Table::with_headings(["NAME", "SINCE", "WHAT HAPPENED"]).lines(setups.iter().map(|setup| {
        [
            Span::plain(&setup.name),
            Span::plain(units::date_and_time(setup.problem.since)),
            Span::plain(&setup.problem.error.message),
        ]
    }))
}
