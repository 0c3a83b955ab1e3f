use super::{route_mismatch, route_problems};
use crate::{
    domain::{
        ErrorCode, LastAttempt, Outcome, Problem, Result, Route, RouteRow, RouteState, Timestamp,
    },
    store::{
        Connection, events,
        queue::{
            self,
            attempts::{self, Latest},
            dead_letters, live, routes,
        },
    },
    support::locks::{Duty, Worker},
    work::{
        core::{Core, write_failure},
        ingest::routing,
    },
};

/// Leaves out the routes of past runs that have nothing left to deliver.
pub(crate) fn routes(core: &Core, db: &Connection) -> Result<Vec<Route>> {
    let mut listed = Vec::new();
    for row in routes::all(db)? {
        let is_open = routing::is_open(&row, &core.locks)?;
        let route = route(core, db, row)?;
        if is_open || route.queued > 0 || route.dead_letters > 0 {
            listed.push(route);
        }
    }
    Ok(listed)
}

pub(crate) fn route(core: &Core, db: &Connection, row: RouteRow) -> Result<Route> {
    let (queued, first) = queue::depth(db, row.id)?;
    let is_open = routing::is_open(&row, &core.locks)?;
    let latest = attempts::latest(db, row.id)?;
    let dead_at_head = dead_letters::among(db, row.paused_by())?;
    let (paused_itself, trouble) = match row.problem.clone() {
        Some(problem) if problem.error.code == ErrorCode::RoutePaused => {
            (Some(explain_pause(db, &row, problem, latest.as_ref())?), None)
        }
        other => (None, other),
    };
    let has_sender = core.locks.is_taken(Duty::Send(row.id))?;
    let left_behind = !is_open && !has_sender;
    let stepping = row.step.map_or(Ok(false), |step| queue::is_waiting(db, step))?;
    let needs_secret = row.for_replays
        && queued > 0
        && !has_sender
        && row.has_unsaved_parts()
        && !core.replay_senders.remembers(row.id);
    let unwritten = match has_sender {
        true => write_failure::in_any_process(core, Worker::Route(row.id))?,
        false => None,
    };
    let (state, problem) = match trouble {
        _ if unwritten.is_some() => (RouteState::Stopped, unwritten),
        _ if needs_secret => {
            let error = route_problems::needs_secret(&row.settings.target);
            (RouteState::Stopped, first.map(|(_, queued_at)| error.since(queued_at)))
        }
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
    let latest = latest.filter(|latest| latest.attempt.url == row.settings.target);
    // The problem says what the handler is doing now, and a pause quotes its last answer.
    let failure = failure(&row, latest.as_ref(), core.now()).filter(|_| problem.is_none());
    let queue_head = first.map(|(key, _)| key);
    let next = match dead_at_head.first() {
        Some(&(dead, key)) if queue::is_ahead_of_queue(db, dead)? => Some(key),
        _ => queue_head,
    };
    Ok(Route {
        id: row.id,
        failure,
        mismatch: route_mismatch(db, &row)?.map(|error| error.since(core.now())),
        needs_secret,
        last_attempt: latest.map(last_attempt),
        recent: attempts::figures(db, row.id, &row.settings.target)?,
        settings: row.settings,
        saved: row.saved,
        left_behind,
        for_replays: row.for_replays,
        in_flight_since: [row.in_flight_since, live::oldest_since(db, row.id)?]
            .into_iter()
            .flatten()
            .min()
            .filter(|_| has_sender),
        stepping,
        has_own_secret: row.sealed.secret.is_some(),
        state,
        problem,
        warning: row.warning,
        queued,
        oldest_queued_at: first.map(|(_, queued_at)| queued_at),
        current: next.map(|key| events::get(db, key)).transpose()?,
        forwarded: row.forwarded,
        dead_letters: dead_letters::count_on_route(db, row.id)?,
    })
}

/// Adds the handler's answer, and promises only what resuming would still do.
fn explain_pause(
    db: &Connection,
    route: &RouteRow,
    Problem { mut error, since }: Problem,
    latest: Option<&Latest>,
) -> Result<Problem> {
    let mut has_first = !dead_letters::among(db, route.paused_by())?.is_empty();
    for &forward in route.paused_by() {
        has_first = has_first || queue::is_waiting(db, forward)?;
    }
    if let Some(Latest { attempt, .. }) = latest {
        error.message =
            format!("{} On the last attempt, {}", error.message, route_problems::answer(attempt));
    }
    let works = latest.is_some_and(|latest| latest.attempt.outcome == Outcome::Ok);
    match (works, has_first) {
        (true, true) => {
            error.next_step = "Resume the route. The rest of those events go first.".into()
        }
        (true, false) => error.next_step = "Resume the route.".into(),
        (false, true) => {}
        (false, false) => error.next_step = "Resume the route when the handler works.".into(),
    }
    Ok(error.since(since))
}

/// Why its latest event was not delivered, unless the user has dealt with that event since.
fn failure(route: &RouteRow, latest: Option<&Latest>, now: Timestamp) -> Option<Problem> {
    if let (skipped @ 1.., Some(limit)) = (route.too_old, route.settings.max_age_ms) {
        return Some(route_problems::too_old(skipped, limit).since(now));
    }
    let latest = latest.filter(|latest| latest.attempt.outcome == Outcome::Failed)?;
    let attempts = latest.is_queued.then_some((latest.failures, route.settings.max_attempts));
    (latest.is_queued || latest.is_dead_letter)
        .then(|| route_problems::failed(&latest.attempt, attempts).since(latest.attempt.started_at))
}

fn last_attempt(Latest { attempt, event, event_type, .. }: Latest) -> LastAttempt {
    LastAttempt {
        event,
        event_type,
        at: attempt.started_at,
        accepted: attempt.outcome == Outcome::Ok,
        answer: route_problems::answer(&attempt),
    }
}
