//! The two ways out of a hold: a corrected secret, and the user's word.

use rusqlite::{Connection, params};

use super::{
    Queries, Slice, Topic, Tx,
    endpoints::{self, EndpointRow},
    events, intake,
    jobs::{self, Job, Places},
    queue::{self, Cause},
    routes::RouteRow,
    routing,
};
use crate::{
    EndpointId, ErrorCode, Event, EventKey, Hold, Origin, Result, Timestamp,
    locks::Locks,
    signature::{Arrival, Keys},
};

/// The events of the endpoint `?1` after the key `?2` that another secret could judge otherwise.
/// A stale event is known to be authentic, and no other secret changes that.
const NOT_PASSED: &str = "FROM events INDEXED BY events_to_judge_again
    WHERE endpoint_id = ?1 AND key > ?2 AND signature IN ('invalid', 'unchecked')
        AND coalesce(hold, '') NOT IN ('provider_error', 'unreadable')";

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
        if self.keys.is_empty() || newest_secret(tx, id)? != self.newest_secret {
            return Ok(());
        }
        if places.is_none() {
            *places = places_of_other_job(tx, id)?;
        }
        let sql = format!("SELECT key {NOT_PASSED} ORDER BY key LIMIT ?3");
        let keys =
            tx.all(&sql, params![id, self.judged_through, Slice::LIMIT], |row| row.get(0))?;
        let mut to_route = Vec::new();
        for key in slice.take(keys) {
            self.judged_through = key;
            if let Some(event) = judge_again(tx, &self.keys, key, now)? {
                self.released += 1;
                to_route.extend((!event.history).then_some(event));
            }
        }
        // Only now, since a route's query may ask for the verdict.
        route(tx, &routing::open(tx, locks)?, &endpoint, &to_route, *places, now)?;

        if !slice.is_cut_short() {
            let sql = "UPDATE endpoints SET judged_with = ? WHERE id = ?";
            tx.run(sql, params![self.keys.fingerprint(), id])?;
        } else if places.is_none() {
            *places = Some(queue::reserve_places(tx)?);
        }
        Ok(())
    }

    pub(crate) fn count_left(&self, db: &Connection, id: EndpointId) -> Result<u64> {
        db.value(&format!("SELECT count(*) {NOT_PASSED}"), params![id, self.judged_through])
    }
}

/// The id of the endpoint's newest saved secret.
pub(crate) fn newest_secret(db: &Connection, id: EndpointId) -> Result<Option<i64>> {
    db.value("SELECT max(id) FROM signing_secrets WHERE endpoint_id = ?", [id])
}

/// Whether a [`Judge`] with these keys would change nothing.
pub(crate) fn are_settled(db: &Connection, id: EndpointId, keys: &Keys) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM endpoints WHERE id = ? AND judged_with = ?)";
    db.value(sql, params![id, keys.fingerprint()])
}

/// Belongs in each transaction that stores events which `keys` have judged.
pub(crate) fn note_keys_used(tx: &Tx, id: EndpointId, keys: &Keys) -> Result<()> {
    let sql = "UPDATE endpoints SET judged_with = NULL WHERE id = ? AND judged_with <> ?";
    tx.run(sql, params![id, keys.fingerprint()]).map(drop)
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
    let (event, particulars) = (events::get(tx, key)?, events::particulars(tx, key)?);
    let body = events::body(tx, key)?;
    let arrival =
        Arrival { received_at: event.received_at, provider_time: particulars.provider_time };
    let verdict = keys.judge(event.scheme, &particulars.headers, &body, arrival);
    if verdict.signature == event.signature {
        return Ok(None);
    }

    let hold = match (event.hold, verdict.hold) {
        _ if particulars.released_at.is_some() => None,
        (Some(_), None) if intake::claim(tx, key)? => None,
        (Some(_), None) => Some(Hold::Superseded),
        (None, Some(hold)) => {
            queue::withdraw(tx, key, now)?;
            intake::disclaim(tx, key, event.scheme, &particulars.headers, &body)?;
            Some(hold)
        }
        (_, hold) => hold,
    };
    tx.run(
        "UPDATE events SET signature = ?, key_reading = ?, hold = ? WHERE key = ?",
        params![verdict.signature, verdict.reading, hold, key],
    )?;
    tx.touch(Topic::Events);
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
        intake::claim(tx, key)?;
    }
    tx.run("UPDATE events SET hold = NULL, released_at = ? WHERE key = ?", params![now, key])?;
    tx.touch(Topic::Events);
    Ok(())
}
