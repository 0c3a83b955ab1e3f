//! The one way that events get in: each is stored once, together with its forwards.

use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

use super::{
    Queries, Topic, Tx,
    columns::Json,
    endpoints::EndpointRow,
    queue::{self, Cause},
    routing::{self, Candidate},
};
use crate::{
    EndpointId, EventKey, Headers, Hold, Origin, Result, Timestamp,
    body::{Body, summary},
    locks::Locks,
    provider::Message,
    signature::{self, Arrival, Verdict},
};

/// The `copy` of the receipt for the one event of an id that may be forwarded.
const FORWARDABLE: &[u8] = &[];

/// What became of a page's messages, apart from repeats and history.
#[derive(Default)]
pub(crate) struct Stored {
    pub(crate) new: u64,
    /// Of the new ones.
    pub(crate) held: u64,
    pub(crate) restored: u64,
}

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

pub(crate) fn store(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    messages: &[(&Message, Verdict)],
    arrival: Arrival,
) -> Result<Stored> {
    let mut stored = Stored::default();
    if messages.is_empty() {
        return Ok(stored);
    }
    let mut news = Vec::new();
    let pulled = |is_history| Provenance {
        origin: Origin::Pulled,
        home: Home::Endpoint(endpoint.id),
        original: None,
        is_history,
    };
    let is_rewinding = endpoint.rewound.is_some();
    let history_before = endpoint.history_before().map(|moment| arrival.by_provider(moment));
    for &(message, verdict) in messages {
        let id = message.id.as_deref().unwrap_or("");
        let copy = copy_of(message, verdict);
        // A message that is read again has a new signature, and perhaps a new verdict. It is
        // another copy only if it passes and has bytes that no stored one has.
        let any_copy_will_do = is_rewinding && message.id.is_some();
        let earlier: Option<(EventKey, bool)> = tx.first(
            "SELECT event_key, c.event_key IS NOT NULL AS kept
             FROM receipts LEFT JOIN contents c USING (event_key)
             WHERE endpoint_id = ? AND provider_id = ?
                 AND (copy IN (?, ?) OR (? AND (? OR coalesce(c.body = ?, TRUE))))
             ORDER BY kept DESC",
            params![
                endpoint.id,
                id,
                FORWARDABLE,
                copy,
                any_copy_will_do,
                verdict.hold.is_some(),
                if any_copy_will_do { &*message.body } else { &[] },
            ],
            |row| Ok((row.get(0)?, row.get(1)?)),
        )?;

        match earlier {
            Some((deleted, false)) if is_rewinding => {
                let key = insert(tx, &pulled(true), message, verdict, arrival)?;
                tx.run(
                    "UPDATE receipts SET event_key = ?
                     WHERE endpoint_id = ? AND provider_id = ? AND event_key = ?",
                    params![key, endpoint.id, id, deleted],
                )?;
                stored.restored += 1;
            }
            Some(_) => {}
            None => {
                let is_history = !is_pulled_by(endpoint, message)
                    || message.occurred_at.is_some_and(|at| Some(at) < history_before);
                let key = insert(tx, &pulled(is_history), message, verdict, arrival)?;
                tx.run(
                    "INSERT INTO receipts VALUES (?, ?, ?, ?)",
                    params![endpoint.id, id, copy, key],
                )?;
                if is_history {
                    continue;
                }
                stored.new += 1;
                if verdict.hold.is_some() {
                    stored.held += 1;
                    continue;
                }
                let event_type = message.event_type.as_deref();
                news.push(Candidate { key, endpoint: Some(endpoint.id), event_type });
            }
        }
    }

    let now = arrival.received_at;
    let takers = routing::assign(tx, &routing::open(tx, locks)?, &news, now)?;
    for (event, routes) in news.iter().zip(takers) {
        for route in routes {
            queue::push(tx, route, event.key, Cause::Arrival, now)?;
        }
    }
    Ok(stored)
}

/// A delivery that was looked up by its id may lie outside the endpoint's filters.
fn is_pulled_by(endpoint: &EndpointRow, message: &Message) -> bool {
    let Some(delivery) = &message.delivery else { return true };
    let options = &endpoint.options;
    [(&options.event_type, &message.event_type), (&options.webhook, &delivery.webhook_id)]
        .into_iter()
        .all(|(wanted, found)| wanted.is_none() || wanted == found)
}

/// What tells this copy of a message from other copies with its id. A held copy is known by its
/// content, so it stands in the way of its own repeats and of nothing else.
fn copy_of(message: &Message, verdict: Verdict) -> Vec<u8> {
    match (verdict.hold, &message.flaw, &message.id) {
        (None, ..) => FORWARDABLE.to_vec(),
        // These bodies hold headers that are signed anew at each serving, so repeats differ.
        (Some(hold), Some(_), Some(_)) => hold.as_str().into(),
        // No secret can make these pass, so their signatures make no difference.
        (Some(Hold::StaleSignature), ..) | (_, Some(_), None) => {
            Sha256::digest(&message.body).to_vec()
        }
        (Some(_), None, _) => signed_copy(&message.headers, &message.body),
    }
}

/// Of two copies that fail now, only one may pass under the corrected secret.
fn signed_copy(headers: &Headers, body: &[u8]) -> Vec<u8> {
    let signature = headers.get(signature::SIGNATURE).unwrap_or("");
    Sha256::new().chain_update(signature).chain_update("\n").chain_update(body).finalize().to_vec()
}

/// Makes `key` the copy of its id that may be forwarded, unless another is. Says whether it is.
pub(super) fn claim(tx: &Tx, key: EventKey) -> Result<bool> {
    tx.value(
        "INSERT INTO receipts SELECT endpoint_id, provider_id, ?, key FROM events WHERE key = ?2
         ON CONFLICT DO UPDATE SET event_key = event_key RETURNING event_key = ?2",
        params![FORWARDABLE, key],
    )
}

/// Lets a good copy in after all, when `key` turns out to be one to hold.
pub(super) fn disclaim(tx: &Tx, key: EventKey, headers: &Headers, body: &[u8]) -> Result<()> {
    tx.run(
        "UPDATE OR REPLACE receipts SET copy = ?1 WHERE copy = ?2 AND event_key = ?3
             AND (endpoint_id, provider_id) = (SELECT endpoint_id, provider_id FROM events
                                               WHERE key = ?3)",
        params![signed_copy(headers, body), FORWARDABLE, key],
    )?;
    Ok(())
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
             hold_detail)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
        ],
    )?;
    let key = EventKey(tx.last_insert_rowid());
    tx.run(
        "INSERT INTO contents VALUES (?, ?, ?, ?)",
        params![key, content_type, Json(&message.headers), &*message.body],
    )?;
    tx.run(
        "INSERT INTO search (rowid, event_type, id, body) VALUES (?, ?, ?, ?)",
        params![key, event_type, id, body.text()],
    )?;
    tx.touch(Topic::Events);
    Ok(key)
}

/// Whether an event with just this content is stored, from anywhere. With `received_at`, it must
/// have come at that moment too.
pub(crate) fn has_twin(
    db: &Connection,
    message: &Message,
    is_held: bool,
    received_at: Option<Timestamp>,
) -> Result<bool> {
    db.value(
        "SELECT EXISTS (SELECT 1 FROM events INDEXED BY events_by_provider_id
             JOIN contents ON event_key = key
             WHERE provider_id IS ?1 AND type IS ?2 AND size = length(?3) AND body = ?3
                 AND (?4 OR hold IS NULL) AND coalesce(received_at = ?5, TRUE))",
        params![message.id, message.event_type, &*message.body, is_held, received_at],
    )
}
