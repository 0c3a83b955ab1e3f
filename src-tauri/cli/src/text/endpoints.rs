use creel_engine::{Endpoint, EndpointState};

use super::{Line, Span, Table, units};

pub(crate) fn table(endpoints: &[Endpoint]) -> Vec<Line> {
    let headings =
        ["NAME", "PROVIDER", "STATE", "LAG", "WAITING", "HELD", "LAST POLL", "LAST ACK", "SAVED"];
    Table::with_headings(headings).lines(endpoints.iter().map(|endpoint| {
        let or_more = if endpoint.waiting_is_lower_bound { "+" } else { "" };
        [
            Span::plain(&endpoint.name),
            Span::plain(endpoint.provider),
            state(endpoint.state),
            Span::known(endpoint.lag_seconds.map(units::seconds)),
            Span::known(endpoint.waiting.map(|waiting| format!("{waiting}{or_more}"))),
            Span::plain(endpoint.held),
            Span::known(endpoint.last_poll_at.map(units::date_and_time)),
            Span::known(endpoint.last_ack_at.map(units::date_and_time)),
            Span::plain(if endpoint.saved { "yes" } else { "no" }),
        ]
    }))
}

fn state(state: EndpointState) -> Span {
    match state {
        EndpointState::Live => Span::good(state),
        EndpointState::CatchingUp => Span::plain(state),
        EndpointState::Retrying => Span::caution(state),
        EndpointState::NeedsAttention => Span::bad(state),
        EndpointState::Paused | EndpointState::Stopped => Span::faint(state),
    }
}
