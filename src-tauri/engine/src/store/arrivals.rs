//! Writes a new event's rows, wherever it comes from.

use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use super::{Queries, Topic, Tx, columns::Json};
use crate::{
    EndpointId, EventKey, Origin, Result, Timestamp,
    body::{Body, summary},
    provider::Message,
    signature::{Arrival, Verdict},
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
    /// What stands for the endpoint's name.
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
    let body = Body::new(&message.body, content_type.as_deref());
    tx.run(
        "INSERT INTO events (endpoint_id, source, origin, parent_key, quiet, provider_id, type,
             summary, occurred_at, received_at, provider_time, size, signature, key_reading, hold,
             hold_detail, scheme, digest)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
        ],
    )?;
    let key = EventKey(tx.last_insert_rowid());
    tx.run(
        "INSERT INTO contents VALUES (?, ?, ?, ?)",
        params![key, content_type, Json(&message.headers), &*message.body],
    )?;
    tx.run(
        "INSERT INTO search (rowid, event_type, id, body) VALUES (?, words(?), words(?), words(?))",
        params![key, event_type, id, body.text()],
    )?;
    if verdict.hold.is_some() {
        let sql = "UPDATE endpoints SET held_count = held_count + 1, held_bytes = held_bytes + ?
                   WHERE id = ?";
        tx.run(sql, params![message.body.len(), endpoint])?;
    }
    tx.touch(Topic::Events);
    Ok(key)
}

/// Whether an event with just this content is stored, from anywhere. With `received_at`, it must
/// have come at that moment too. Only another file's held copy is no twin of a good one: what
/// failed here must not come back in unheld.
pub(crate) fn has_twin(
    db: &Connection,
    message: &Message,
    is_held: bool,
    received_at: Option<Timestamp>,
) -> Result<bool> {
    let Message { id, event_type, body, .. } = message;
    let has_twin_with = |digest: Option<i32>| {
        db.value::<bool>(
            "SELECT EXISTS (SELECT 1 FROM events INDEXED BY events_by_provider_id
                 JOIN contents ON event_key = key
                 WHERE provider_id IS ?1 AND digest IS ?6 AND type IS ?2 AND size = length(?3) AND body = ?3
                     AND (?4 OR hold IS NULL OR origin = 'pulled') AND coalesce(received_at = ?5, TRUE))",
            params![id, event_type, &**body, is_held, received_at, digest],
        )
    };
    Ok(has_twin_with(Some(digest(body, event_type.as_deref())))? || has_twin_with(None)?)
}

/// It is stored, so it can never change.
pub(super) fn digest(body: &[u8], event_type: Option<&str>) -> i32 {
    let hash = Sha256::new().chain_update(body).chain_update(event_type.unwrap_or("")).finalize();
    i32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
}
