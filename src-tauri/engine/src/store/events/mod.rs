//! The stored events.

pub(crate) mod arrivals;
pub(crate) mod receipts;
pub(crate) mod requests;
pub(crate) mod sources;
pub(crate) mod verdicts;

use std::sync::LazyLock;

use rusqlite::{Connection, Row, params};

use crate::{
    domain::{
        Answer, AnsweredBy, EndpointId, Error, Event, EventKey, Headers, Origin, Request, Result,
        SenderAnswer, Source, Timestamp, body::Unpacked,
    },
    store::{
        db::{Named, Queries, Topic, Tx, json},
        state::schemes,
    },
};

/// The endpoint whose routes and secret the event `e` uses.
pub(crate) const HOME: &str = "coalesce(e.endpoint_id,
    (SELECT id FROM endpoints WHERE name = e.source),
    (SELECT max(id) FROM endpoints WHERE NOT sandbox AND NOT removed HAVING count(*) = 1))";

pub(crate) fn get(db: &Connection, key: EventKey) -> Result<Event> {
    find(db, key)?.ok_or_else(gone)
}

pub(crate) fn find(db: &Connection, key: EventKey) -> Result<Option<Event>> {
    static SQL: LazyLock<String> = LazyLock::new(|| select("e.key = ?"));
    db.first(&SQL, [key], event)
}

/// Oldest first.
pub(crate) fn after(db: &Connection, key: EventKey, limit: u32) -> Result<Vec<Event>> {
    db.all(&select("e.key > ? ORDER BY e.key LIMIT ?"), (key, limit), event)
}

/// Selects what [`event`] reads.
fn select(condition: &str) -> String {
    format!(
        "SELECT e.key, e.provider_id, {HOME}, coalesce(p.name, e.source), p.sandbox IS TRUE, e.type,
                e.occurred_at, e.received_at, e.size, e.signature, e.hold, f.forward, f.retry_at,
                f.status, f.duration_ms, e.is_history, e.origin, e.starred, e.summary, {},
             CASE WHEN f.forward = 'dead'
                 AND (SELECT count(*) FROM forwards WHERE event_key = e.key AND latest) > 1
             THEN (SELECT url FROM attempts WHERE forward_id = (
                     SELECT max(id) FROM forwards INDEXED BY forwards_of_event
                     WHERE event_key = e.key AND latest AND state = 'dead')
                 ORDER BY id DESC) END,
                p.handover, r.method, r.path, r.query, {}, e.stream
         FROM events e CROSS JOIN facets f USING (key) LEFT JOIN endpoints p ON p.id = e.endpoint_id {}
         WHERE {condition}",
        schemes::OF_EVENT,
        requests::IS_UNVERIFIED,
        requests::JOIN,
    )
}

pub(crate) fn newest_first(db: &Connection, mut keys: Vec<EventKey>) -> Result<Vec<Event>> {
    keys.sort_by_key(|&key| std::cmp::Reverse(key));
    keys.into_iter().map(|key| get(db, key)).collect()
}

/// Returns the previous event of the same type that the provider sent.
pub(crate) fn previous_of_type(db: &Connection, key: EventKey) -> Result<Option<EventKey>> {
    const IS_ALIKE: &str =
        "type IS (SELECT type FROM events WHERE key = ?1) AND origin IN ('pulled', 'imported')";
    let sql = format!(
        "SELECT coalesce(
             (SELECT key FROM unlisted WHERE key < ?1 AND {IS_ALIKE} ORDER BY key DESC),
             (SELECT key FROM listings INDEXED BY listings_on_shelf
              WHERE key < ?1 AND shelf IN (SELECT id FROM shelves WHERE {IS_ALIKE})
              ORDER BY key DESC LIMIT 1))"
    );
    db.value(&sql, [key])
}

/// The nearest events of its endpoint and its scheme that were `valid`, before it and after it.
pub(crate) fn valid_neighbours(db: &Connection, key: EventKey) -> Result<[Option<EventKey>; 2]> {
    let nearest = |side: &str| {
        let sql = format!(
            "SELECT key FROM events WHERE endpoint_id = (SELECT endpoint_id FROM events WHERE key = ?1)
                 AND scheme = (SELECT scheme FROM events WHERE key = ?1) AND signature = 'valid' AND {side}"
        );
        db.first(&sql, [key], |row| row.get(0))
    };
    Ok([nearest("key < ?1 ORDER BY key DESC")?, nearest("key > ?1 ORDER BY key")?])
}

pub(crate) fn edits(db: &Connection, key: EventKey) -> Result<Vec<EventKey>> {
    db.all("SELECT key FROM events WHERE parent_key = ? ORDER BY key", [key], |row| row.get(0))
}

pub(crate) fn star(tx: &Tx, key: EventKey, starred: bool) -> Result<()> {
    tx.touch(Topic::Events);
    tx.run("UPDATE events SET starred = ? WHERE key = ?", params![starred, key]).map(drop)
}

pub(crate) fn set_imported_at(tx: &Tx, key: EventKey, at: Timestamp) -> Result<()> {
    tx.run("UPDATE events SET imported_at = ? WHERE key = ?", params![at, key]).map(drop)
}

/// Counts the new events after `key`, up to 1,000.
pub(crate) fn count_unread(db: &Connection, key: EventKey) -> Result<u32> {
    let sql = "SELECT count(*) FROM (SELECT 1 FROM events
               WHERE key > ? AND origin = 'pulled' AND NOT is_history ORDER BY key DESC LIMIT 1000)";
    db.value(sql, [key])
}

pub(crate) fn held_bytes(db: &Connection, endpoint: EndpointId) -> Result<u64> {
    db.value("SELECT coalesce(max(held_bytes), 0) FROM endpoints WHERE id = ?", [endpoint])
}

pub(crate) fn count_held(db: &Connection, endpoint: EndpointId) -> Result<u32> {
    db.value("SELECT coalesce(max(held_count), 0) FROM endpoints WHERE id = ?", [endpoint])
}

/// The latest event that arrived at the endpoint.
pub(crate) fn latest_arrival(db: &Connection, endpoint: EndpointId) -> Result<Option<Event>> {
    let sql = "SELECT key FROM events INDEXED BY events_of_endpoint
               WHERE endpoint_id = ? AND origin = 'pulled' ORDER BY key DESC";
    db.first(sql, [endpoint], |row| row.get(0))?.map(|key| get(db, key)).transpose()
}

/// Returns a key that is lower than the key of every future event.
pub(crate) fn newest(db: &Connection) -> Result<EventKey> {
    db.value("SELECT coalesce(max(key), 0) FROM events", [])
}

pub(crate) fn with_provider_id(db: &Connection, id: &str) -> Result<Vec<EventKey>> {
    db.all("SELECT key FROM events WHERE provider_id = ? ORDER BY key", [id], |row| row.get(0))
}

/// What the detail of an event shows beyond its line in the log.
pub(crate) struct DetailRow {
    pub(crate) content_type: Option<String>,
    pub(crate) headers: Headers,
    pub(crate) provider_time: Option<Timestamp>,
    pub(crate) hold_detail: Option<String>,
    pub(crate) released_at: Option<Timestamp>,
    pub(crate) original: Option<EventKey>,
    pub(crate) request: Request,
    pub(crate) sender_answer: Option<SenderAnswer>,
}

pub(crate) fn detail_row(db: &Connection, key: EventKey) -> Result<DetailRow> {
    let sql = format!(
        "SELECT c.content_type, c.headers, e.provider_time, e.hold_detail, e.released_at,
                e.parent_key, r.answer_status, r.answered_by, {}
         FROM events e JOIN contents c ON c.event_key = e.key {} WHERE e.key = ?",
        requests::COLUMNS,
        requests::JOIN,
    );
    let found = db.first(&sql, [key], |row| {
        let (status, by): (_, Option<AnsweredBy>) = (row.get(6)?, row.get(7)?);
        Ok(DetailRow {
            content_type: row.get(0)?,
            headers: json(row, 1)?,
            provider_time: row.get(2)?,
            hold_detail: row.get(3)?,
            released_at: row.get(4)?,
            original: row.get(5)?,
            request: requests::from_row(&Named::new(row))?,
            sender_answer: by.map(|by| SenderAnswer::new(status, by)),
        })
    })?;
    found.ok_or_else(gone)
}

pub(crate) fn body(db: &Connection, key: EventKey) -> Result<Vec<u8>> {
    let sql = "SELECT body FROM contents WHERE event_key = ?";
    db.first(sql, [key], |row| row.get(0))?.ok_or_else(gone)
}

/// Gives `read` the body as it is shown and searched.
pub(crate) fn with_unpacked<T>(
    db: &Connection,
    key: EventKey,
    mut read: impl FnMut(Unpacked) -> T,
) -> Result<T> {
    let sql = "SELECT body, content_type, content_encoding FROM contents WHERE event_key = ?";
    let found = db.first(sql, [key], |row| {
        let (kind, encoding) =
            (row.get_ref(1)?.as_str_or_null()?, row.get_ref(2)?.as_str_or_null()?);
        Ok(read(Unpacked::new(row.get_ref(0)?.as_blob()?, kind, encoding)))
    })?;
    found.ok_or_else(gone)
}

/// Its receipt stays, so it is not stored again if it is served again.
pub(crate) fn delete(tx: &Tx, key: EventKey) -> Result<u64> {
    for topic in [Topic::Settings, Topic::Events, Topic::Forwards, Topic::Deliveries] {
        tx.touch(topic);
    }
    tx.run("DELETE FROM events WHERE key = ?", [key])
}

fn event(row: &Row) -> rusqlite::Result<Event> {
    let (status, duration_ms): (_, Option<u64>) = (row.get(13)?, row.get(14)?);
    let origin = row.get(16)?;
    let source = row.get::<_, Option<Source>>(21)?.filter(|_| origin == Origin::Pulled);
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
        hold: row.get(10)?,
        history: row.get(15)?,
        origin,
        posted: source.is_some_and(Source::has_whole_requests),
        mailed: source == Some(Source::Mailbox),
        stream: row.get::<_, Option<_>>(26)?.unwrap_or_default(),
        method: row.get(22)?,
        path: row.get(23)?,
        query: row.get(24)?,
        unverified: row.get(25)?,
        starred: row.get(17)?,
        summary: row.get(18)?,
        scheme: row.get(19)?,
        forward: row.get(11)?,
        dead_target: row.get(20)?,
        retry_at: row.get(12)?,
        answer: duration_ms.map(|duration_ms| Answer { status, duration_ms }),
    })
}

fn gone() -> Error {
    Error::gone("event")
}

/// Returns whether that changed anything.
pub(crate) fn set_unrouted(tx: &Tx, key: EventKey, unrouted: bool) -> Result<bool> {
    let sql = "UPDATE events SET unrouted = ?1 WHERE key = ?2 AND unrouted <> ?1";
    Ok(tx.run(sql, params![unrouted, key])? > 0)
}
