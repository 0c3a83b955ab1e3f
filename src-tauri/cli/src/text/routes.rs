use creel_engine::{Route, RouteState};

use super::{Line, Span, Table};

/// Each route comes with the names of its endpoints, or `None` for all.
pub(crate) fn table<'a>(
    routes: impl Iterator<Item = (&'a Route, Option<Vec<&'a str>>)>,
) -> Vec<Line> {
    let headings =
        ["TARGET", "ENDPOINTS", "EVENTS", "STATE", "QUEUED", "FORWARDED", "DEAD", "SAVED"];
    Table::with_headings(headings).lines(routes.map(|(route, endpoints)| {
        let types = &route.settings.event_types;
        [
            Span::plain(&route.settings.target),
            endpoints.map_or_else(|| Span::faint("all"), |names| Span::plain(names.join(","))),
            if types.is_empty() { Span::faint("all") } else { Span::plain(types.join(",")) },
            state(route.state),
            Span::plain(route.queued),
            Span::plain(route.forwarded),
            if route.dead_letters == 0 { Span::plain(0) } else { Span::bad(route.dead_letters) },
            Span::plain(if route.saved { "yes" } else { "no" }),
        ]
    }))
}

fn state(state: RouteState) -> Span {
    match state {
        RouteState::UpToDate => Span::good(state),
        RouteState::Sending => Span::plain(state),
        RouteState::Waiting | RouteState::Paused => Span::caution(state),
        RouteState::Stopped => Span::faint(state),
    }
}
