//! A live forward is one that a local endpoint sends itself, while the event's sender waits. It
//! has a place in its route's queue, so that it is not lost, but the route's sender leaves it.

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{EndpointId, EventKey, ForwardId, ForwardState, Result, RouteId, Timestamp},
    store::db::{Queries, Topic, Tx},
};

pub(crate) struct LiveForward {
    pub(crate) id: ForwardId,
    pub(crate) route: RouteId,
    pub(crate) endpoint: EndpointId,
    pub(crate) method: String,
}

/// A forward of an event, or of a repeat of it.
pub(crate) struct Earlier {
    pub(crate) id: ForwardId,
    pub(crate) event: EventKey,
    pub(crate) state: ForwardState,
    pub(crate) is_live: bool,
    pub(crate) is_latest: bool,
}

pub(crate) fn set(tx: &Tx, id: ForwardId, is_live: bool) -> Result<()> {
    tx.touch(Topic::Queue);
    tx.touch(Topic::Forwards);
    tx.run("UPDATE forwards SET live = ? WHERE id = ?", params![is_live, id]).map(drop)
}

pub(crate) fn all(db: &Connection) -> Result<Vec<LiveForward>> {
    let sql = "SELECT f.id, f.route_id, e.endpoint_id, r.method FROM forwards f INDEXED BY forwards_live
               CROSS JOIN events e ON e.key = f.event_key JOIN requests r USING (event_key) WHERE f.live";
    db.all(sql, [], |row: &Row| {
        let (id, route, endpoint, method) = row.try_into()?;
        Ok(LiveForward { id, route, endpoint, method })
    })
}

pub(crate) fn oldest_since(db: &Connection, route: RouteId) -> Result<Option<Timestamp>> {
    let sql =
        "SELECT min(queued_at) FROM forwards INDEXED BY forwards_live WHERE route_id = ? AND live";
    db.value(sql, [route])
}

/// Whether the route's own sender has work.
pub(crate) fn has_backlog(db: &Connection, route: RouteId) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM forwards INDEXED BY forwards_in_queue
                              WHERE route_id = ? AND state = 'queued' AND NOT live)";
    db.value(sql, [route])
}

/// Returns the route's forwards of `event`. With `by_id`, also those of the events that came to
/// the same URL with the same id.
pub(crate) fn earlier(
    db: &Connection,
    route: RouteId,
    event: EventKey,
    by_id: bool,
) -> Result<Vec<Earlier>> {
    db.all(
        "SELECT f.id, e.key, f.state, f.live, f.latest FROM events own
         CROSS JOIN events e INDEXED BY events_by_provider_id ON e.provider_id = own.provider_id
         CROSS JOIN forwards f INDEXED BY forwards_of_event ON f.event_key = e.key
         WHERE own.key = ?1 AND f.route_id = ?2 AND (e.key = ?1 OR (?3 AND e.origin = 'pulled'
             AND (e.endpoint_id, e.scheme) = (own.endpoint_id, own.scheme)
             AND (SELECT method, path, query, let_through FROM requests WHERE event_key = e.key)
                 IS (SELECT method, path, query, let_through FROM requests WHERE event_key = ?1)))",
        params![event, route, by_id],
        |row: &Row| {
            let (id, event, state, is_live, is_latest) = row.try_into()?;
            Ok(Earlier { id, event, state, is_live, is_latest })
        },
    )
}

/// Lets the event's accepted forward speak for it again, in place of a repeat that was skipped.
pub(crate) fn prefer_accepted(tx: &Tx, route: RouteId, event: EventKey) -> Result<()> {
    const OWN: &str =
        "forwards INDEXED BY forwards_of_event WHERE event_key = ?1 AND route_id = ?2";
    let sql = format!(
        "UPDATE forwards INDEXED BY forwards_of_event
         SET latest = (id = (SELECT max(id) FROM {OWN} AND state = 'ok'))
         WHERE event_key = ?1 AND route_id = ?2 AND EXISTS (SELECT 1 FROM {OWN} AND state = 'ok')
             AND (SELECT skip FROM {OWN} ORDER BY id DESC) = 'repeated'"
    );
    tx.run(&sql, params![event, route]).map(drop)
}
