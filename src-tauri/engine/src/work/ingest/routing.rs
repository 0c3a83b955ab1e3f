//! Which routes take which events.

use std::collections::HashSet;

use crate::{
    domain::{
        EndpointId, EndpointRow, Event, EventKey, Message, Result, RouteId, RouteRow, Source,
        Stream, Timestamp,
        query::{Query, may_take_from},
    },
    store::{
        Connection, Tx, endpoints,
        queue::{self, routes},
        search::Search,
    },
    support::locks::{Duty, Locks},
};

/// What routing needs to know of a stored event.
#[derive(Clone, Copy)]
pub(crate) struct Candidate<'a> {
    pub(crate) key: EventKey,
    pub(crate) endpoint: Option<EndpointId>,
    pub(crate) event_type: Option<&'a str>,
    pub(crate) stream: Stream,
}

impl<'a> Candidate<'a> {
    pub(super) fn of_message(key: EventKey, endpoint: EndpointId, message: &'a Message) -> Self {
        let Message { event_type, stream, .. } = message;
        Self { key, endpoint: Some(endpoint), event_type: event_type.as_deref(), stream: *stream }
    }
}

impl<'a> From<&'a Event> for Candidate<'a> {
    fn from(event: &'a Event) -> Self {
        Self {
            key: event.key,
            endpoint: event.endpoint_id,
            event_type: event.event_type.as_deref(),
            stream: event.stream,
        }
    }
}

/// Whether the route takes new events. The route of a run does so only while that run lasts.
pub(crate) fn is_open(route: &RouteRow, locks: &Locks) -> Result<bool> {
    Ok(route.saved || locks.is_taken(Duty::Listen(route.id))?)
}

/// The routes that take events just now.
pub(crate) fn open(db: &Connection, locks: &Locks) -> Result<Vec<RouteRow>> {
    let mut open = Vec::new();
    for route in routes::all(db)? {
        if is_open(&route, locks)? {
            open.push(route);
        }
    }
    Ok(open)
}

/// For each event, those of `routes` that take it.
pub(crate) fn assign(
    db: &Connection,
    routes: &[RouteRow],
    events: &[Candidate],
    now: Timestamp,
) -> Result<Vec<Vec<RouteId>>> {
    let mut takers = vec![Vec::new(); events.len()];
    let endpoints = if routes.is_empty() { Vec::new() } else { endpoints::all(db)? };
    for route in routes {
        let covered: Vec<_> = endpoints.iter().filter(|e| route.covers(e)).map(|e| e.id).collect();
        let is_its_kind = |event: &&Candidate| {
            let takes_all = route.settings.endpoints.is_none();
            event.endpoint.map_or(takes_all, |id| covered.contains(&id))
                && route.settings.streams.contains(&event.stream)
                && route.takes_type(event.event_type)
        };
        let mut keys: Vec<_> = events.iter().filter(is_its_kind).map(|event| event.key).collect();
        if !keys.is_empty() && !route.settings.query.is_empty() {
            let query = Query::parse(&route.settings.query, now)?;
            keys = Search { keys: Some(keys), ..Search::of(query) }.all_keys(db)?;
        }
        let keys: HashSet<_> = keys.into_iter().collect();
        for (event, takers) in events.iter().zip(&mut takers) {
            takers.extend(keys.contains(&event.key).then_some(route.id));
        }
    }
    Ok(takers)
}

/// Counts the new events of `endpoint` against the routes that have yet to take one. `takers` is
/// what [`assign`] gave for them.
pub(crate) fn count_passed_over(
    tx: &Tx,
    routes: &[RouteRow],
    endpoint: &EndpointRow,
    takers: &[Vec<RouteId>],
) -> Result<()> {
    for route in routes.iter().filter(|route| !takers.is_empty() && route.covers(endpoint)) {
        let Some(so_far) = route.passed_over else { continue };
        if takers.iter().flatten().any(|&taker| taker == route.id) {
            routes::set_passed_over(tx, route.id, None)?;
        } else if may_take_from(&route.settings.query, &endpoint.name) {
            routes::set_passed_over(tx, route.id, Some(so_far + takers.len() as u64))?;
        }
    }
    Ok(())
}

/// The routes that would take `event` if it came now.
pub(crate) fn taking(
    db: &Connection,
    locks: &Locks,
    event: &Event,
    now: Timestamp,
) -> Result<Vec<RouteId>> {
    Ok(assign(db, &open(db, locks)?, &[event.into()], now)?.concat())
}

/// Queues an endpoint's new events on the routes that take them.
pub(super) fn queue_new(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    news: &[Candidate],
    now: Timestamp,
) -> Result<()> {
    let routes = open(tx, locks)?;
    let takers = assign(tx, &routes, news, now)?;
    let mut arrivals = Vec::new();
    for (event, takers) in news.iter().zip(&takers) {
        for &route in takers {
            // The user may have sent one that was stored ahead of the poll loop.
            if endpoint.source != Source::Log || !queue::has_had(tx, route, event.key)? {
                arrivals.push((route, event.key));
            }
        }
    }
    queue::push_arrivals(tx, &arrivals, now)?;
    count_passed_over(tx, &routes, endpoint, &takers)
}
