use creel_engine::{ErrorCode, HandlerFigures, Route, RouteSettings, RouteState, Stream};

use super::{Line, Span, Table, units};

/// Each route comes with the names of its endpoints, or `None` for all.
pub(crate) fn table<'a>(
    routes: impl Iterator<Item = (&'a Route, Option<Vec<&'a str>>)>,
) -> Vec<Line> {
    let headings = [
        "TARGET",
        "ENDPOINTS",
        "EVENTS",
        "STATE",
        "QUEUED",
        "OLDEST",
        "CURRENT",
        "FORWARDED",
        "DEAD",
        "SUCCESS",
        "MEDIAN",
        "P95",
        "SAVED",
        "QUERY",
    ];
    Table::with_headings(headings).lines(routes.map(|(route, endpoints)| {
        [
            Span::plain(&route.settings.target),
            endpoints.map_or_else(|| Span::faint("all"), |names| Span::plain(names.join(","))),
            events(&route.settings),
            state(route),
            Span::plain(route.queued),
            Span::known(route.oldest_queued_at.map(units::date_and_time)),
            Span::known(route.current.as_ref().map(|event| event.key)),
            Span::plain(route.forwarded),
            if route.dead_letters == 0 { Span::plain(0) } else { Span::bad(route.dead_letters) },
            Span::known(route.recent.and_then(success_rate)),
            milliseconds(route.recent.and_then(|recent| recent.median_ms)),
            milliseconds(route.recent.and_then(|recent| recent.p95_ms)),
            Span::plain(if route.saved { "yes" } else { "no" }),
            Span::plain(&route.settings.query),
        ]
    }))
}

/// Its types, and its streams unless they are the usual one.
fn events(RouteSettings { event_types, streams, .. }: &RouteSettings) -> Span {
    let types = if event_types.is_empty() { "all".into() } else { event_types.join(",") };
    match streams[..] {
        [Stream::Own] if event_types.is_empty() => Span::faint(types),
        [Stream::Own] => Span::plain(types),
        _ => Span::plain(format!("{types} ({})", Stream::list(streams, ","))),
    }
}

/// Rounded down, so that only a clean record reads 100%.
fn success_rate(recent: HandlerFigures) -> Option<String> {
    let percent = (100 * recent.succeeded).checked_div(recent.attempts)?;
    Some(format!("{percent}% of {}", recent.attempts))
}

fn milliseconds(time: Option<u64>) -> Span {
    Span::known(time.map(|time| format!("{time} ms")))
}

fn state(route: &Route) -> Span {
    let state = route.state;
    match (state, &route.failure, &route.mismatch) {
        (RouteState::Waiting | RouteState::Paused, ..) => Span::caution(state),
        (RouteState::Stopped, ..) if route.problem.is_some() => Span::bad(state),
        (RouteState::Stopped, ..) => Span::faint(state),
        (_, Some(trouble), _) | (_, _, Some(trouble)) => Span::caution(match trouble.error.code {
            ErrorCode::HandlerFailed => "failing",
            ErrorCode::TooOld => "skipping",
            ErrorCode::TakesNothing => "takes nothing",
            _ => "check its query",
        }),
        (RouteState::UpToDate, ..) => Span::good(state),
        (RouteState::Sending, ..) => Span::plain(state),
    }
}
