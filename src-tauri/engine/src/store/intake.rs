//! The way in for pulled and pushed events: each is stored once, together with its forwards.

use rusqlite::params;
use sha2::{Digest, Sha256};

use super::{
    Queries, Tx,
    arrivals::{Home, Provenance, insert},
    deliveries,
    endpoints::{self, EndpointRow},
    queue::{self, Cause},
    routing::{self, Candidate},
};
use crate::{
    EventKey, Headers, Hold, Origin, Result, Scheme, Signature, Timestamp,
    locks::Locks,
    provider::{Message, Source, delivery_log::LATE},
    signature::{Arrival, Verdict},
};

/// The `copy` of the receipt for the one event of an id that may be forwarded.
pub(super) const FORWARDABLE: &[u8] = &[];

/// What became of a page's messages, apart from repeats and history.
#[derive(Default)]
pub(crate) struct Stored {
    pub(crate) new: u64,
    /// Of the new ones.
    pub(crate) held: u64,
    pub(crate) restored: u64,
}

/// Who has read the messages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reader {
    PollLoop,
    /// A look at part of a log, out of turn. What the poll loop has yet to reach is left for it
    /// to route, which keeps the order and serves the routes that are open then.
    User,
    /// The same, for one row that the user has asked for by its id.
    UserById,
}

pub(crate) fn store(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    messages: &[(&Message, Verdict)],
    (reader, arrival): (Reader, Arrival),
) -> Result<Stored> {
    let mut stored = Stored::default();
    let history_before = endpoints::settle_history(tx, endpoint, arrival)?;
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
    let polled_before =
        endpoint.status.caught_up_to.map(|moment| arrival.by_provider(moment) - LATE * 3);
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

        // Without its payload, a failed delivery could never be sent.
        let status = message.delivery.as_ref().and_then(|fields| fields.state.status.as_deref());
        let is_wanted_back =
            is_rewinding || (reader == Reader::UserById && status == Some("failed"));
        let (key, is_new) = match earlier {
            Some((deleted, false)) if is_wanted_back => {
                let key = insert(tx, &pulled(true), message, verdict, arrival)?;
                tx.run(
                    "UPDATE receipts SET event_key = ?
                     WHERE endpoint_id = ? AND provider_id = ? AND event_key = ?",
                    params![key, endpoint.id, id, deleted],
                )?;
                stored.restored += 1;
                continue;
            }
            Some((key, _)) if reader == Reader::PollLoop && set_unrouted(tx, key, false)? => {
                (key, false)
            }
            Some(_) => continue,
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
                (key, true)
            }
        };

        stored.new += 1;
        let is_behind_the_loop = message.occurred_at.is_some_and(|at| Some(at) < polled_before);
        if verdict.hold.is_some() {
            stored.held += 1;
        } else if reader != Reader::PollLoop && !is_behind_the_loop {
            set_unrouted(tx, key, true)?;
        } else if is_new || !deliveries::is_handled(tx, key)? {
            let event_type = message.event_type.as_deref();
            news.push(Candidate { key, endpoint: Some(endpoint.id), event_type });
        }
    }

    route(tx, locks, endpoint, &news, arrival.received_at).map(|()| stored)
}

/// What became of a request to a local endpoint.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pushed {
    New {
        is_held: bool,
    },
    /// An event with its id and its body is stored.
    Duplicate,
    /// It repeats the id of an event that has been deleted, and is not stored.
    Deleted,
}

/// No provider keeps a pushed message, so another body under a known id is stored too.
pub(crate) fn store_pushed(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    (message, mut verdict): (&Message, Verdict),
    arrival: Arrival,
    is_history: bool,
) -> Result<Pushed> {
    let id = message.id.as_deref().unwrap_or("");
    // Whether the event behind a receipt has this body. The inner `None` is a deleted event.
    let has_same_body = |copy: &[u8]| -> Result<Option<Option<bool>>> {
        let sql = "SELECT c.body = ? FROM receipts LEFT JOIN contents c USING (event_key)
                   WHERE endpoint_id = ? AND provider_id = ? AND copy = ?";
        tx.first(sql, params![&*message.body, endpoint.id, id, copy], |row| row.get(0))
    };
    let (mut copy, variant) = (copy_of(message, verdict), variant_copy(&message.body));
    for known in [FORWARDABLE, &variant, &copy.clone()] {
        match has_same_body(known)? {
            Some(Some(true)) => return Ok(Pushed::Duplicate),
            Some(None) => return Ok(Pushed::Deleted),
            Some(Some(false)) if copy == FORWARDABLE => {
                copy.clone_from(&variant);
                // A signature shows that the sender itself calls the two one event.
                if verdict.signature == Signature::Valid {
                    verdict.hold = Some(Hold::Superseded);
                }
            }
            _ => {}
        }
    }
    let (home, origin) = (Home::Endpoint(endpoint.id), Origin::Pulled);
    let from = Provenance { origin, home, original: None, is_history };
    let key = insert(tx, &from, message, verdict, arrival)?;
    tx.run("INSERT INTO receipts VALUES (?, ?, ?, ?)", params![endpoint.id, id, copy, key])?;
    if verdict.hold.is_none() && !is_history {
        let event_type = message.event_type.as_deref();
        let event = Candidate { key, endpoint: Some(endpoint.id), event_type };
        route(tx, locks, endpoint, &[event], arrival.received_at)?;
    }
    Ok(Pushed::New { is_held: verdict.hold.is_some() })
}

/// Queues an endpoint's new events on the routes that take them.
fn route(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    news: &[Candidate],
    now: Timestamp,
) -> Result<()> {
    let open = routing::open(tx, locks)?;
    let takers = routing::assign(tx, &open, news, now)?;
    for (event, routes) in news.iter().zip(&takers) {
        for &route in routes {
            // The user may have sent one that was stored ahead of the poll loop.
            if endpoint.provider.profile().source != Source::Log
                || !queue::has_had(tx, route, event.key)?
            {
                queue::push(tx, route, event.key, Cause::Arrival, now)?;
            }
        }
    }
    routing::count_passed_over(tx, &open, endpoint, &takers)
}

/// Says whether that changed anything.
fn set_unrouted(tx: &Tx, key: EventKey, unrouted: bool) -> Result<bool> {
    let sql = "UPDATE events SET unrouted = ?1 WHERE key = ?2 AND unrouted <> ?1";
    Ok(tx.run(sql, params![unrouted, key])? > 0)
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
        (Some(_), None, _) => signed_copy(message.scheme, &message.headers, &message.body),
    }
}

/// For a pushed message whose id is taken by one with another body.
fn variant_copy(body: &[u8]) -> Vec<u8> {
    Sha256::new().chain_update("variant\n").chain_update(body).finalize().to_vec()
}

/// Of two copies that fail now, only one may pass under the corrected secret.
fn signed_copy(scheme: Scheme, headers: &Headers, body: &[u8]) -> Vec<u8> {
    let signature = headers.get(scheme.signature_headers()[0]).unwrap_or("");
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
pub(super) fn disclaim(
    tx: &Tx,
    key: EventKey,
    scheme: Scheme,
    headers: &Headers,
    body: &[u8],
) -> Result<()> {
    tx.run(
        "UPDATE OR REPLACE receipts SET copy = ?1 WHERE event_key = ?2
             AND (endpoint_id, provider_id) = (SELECT endpoint_id, provider_id FROM events
                                               WHERE key = ?2)",
        params![signed_copy(scheme, headers, body), key],
    )?;
    Ok(())
}
