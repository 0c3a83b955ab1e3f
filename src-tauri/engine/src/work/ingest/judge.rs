//! The two ways out of a hold: a corrected secret, and a release by the user.

use super::{copies::signed_copy, routing};
use crate::{
    domain::{
        EndpointId, EndpointRow, ErrorCode, Event, EventKey, Hold, Job, Origin, Places, Result,
        RouteRow, Timestamp,
        signature::{Arrival, Keys, Verdict},
    },
    store::{
        Connection, Slice, Tx, endpoints,
        events::{self, receipts, verdicts},
        queue::{self, Cause, jobs},
    },
    support::locks::Locks,
};

/// Judges every event of an endpoint that has not passed yet, as of its arrival. Those that pass
/// join their queues. Unchecked ones that fail are held, before anything can sign them.
pub(crate) struct Judge {
    keys: Keys,
    /// The endpoint's newest saved secret when the keys were read.
    newest_secret: Option<i64>,
    judged_through: EventKey,
    pub(crate) released: u64,
}

impl Judge {
    pub(crate) fn new(keys: Keys, newest_secret: Option<i64>) -> Self {
        Self { keys, newest_secret, judged_through: EventKey::default(), released: 0 }
    }

    /// If it needs more slices, it reserves `places`, so that events which arrive in the meantime
    /// are queued behind all that it releases.
    pub(crate) fn work(
        &mut self,
        tx: &Tx,
        slice: &Slice,
        locks: &Locks,
        (id, places): (EndpointId, &mut Option<Places>),
        now: Timestamp,
    ) -> Result<()> {
        let endpoint = match endpoints::get(tx, id) {
            Err(error) if error.code == ErrorCode::NotFound => return Ok(()),
            endpoint => endpoint?,
        };
        // A newer secret has a job of its own.
        if self.keys.is_empty() || verdicts::newest_secret(tx, id)? != self.newest_secret {
            return Ok(());
        }
        if places.is_none() {
            *places = places_of_other_job(tx, id)?;
        }
        let keys = verdicts::not_passed(tx, id, self.judged_through)?;
        let mut to_route = Vec::new();
        for key in slice.take(keys) {
            self.judged_through = key;
            if let Some(event) = judge_again(tx, &self.keys, key, now)? {
                self.released += 1;
                to_route.extend((!event.history).then_some(event));
            }
        }
        // This comes after the verdict is stored, because a route's query may test it.
        route(tx, &routing::open(tx, locks)?, &endpoint, &to_route, *places, now)?;

        if !slice.is_cut_short() {
            verdicts::set_judged_with(tx, id, &self.keys)?;
        } else if places.is_none() {
            *places = Some(queue::reserve_places(tx)?);
        }
        Ok(())
    }

    pub(crate) fn count_left(&self, db: &Connection, id: EndpointId) -> Result<u64> {
        verdicts::count_not_passed(db, id, self.judged_through)
    }
}

/// Two jobs that share their places release events in one order.
fn places_of_other_job(db: &Connection, id: EndpointId) -> Result<Option<Places>> {
    Ok(jobs::all(db)?.into_iter().find_map(|(_, job)| match job {
        Job::Judge { endpoint, places } if endpoint == id => places,
        _ => None,
    }))
}

/// Returns the event if this released it.
fn judge_again(tx: &Tx, keys: &Keys, key: EventKey, now: Timestamp) -> Result<Option<Event>> {
    let (event, detail_row) = (events::get(tx, key)?, events::detail_row(tx, key)?);
    let body = events::body(tx, key)?;
    let arrival =
        Arrival { received_at: event.received_at, provider_time: detail_row.provider_time };
    let verdict = keys.judge(event.scheme, &detail_row.headers, &body, arrival);
    if verdict.signature == event.signature {
        return Ok(None);
    }

    let hold = match (event.hold, verdict.hold) {
        _ if detail_row.released_at.is_some() => None,
        (Some(_), None) if receipts::claim(tx, key)? => None,
        (Some(_), None) => Some(Hold::Superseded),
        (None, Some(hold)) => {
            queue::withdraw(tx, key, now)?;
            // A good copy with this id may then still be stored.
            receipts::replace_copy(
                tx,
                key,
                &signed_copy(event.scheme, &detail_row.headers, &body),
            )?;
            Some(hold)
        }
        (_, hold) => hold,
    };
    verdicts::set(tx, key, Verdict { hold, ..verdict })?;
    Ok((event.hold.is_some() && hold.is_none()).then_some(event))
}

fn route(
    tx: &Tx,
    routes: &[RouteRow],
    endpoint: &EndpointRow,
    released: &[Event],
    places: Option<Places>,
    now: Timestamp,
) -> Result<()> {
    let candidates: Vec<_> = released.iter().map(Into::into).collect();
    let takers = routing::assign(tx, routes, &candidates, now)?;
    routing::count_passed_over(tx, routes, endpoint, &takers)?;
    for (event, takers) in released.iter().zip(takers) {
        for route in takers {
            if !queue::has_had(tx, route, event.key)? {
                queue::push(tx, route, event.key, Cause::Verdict(places), now)?;
            }
        }
    }
    Ok(())
}

/// Lifts the hold. The verdict stays what it was.
pub(crate) fn release(tx: &Tx, key: EventKey, now: Timestamp) -> Result<()> {
    if events::get(tx, key)?.origin == Origin::Pulled {
        receipts::claim(tx, key)?;
    }
    verdicts::set_released(tx, key, now)
}
