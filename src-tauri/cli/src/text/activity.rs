//! The log that `creel listen` prints: `<-` is an event that arrived, `->` an attempt.

use creel_engine::{Activity, Attempt, Event, Outcome, masked_url};

use super::{Span, Table, events, units};

pub(crate) fn table() -> Table<7> {
    Table::with_widths([8, 2, 7, 24, 13, 0, 0])
}

/// `None` for a problem, which is a warning and no part of the log.
pub(crate) fn row(activity: &Activity) -> Option<[Span; 7]> {
    match activity {
        Activity::Event(event) => Some(arrival(event)),
        Activity::Attempt { event, attempt, dead } => Some(departure(event, attempt, *dead)),
        Activity::Problem { .. } => None,
    }
}

fn arrival(event: &Event) -> [Span; 7] {
    [
        Span::faint(units::time_of_day(event.received_at)),
        Span::plain("<-"),
        Span::plain(event.key),
        Span::known(event.event_type.as_ref()),
        events::signature(event.signature),
        Span::faint(match events::request_line(event) {
            Some(request) => format!("{} {request}", event.endpoint),
            None => event.endpoint.clone(),
        }),
        Span::caution(event.hold.map(|hold| format!("held: {hold}")).unwrap_or_default()),
    ]
}

pub(crate) fn departure(event: &Event, attempt: &Attempt, dead: bool) -> [Span; 7] {
    let redirect = attempt.status.filter(|status| (300..400).contains(status));
    let location = redirect.and(attempt.response_headers.get("location"));
    let remarks = [
        dead.then(|| "dead letter".to_owned()),
        (attempt.outcome == Outcome::Starting).then(|| "the handler may be starting".to_owned()),
        location.map(|location| format!("redirects to {}", masked_url(location))),
        attempt.error.clone(),
    ];
    let remarks = remarks.into_iter().flatten().collect::<Vec<_>>().join("; ");
    [
        Span::faint(units::time_of_day(attempt.started_at)),
        Span::plain("->"),
        Span::plain(event.key),
        Span::known(event.event_type.as_ref()),
        events::answer(attempt),
        Span::faint(masked_url(&attempt.request_url)),
        if dead { Span::bad(remarks) } else { Span::plain(remarks) },
    ]
}
