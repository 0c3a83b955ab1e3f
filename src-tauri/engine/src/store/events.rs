//! The event log.

use rusqlite::{Connection, Row, ToSql, params_from_iter};

use super::{Queries, Topic, Tx, columns::json};
use crate::{
    Answer, EndpointId, Error, Event, EventFilter, EventKey, ForwardState, Headers, Hold, Result,
    Seek, Timestamp,
};

/// Each event with the forward that speaks for it, and that forward's latest attempt.
const SELECT: &str = "
    SELECT e.key, e.provider_id, e.endpoint_id, p.name, p.sandbox, e.type, e.occurred_at,
           e.received_at, e.size, e.signature, e.hold, f.state, f.retry_at, a.status, a.duration_ms,
           e.quiet
    FROM events e CROSS JOIN endpoints p ON p.id = e.endpoint_id
    LEFT JOIN forwards f ON f.id = (
        SELECT id FROM forwards WHERE event_key = e.key AND latest
        ORDER BY state = 'dead' DESC, state = 'queued' DESC, state = 'skipped' DESC, id DESC)
    LEFT JOIN attempts a ON a.id = (SELECT max(id) FROM attempts WHERE forward_id = f.id)";

pub(crate) fn get(db: &Connection, key: EventKey) -> Result<Event> {
    db.first(&format!("{SELECT} WHERE e.key = ?"), [key], event)?.ok_or_else(gone)
}

/// Newest first.
pub(crate) fn page(
    db: &Connection,
    filter: &EventFilter,
    seek: Seek,
    limit: u32,
) -> Result<Vec<Event>> {
    let (condition, mut values) = condition(filter, &seek);
    let order = if matches!(seek, Seek::After(_)) { "ASC" } else { "DESC" };
    values.push(&limit);
    let sql = format!("{SELECT} WHERE {condition} ORDER BY e.key {order} LIMIT ?");
    let mut events = db.all(&sql, params_from_iter(values), event)?;
    events.sort_by_key(|event| std::cmp::Reverse(event.key));
    Ok(events)
}

pub(crate) fn count(db: &Connection, filter: &EventFilter, seek: Seek) -> Result<u64> {
    let (condition, values) = condition(filter, &seek);
    db.value(&format!("SELECT count(*) FROM events e WHERE {condition}"), params_from_iter(values))
}

fn condition<'a>(filter: &'a EventFilter, seek: &'a Seek) -> (String, Vec<&'a dyn ToSql>) {
    let mut terms: Vec<(&str, Option<&dyn ToSql>)> = vec![match seek {
        Seek::Newest => ("TRUE", None),
        Seek::Before(key) => ("e.key < ?", Some(key)),
        Seek::After(key) => ("e.key > ?", Some(key)),
    }];
    if let Some(endpoint) = &filter.endpoint {
        terms.push(("e.endpoint_id = ?", Some(endpoint)));
    }
    if filter.held_only {
        terms.push(("e.hold IS NOT NULL", None));
    }
    let (sql, values): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
    (sql.join(" AND "), values.into_iter().flatten().collect())
}

pub(crate) fn count_held(db: &Connection, endpoint: EndpointId) -> Result<u32> {
    db.value("SELECT count(*) FROM events WHERE endpoint_id = ? AND hold IS NOT NULL", [endpoint])
}

/// A key that every later event's is greater than.
pub(crate) fn newest(db: &Connection) -> Result<EventKey> {
    db.value("SELECT coalesce(max(key), 0) FROM events", [])
}

pub(crate) fn with_provider_id(db: &Connection, id: &str) -> Result<Vec<EventKey>> {
    db.all("SELECT key FROM events WHERE provider_id = ? ORDER BY key", [id], |row| row.get(0))
}

/// What the detail of an event shows beyond its line in the log.
pub(crate) struct Particulars {
    pub(crate) content_type: Option<String>,
    pub(crate) headers: Headers,
    pub(crate) provider_time: Option<Timestamp>,
    pub(crate) hold_detail: Option<String>,
    pub(crate) released_at: Option<Timestamp>,
}

pub(crate) fn particulars(db: &Connection, key: EventKey) -> Result<Particulars> {
    let sql = "SELECT c.content_type, c.headers, e.provider_time, e.hold_detail, e.released_at
               FROM events e JOIN contents c ON c.event_key = e.key WHERE e.key = ?";
    let found = db.first(sql, [key], |row| {
        Ok(Particulars {
            content_type: row.get(0)?,
            headers: json(row, 1)?,
            provider_time: row.get(2)?,
            hold_detail: row.get(3)?,
            released_at: row.get(4)?,
        })
    })?;
    found.ok_or_else(gone)
}

pub(crate) fn body(db: &Connection, key: EventKey) -> Result<Vec<u8>> {
    let sql = "SELECT body FROM contents WHERE event_key = ?";
    db.first(sql, [key], |row| row.get(0))?.ok_or_else(gone)
}

/// Its receipt stays, so it is not stored again if it is served again.
pub(crate) fn delete(tx: &Tx, key: EventKey) -> Result<u64> {
    for topic in [Topic::Settings, Topic::Events, Topic::Forwards] {
        tx.touch(topic);
    }
    tx.run("DELETE FROM events WHERE key = ?", [key])
}

fn event(row: &Row) -> rusqlite::Result<Event> {
    let hold: Option<Hold> = row.get(10)?;
    let (status, duration_ms): (_, Option<u64>) = (row.get(13)?, row.get(14)?);
    Ok(Event {
        key: row.get(0)?,
        id: row.get(1)?,
        endpoint_id: row.get(2)?,
        endpoint: row.get(3)?,
        sandbox: row.get(4)?,
        event_type: row.get(5)?,
        occurred_at: row.get(6)?,
        received_at: row.get(7)?,
        size: row.get(8)?,
        signature: row.get(9)?,
        hold,
        history: row.get(15)?,
        // A held event has no dead letter: holding it withdraws those.
        forward: match hold {
            Some(_) => ForwardState::Held,
            None => row.get::<_, Option<_>>(11)?.unwrap_or(ForwardState::None),
        },
        retry_at: row.get(12)?,
        answer: duration_ms.map(|duration_ms| Answer { status, duration_ms }),
    })
}

fn gone() -> Error {
    Error::gone("event")
}
