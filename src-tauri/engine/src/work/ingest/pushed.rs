//! Stores a request that a local endpoint has received.

use super::{
    copies::{receipt_for, variant_copy},
    routing::{self, Candidate},
};
use crate::{
    domain::{
        EndpointRow, Hold, Message, Origin, Result, Signature,
        signature::{Arrival, Verdict},
    },
    store::{
        Tx,
        events::{
            arrivals::{Home, Provenance, insert},
            receipts::{self, FORWARDABLE, Receipt},
        },
    },
    support::locks::Locks,
};

/// What happened to a request to a local endpoint.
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
    let mut receipt = receipt_for(endpoint.id, message, verdict);
    let variant = variant_copy(&message.body);
    for copy in [FORWARDABLE.to_vec(), variant.clone(), receipt.copy.clone()] {
        let known = Receipt { copy, provider_id: receipt.provider_id.clone(), ..receipt };
        match receipts::has_body(tx, &known, &message.body)? {
            Some(Some(true)) => return Ok(Pushed::Duplicate),
            Some(None) => return Ok(Pushed::Deleted),
            Some(Some(false)) if receipt.copy == FORWARDABLE => {
                receipt.copy.clone_from(&variant);
                // A valid signature shows that the sender itself treats the two as one event.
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
    receipts::insert(tx, &receipt, key)?;
    if verdict.hold.is_none() && !is_history {
        let event_type = message.event_type.as_deref();
        let event = Candidate { key, endpoint: Some(endpoint.id), event_type };
        routing::queue_new(tx, locks, endpoint, &[event], arrival.received_at)?;
    }
    Ok(Pushed::New { is_held: verdict.hold.is_some() })
}
