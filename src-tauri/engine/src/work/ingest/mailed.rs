//! Stores the requests that Creel has pulled from a mailbox. Their senders pushed them, so their
//! repeats are told apart as at a local endpoint.

use super::{
    Push, Pushed,
    pulled::{Stored, settle_history},
    pushed::MAX_HELD_BYTES,
    store_pushed,
};
use crate::{
    domain::{
        EndpointRow, Error, ErrorCode, Message, Result,
        signature::{Arrival, Verdict},
    },
    store::{Tx, events},
    support::locks::Locks,
};

pub(crate) fn store_mailed(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    messages: &[(&Message, Verdict)],
    arrival: Arrival,
) -> Result<Stored> {
    settle_history(tx, endpoint, arrival)?;
    let holds_some = messages.iter().any(|(_, verdict)| verdict.hold.is_some());
    if holds_some && events::held_bytes(tx, endpoint.id)? > MAX_HELD_BYTES {
        return Err(Error::new(
            ErrorCode::Held,
            "A request would be held, and 1 GB of events is already held.",
            "Release or delete the held events. Until then, new requests wait in the mailbox.",
        ));
    }
    let pushes = messages.iter().map(|&(message, verdict)| Push {
        message,
        verdict,
        arrival,
        live_on: None,
    });
    let pushed = store_pushed(tx, locks, endpoint, &Vec::from_iter(pushes))?;
    let mut stored = Stored::default();
    for ((message, _), (pushed, _)) in messages.iter().zip(pushed) {
        if let (Pushed::New { is_held, .. }, false) = (pushed, message.is_history) {
            stored.new += 1;
            stored.held += u64::from(is_held);
        }
    }
    Ok(stored)
}
