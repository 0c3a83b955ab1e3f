//! Decides whether a request goes to a handler at once, while its sender waits for the answer.

use super::routing::{self, Candidate};
use crate::{
    domain::{
        AnsweredBy, EndpointRow, EventKey, ForwardId, ForwardState, Result, RouteId, RouteRow,
        Scheme, Timestamp,
    },
    store::{
        Connection, Tx,
        queue::{self, Cause, live},
    },
    support::locks::{Duty, Locks},
};

pub(crate) enum Passage {
    Live(Box<Ticket>),
    /// Creel answers the sender itself, for this reason.
    Waits(AnsweredBy),
}

/// A forward that the local endpoint must send, and then record.
pub(crate) struct Ticket {
    pub(crate) route: RouteRow,
    pub(crate) forward: ForwardId,
    pub(crate) event: EventKey,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The other routes that take it queue it as usual.
    New,
    /// It goes only to a handler that has not accepted it.
    Repeat,
    /// A GET or a HEAD, which goes at once or not at all.
    Read,
}

/// Queues the event, and marks its forward on the first route as live if nothing is in the way.
pub(super) fn queue(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    (event, scheme): (Candidate, Scheme),
    (role, own_routes): (Role, &[RouteId]),
    now: Timestamp,
) -> Result<Passage> {
    let mut routes = routing::open(tx, locks)?;
    let takers = routing::assign(tx, &routes, &[event], now)?;
    if role == Role::New {
        routing::count_passed_over(tx, &routes, endpoint, &takers)?;
    }
    routes.retain(|route| takers[0].contains(&route.id));
    let first = take_first(&mut routes, own_routes, locks)?;
    for other in routes.iter().filter(|_| role == Role::New) {
        queue::push(tx, other.id, event.key, Cause::Arrival, now)?;
    }
    let Some(route) = first else {
        let why = if routes.is_empty() { AnsweredBy::NoRoute } else { AnsweredBy::HandlerAway };
        return Ok(Passage::Waits(if role == Role::Repeat { AnsweredBy::Repeat } else { why }));
    };

    let obstacle = obstacle(tx, &route, role)?;
    let cause = match (role, obstacle) {
        (Role::Read, Some(why)) => return Ok(Passage::Waits(why)),
        (Role::Repeat, _) if is_taken_care_of(tx, route.id, event.key, scheme)? => {
            return Ok(Passage::Waits(AnsweredBy::Repeat));
        }
        (Role::Repeat, _) => Cause::Request,
        (Role::New | Role::Read, _) => Cause::Arrival,
    };
    let forward = queue::push(tx, route.id, event.key, cause, now)?;
    if let Some(why) = obstacle {
        return Ok(Passage::Waits(why));
    }
    live::set(tx, forward, true)?;
    Ok(Passage::Live(Ticket { route, forward, event: event.key }.into()))
}

/// This run's own routes come first. Another run's route can be used while that run sends on it,
/// unless only that run has its secret or its headers.
fn take_first(
    takers: &mut Vec<RouteRow>,
    own_routes: &[RouteId],
    locks: &Locks,
) -> Result<Option<RouteRow>> {
    let is_own = |route: &RouteRow| match own_routes {
        [] => route.saved,
        named => named.contains(&route.id),
    };
    let mut first = takers.iter().position(is_own);
    for (at, route) in takers.iter().enumerate() {
        if first.is_none() && !route.has_unsaved_parts() && locks.is_taken(Duty::Send(route.id))? {
            first = Some(at);
        }
    }
    Ok(first.map(|at| takers.remove(at)))
}

fn obstacle(db: &Connection, route: &RouteRow, role: Role) -> Result<Option<AnsweredBy>> {
    if route.paused {
        return Ok(Some(AnsweredBy::RoutePaused));
    }
    Ok((role != Role::Read && live::has_backlog(db, route.id)?).then_some(AnsweredBy::Backlog))
}

/// Whether the handler has accepted the event, or will get it from the queue.
fn is_taken_care_of(
    db: &Connection,
    route: RouteId,
    event: EventKey,
    scheme: Scheme,
) -> Result<bool> {
    Ok(live::earlier(db, route, event, scheme.has_unique_ids())?.iter().any(|forward| {
        forward.state == ForwardState::Ok
            || (forward.state == ForwardState::Queued && !forward.is_live)
    }))
}
