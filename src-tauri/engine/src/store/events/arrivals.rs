//! Writes a new event's rows, wherever it comes from.

use rusqlite::{Connection, Row, params};

use super::requests;
use crate::{
    domain::{
        EndpointId, EventKey, Message, Origin, Request, Result, Stream, Timestamp,
        body::summary,
        signature::{Arrival, Verdict},
        without_credentials,
    },
    store::db::{Json, Queries, Topic, Tx, digest},
};

pub(crate) struct Provenance<'a> {
    pub(crate) origin: Origin,
    pub(crate) home: Home<'a>,
    pub(crate) original: Option<EventKey>,
    pub(crate) is_history: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Home<'a> {
    Endpoint(EndpointId),
    /// The event has no endpoint here, and shows this name instead.
    Named(&'a str),
}

/// Neither deduplicates nor routes it.
pub(crate) fn insert(
    tx: &Tx,
    from: &Provenance,
    message: &Message,
    verdict: Verdict,
    arrival: Arrival,
) -> Result<EventKey> {
    let (endpoint, source) = match from.home {
        Home::Endpoint(id) => (Some(id), None),
        Home::Named(name) => (None, Some(name)),
    };
    let Message { id, event_type, content_type, .. } = message;
    let unpacked = message.unpacked(verdict.hold.is_some());
    let body = unpacked.body();
    tx.run(
        "INSERT INTO events (endpoint_id, source, origin, parent_key, is_history, provider_id, type,
             summary, occurred_at, received_at, provider_time, size, signature, key_reading, hold,
             hold_detail, scheme, digest, stream)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            endpoint,
            source,
            from.origin,
            from.original,
            from.is_history,
            id,
            event_type,
            summary(&body, event_type.as_deref(), id.as_deref()),
            message.occurred_at,
            arrival.received_at,
            arrival.provider_time,
            message.body.len(),
            verdict.signature,
            verdict.reading,
            verdict.hold,
            message.flaw.as_ref().map(|flaw| &flaw.detail),
            message.scheme,
            digest(&message.body, event_type.as_deref()),
            Some(message.stream).filter(|stream| *stream != Stream::Own),
        ],
    )?;
    let key = EventKey(tx.last_insert_rowid());
    tx.run(
        "INSERT INTO contents VALUES (?, ?, ?, ?, ?)",
        params![
            key,
            content_type,
            Json(&message.headers),
            &*message.body,
            message.headers.get("content-encoding")
        ],
    )?;
    if message.request != Request::default() {
        requests::put(tx, key, &message.request)?;
    }
    if verdict.hold.is_some() {
        let sql = "UPDATE endpoints SET held_count = held_count + 1, held_bytes = held_bytes + ?
                   WHERE id = ?";
        tx.run(sql, params![message.body.len(), endpoint])?;
    }
    let growth = unpacked.bytes.len().saturating_sub(message.body.len());
    tx.unpacked_growth.update(|so_far| so_far + growth as u64);
    tx.touch(Topic::Events);
    Ok(key)
}

/// Whether an event with exactly this content is stored, from any source. A held copy from another
/// file does not count as a twin of a valid one. An event that failed here does count, so that it
/// cannot be imported as valid.
///
/// An edited or composed event can have the same id and bytes as one that arrived, and is still a
/// different event. For such an event, `made` is its origin and, if that is known, its time.
pub(crate) fn has_twin(
    db: &Connection,
    message: &Message,
    is_held: bool,
    made: Option<(Origin, Option<Timestamp>)>,
) -> Result<bool> {
    let (origin, made_at) = made.unzip();
    let Message { id, event_type, body, .. } = message;
    // An export has no credentials, and an older one has no URL at all.
    let url_of = |method: Option<String>, path: Option<String>, query: Option<String>| {
        let method = method.unwrap_or_else(|| "POST".into());
        Some((method, path?, query.and_then(|query| without_credentials(&query))))
    };
    let Request { method, path, query, .. } = message.request.clone();
    let url = url_of(method, path, query);
    let has_twin_with = |digest: Option<i32>| -> Result<bool> {
        let urls = db.all(
            "SELECT r.method, r.path, r.query FROM events INDEXED BY events_by_provider_id
             JOIN contents c ON c.event_key = key LEFT JOIN requests r ON r.event_key = key
             WHERE provider_id IS ?1 AND digest IS ?6 AND type IS ?2 AND size = length(?3) AND body = ?3
                 AND (?4 OR hold IS NULL OR origin = 'pulled')
                 AND coalesce(received_at = ?5, origin = ?7, origin NOT IN ('edited', 'composed'))",
            params![id, event_type, &**body, is_held, made_at.flatten(), digest, origin],
            |row: &Row| Ok(url_of(row.get(0)?, row.get(1)?, row.get(2)?)),
        )?;
        Ok(urls.iter().any(|other| url.is_none() || other.is_none() || *other == url))
    };
    Ok(has_twin_with(Some(digest(body, event_type.as_deref())))? || has_twin_with(None)?)
}
