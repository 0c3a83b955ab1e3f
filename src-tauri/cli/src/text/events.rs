use creel_engine::{Attempt, Event, ForwardState, Origin, Outcome, Signature};

use super::{Span, units};

pub(crate) type Table = super::Table<9>;

pub(crate) fn table() -> Table {
    Table::with_headings([
        "KEY",
        "OCCURRED",
        "ENDPOINT",
        "TYPE",
        "SUMMARY",
        "SIGNATURE",
        "FORWARD",
        "ID",
        "",
    ])
}

pub(crate) fn row(event: &Event) -> [Span; 9] {
    let origin = (event.origin != Origin::Pulled || event.posted).then_some(origin(event));
    let request = request_line(event);
    let marks = [
        request.as_deref(),
        origin,
        event.unverified.then_some("unverified"),
        event.starred.then_some("starred"),
    ];
    let marks: Vec<_> = marks.into_iter().flatten().collect();
    [
        Span::plain(event.key),
        Span::plain(units::date_and_time(event.occurred_at.unwrap_or(event.received_at))),
        Span::plain(&event.endpoint),
        Span::known(event.event_type.as_ref()),
        Span::known(event.summary.as_ref()),
        signature(event.signature),
        match &event.dead_target {
            Some(target) => Span::bad(format!("{} at {target}", event.forward)),
            None => forward(event.forward),
        },
        Span::known(event.id.as_ref()),
        Span::faint(marks.join(", ")),
    ]
}

/// The method and the path. The query is left out, because it may hold a credential.
pub(super) fn request_line(event: &Event) -> Option<String> {
    Some(format!("{} {}", event.method.as_ref()?, event.path.as_ref()?))
}

pub(super) fn origin(event: &Event) -> &'static str {
    if event.posted { "received" } else { event.origin.as_str() }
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
