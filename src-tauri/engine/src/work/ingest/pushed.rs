//! Stores a request that a local endpoint or a mailbox has received.

use super::{
    copies::{forwardable_copy, receipt_for, variant_copy},
    live::{self, Passage, Role},
    routing::{self, Candidate},
};
use crate::{
    domain::{
        AnsweredBy, EndpointRow, EventKey, Hold, Message, Origin, Result, RouteId, Signature,
        signature::{Arrival, Verdict},
    },
    store::{
        Tx,
        events::{
            arrivals::{Home, Provenance, insert},
            receipts::{self, Receipt},
            verdicts,
        },
    },
    support::locks::Locks,
};

/// Strangers can send events that are held, and retention never deletes those.
pub(crate) const MAX_HELD_BYTES: u64 = 1 << 30;

pub(crate) struct Push<'a> {
    pub(crate) message: &'a Message,
    pub(crate) verdict: Verdict,
    pub(crate) arrival: Arrival,
    /// Set if its sender gets a handler's answer: the routes that this run has named, if any.
    pub(crate) live_on: Option<&'a [RouteId]>,
}

/// What happened to a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pushed {
    New {
        key: EventKey,
        is_held: bool,
    },
    /// An event with its id and its body is stored.
    Duplicate(EventKey),
    /// It repeats the id of an event that has been deleted, and is not stored.
    Deleted,
}

/// Returns what became of each.
pub(crate) fn store_pushed(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    pushes: &[Push],
) -> Result<Vec<(Pushed, Passage)>> {
    let mut news = Vec::new();
    let stored = pushes.iter().map(|push| store_one(tx, locks, endpoint, push, &mut news));
    let stored = stored.collect::<Result<_>>()?;
    if let Some(last) = pushes.last().filter(|_| !news.is_empty()) {
        routing::queue_new(tx, locks, endpoint, &news, last.arrival.received_at)?;
    }
    Ok(stored)
}

/// Adds its event to `news` if that is to be queued. No provider keeps a pushed message, so another
/// body under a known id is stored too.
fn store_one<'a>(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    push: &Push<'a>,
    news: &mut Vec<Candidate<'a>>,
) -> Result<(Pushed, Passage)> {
    let &Push { message, verdict, arrival, live_on } = push;
    let is_history = message.is_history;
    let is_offered = verdict.hold.is_none() && !is_history;
    let candidate = |key| Candidate::of_message(key, endpoint.id, message);
    let go_live = |key, role| match live_on.filter(|_| is_offered) {
        Some(own_routes) => {
            let event = (candidate(key), message.scheme);
            live::queue(tx, locks, endpoint, event, (role, own_routes), arrival.received_at)
        }
        None if role == Role::Repeat => Ok(Passage::Waits(AnsweredBy::Repeat)),
        None => Ok(Passage::Waits(AnsweredBy::Settings)),
    };

    let (receipt, is_variant) = match compare_with_earlier(tx, endpoint, push)? {
        Likeness::Known(key) => return Ok((Pushed::Duplicate(key), go_live(key, Role::Repeat)?)),
        Likeness::Deleted => return Ok((Pushed::Deleted, Passage::Waits(AnsweredBy::Repeat))),
        Likeness::New { receipt, is_variant } => (receipt, is_variant),
    };
    let (home, origin) = (Home::Endpoint(endpoint.id), Origin::Pulled);
    let key = insert(
        tx,
        &Provenance { origin, home, original: None, is_history },
        message,
        verdict,
        arrival,
    )?;
    receipts::insert(tx, &receipt, key)?;

    // A valid signature shows that the sender itself treats the two as one event.
    if is_variant && verdict.signature == Signature::Valid {
        let passage = go_live(key, Role::Repeat)?;
        let is_held = matches!(passage, Passage::Waits(AnsweredBy::Repeat | AnsweredBy::NoRoute));
        if is_held {
            verdicts::set(tx, key, Verdict { hold: Some(Hold::Superseded), ..verdict })?;
        }
        return Ok((Pushed::New { key, is_held }, passage));
    }
    let role = if message.request.only_reads() { Role::Read } else { Role::New };
    if is_offered && live_on.is_none() && role == Role::New {
        news.push(candidate(key));
    }
    Ok((Pushed::New { key, is_held: verdict.hold.is_some() }, go_live(key, role)?))
}

enum Likeness {
    Known(EventKey),
    Deleted,
    New {
        receipt: Receipt,
        /// An event with its id has passed, and has another body.
        is_variant: bool,
    },
}

fn compare_with_earlier(tx: &Tx, endpoint: &EndpointRow, push: &Push) -> Result<Likeness> {
    let Push { message, verdict, .. } = push;
    let mut receipt = receipt_for(endpoint.id, message, *verdict);
    let forwardable = forwardable_copy(message.scheme, &message.request, &message.body);
    let variant = variant_copy(&forwardable, &message.body);
    let copies = match verdict.hold {
        // A forgery must not pass as the repeat of a real event.
        Some(_) if message.request.is_guarded => vec![receipt.copy.clone()],
        Some(_) => vec![forwardable, variant.clone(), receipt.copy.clone()],
        None => vec![forwardable, variant.clone()],
    };
    let mut is_variant = false;
    for copy in copies {
        let known = Receipt { copy, provider_id: receipt.provider_id.clone(), ..receipt };
        match receipts::compare_body(tx, &known, &message.body)? {
            Some((key, Some(true))) => return Ok(Likeness::Known(key)),
            Some((_, None)) => return Ok(Likeness::Deleted),
            Some((_, Some(false))) => is_variant |= verdict.hold.is_none(),
            None => {}
        }
    }
    if is_variant {
        receipt.copy = variant;
    }
    Ok(Likeness::New { receipt, is_variant })
}
