use rusqlite::Connection;

use crate::{
    ErrorCode, Result, Route, RouteState,
    core::Core,
    locks::Duty,
    store::{attempts, dead_letters, events, queue, routes, routes::RouteRow},
};

/// Leaves out the routes of past runs that have nothing left to deliver.
pub(crate) fn routes(core: &Core, db: &Connection) -> Result<Vec<Route>> {
    let mut listed = Vec::new();
    for row in routes::all(db)? {
        let is_open = row.is_open(&core.locks)?;
        let route = route(core, db, row)?;
        if is_open || route.queued > 0 || route.dead_letters > 0 {
            listed.push(route);
        }
    }
    Ok(listed)
}

pub(crate) fn route(core: &Core, db: &Connection, row: RouteRow) -> Result<Route> {
    let (queued, first) = queue::depth(db, row.id)?;
    let is_open = row.is_open(&core.locks)?;
    let (paused_itself, trouble) = match row.problem {
        Some(problem) if problem.error.code == ErrorCode::RoutePaused => (Some(problem), None),
        other => (None, other),
    };
    let has_sender = core.locks.is_taken(Duty::Send(row.id))?;
    let left_behind = !is_open && !has_sender;
    let stepping = row.step.map_or(Ok(false), |step| queue::is_waiting(db, step))?;
    let (state, problem) = match trouble {
        Some(problem) if stepping => (RouteState::Paused, Some(problem)),
        _ if row.paused => (RouteState::Paused, paused_itself),
        // A sender that cannot start holds no lock, and this is all that says why.
        Some(problem) if problem.error.code != ErrorCode::HandlerAway => {
            (RouteState::Stopped, Some(problem))
        }
        _ if !has_sender => (RouteState::Stopped, None),
        _ if queued == 0 => (RouteState::UpToDate, None),
        Some(away) => (RouteState::Waiting, Some(away)),
        None => (RouteState::Sending, None),
    };
    Ok(Route {
        id: row.id,
        settings: row.settings,
        saved: row.saved,
        left_behind,
        for_replays: row.for_replays,
        in_flight_since: row.in_flight_since.filter(|_| has_sender),
        stepping,
        has_own_secret: row.sealed.secret.is_some(),
        state,
        problem,
        warning: row.warning,
        queued,
        oldest_queued_at: first.map(|(_, queued_at)| queued_at),
        current: first.map(|(key, _)| events::get(db, key)).transpose()?,
        recent: attempts::figures(db, row.id)?,
        forwarded: row.forwarded,
        dead_letters: dead_letters::count_on_route(db, row.id)?,
    })
}
