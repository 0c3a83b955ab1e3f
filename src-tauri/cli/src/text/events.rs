use creel_engine::{Attempt, Event, ForwardState, Outcome, Signature};

use super::{Span, Table, units};

pub(crate) fn table() -> Table<7> {
    Table::with_headings(["KEY", "OCCURRED", "ENDPOINT", "TYPE", "SIGNATURE", "FORWARD", "ID"])
}

pub(crate) fn row(event: &Event) -> [Span; 7] {
    [
        Span::plain(event.key),
        Span::known(event.occurred_at.map(units::date_and_time)),
        Span::plain(&event.endpoint),
        Span::known(event.event_type.as_ref()),
        signature(event.signature),
        forward(event.forward),
        Span::known(event.id.as_ref()),
    ]
}

pub(super) fn signature(signature: Signature) -> Span {
    match signature {
        Signature::Valid => Span::good(signature),
        Signature::Invalid => Span::bad(signature),
        Signature::Stale => Span::caution(signature),
        Signature::Unsigned | Signature::Unchecked => Span::faint(signature),
    }
}

pub(super) fn forward(state: ForwardState) -> Span {
    match state {
        ForwardState::Ok => Span::good(state),
        ForwardState::Dead => Span::bad(state),
        ForwardState::Held => Span::caution(state),
        ForwardState::Queued => Span::plain(state),
        ForwardState::Skipped | ForwardState::None => Span::faint(state),
    }
}

/// The handler's status and the time that it took.
pub(super) fn answer(attempt: &Attempt) -> Span {
    let text = match attempt.status {
        Some(status) => format!("{status} in {} ms", attempt.duration_ms),
        None => "no answer".to_owned(),
    };
    match attempt.outcome {
        Outcome::Ok => Span::good(text),
        Outcome::Failed => Span::bad(text),
        Outcome::Starting => Span::caution(text),
    }
}
