//! Stores the messages that Creel has pulled. Each is stored once, together with its forwards.

use super::{
    copies::receipt_for,
    routing::{self, Candidate},
};
use crate::{
    domain::{
        EndpointRow, Message, Origin, Result, Timestamp,
        signature::{Arrival, Verdict},
    },
    provider::delivery_log::MAX_LATENESS,
    store::{
        Tx, deliveries, endpoints,
        events::{
            self,
            arrivals::{Home, Provenance, insert},
            receipts::{self, OtherCopies},
        },
    },
    support::locks::Locks,
};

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
    /// The user has read part of a log, apart from the poll loop. Rows that the loop has not
    /// reached yet are left for it to route. That keeps the order, and uses the routes that are
    /// open then.
    User,
    /// The same, for one row that the user has asked for by its id.
    UserById,
}

pub(crate) fn store_pulled(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    messages: &[(&Message, Verdict)],
    (reader, arrival): (Reader, Arrival),
) -> Result<Stored> {
    let mut stored = Stored::default();
    let history_before = settle_history(tx, endpoint, arrival)?;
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
        endpoint.status.caught_up_to.map(|moment| arrival.by_provider(moment) - MAX_LATENESS * 3);
    for &(message, verdict) in messages {
        let receipt = receipt_for(endpoint.id, message, verdict);
        // A message that is read again has a new signature, and perhaps a new verdict. It is a new
        // copy only if it passes and its bytes differ from every stored copy.
        let others = match is_rewinding && message.id.is_some() {
            false => OtherCopies::None,
            true if verdict.hold.is_some() => OtherCopies::All,
            true => OtherCopies::WithBody(&message.body),
        };
        let earlier = receipts::find(tx, &receipt, others)?;
        // Without its payload, a failed delivery could never be sent.
        let status = message.delivery.as_ref().and_then(|fields| fields.state.status.as_deref());
        let is_wanted_back =
            is_rewinding || (reader == Reader::UserById && status == Some("failed"));
        let (key, is_new) = match earlier {
            Some((deleted, false)) if is_wanted_back => {
                let key = insert(tx, &pulled(true), message, verdict, arrival)?;
                receipts::restore(tx, &receipt, deleted, key)?;
                stored.restored += 1;
                continue;
            }
            Some((key, _))
                if reader == Reader::PollLoop && events::set_unrouted(tx, key, false)? =>
            {
                (key, false)
            }
            Some(_) => continue,
            None => {
                let is_history = !is_pulled_by(endpoint, message)
                    || message.occurred_at.is_some_and(|at| Some(at) < history_before);
                let key = insert(tx, &pulled(is_history), message, verdict, arrival)?;
                receipts::insert(tx, &receipt, key)?;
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
            events::set_unrouted(tx, key, true)?;
        } else if is_new || !deliveries::is_handled(tx, key)? {
            news.push(Candidate::of_message(key, endpoint.id, message));
        }
    }

    routing::queue_new(tx, locks, endpoint, &news, arrival.received_at).map(|()| stored)
}

/// A delivery that was looked up by its id may lie outside the endpoint's filters.
fn is_pulled_by(endpoint: &EndpointRow, message: &Message) -> bool {
    let Some(delivery) = &message.delivery else { return true };
    let options = &endpoint.options;
    [(&options.event_type, &message.event_type), (&options.webhook, &delivery.webhook_id)]
        .into_iter()
        .all(|(wanted, found)| wanted.is_none() || wanted == found)
}

/// Returns [`EndpointRow::history_before`] on the provider's clock. The first reply that shows that
/// clock fixes it, so that setting this computer's clock later cannot move it.
pub(super) fn settle_history(
    tx: &Tx,
    row: &EndpointRow,
    arrival: Arrival,
) -> Result<Option<Timestamp>> {
    let moment = row.start().moment(Some(arrival));
    if row.start().is_fixed_by(arrival) {
        endpoints::set_created_there_at(tx, row.id, moment)?;
    }
    Ok(row.history_before().and(moment))
}
