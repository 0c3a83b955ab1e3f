//! The two ways out of a hold: a corrected secret, and the user's word.

use rusqlite::params;

use super::{
    Queries, Topic, Tx,
    endpoints::EndpointRow,
    events, intake,
    queue::{self, Cause},
    routing,
};
use crate::{
    EventKey, Hold, Origin, Rejudged, Result, Timestamp,
    locks::Locks,
    signature::{Arrival, Keys},
};

/// Judges every event that has not passed yet under `keys`, as of its arrival. Those that pass
/// join their queues. Unchecked ones that fail are held, before anything can sign them.
pub(crate) fn judge_again(
    tx: &Tx,
    locks: &Locks,
    endpoint: &EndpointRow,
    keys: &Keys,
    now: Timestamp,
) -> Result<Rejudged> {
    if keys.is_empty() {
        return Ok(Rejudged::default());
    }
    // A stale event is known to be authentic, and no other secret changes that.
    let candidates: Vec<EventKey> = tx.all(
        "SELECT key FROM events INDEXED BY events_to_judge_again
         WHERE endpoint_id = ? AND signature IN ('invalid', 'unchecked')
             AND coalesce(hold, '') NOT IN ('provider_error', 'unreadable') ORDER BY key",
        [endpoint.id],
        |row| row.get(0),
    )?;
    let routes = routing::open(tx, locks)?;
    let (mut released, mut to_route) = (0, Vec::new());

    for key in candidates {
        let (event, particulars) = (events::get(tx, key)?, events::particulars(tx, key)?);
        let body = events::body(tx, key)?;
        let arrival =
            Arrival { received_at: event.received_at, provider_time: particulars.provider_time };
        let verdict = keys.judge(event.scheme, &particulars.headers, &body, arrival);
        if verdict.signature == event.signature {
            continue;
        }

        let hold = match (event.hold, verdict.hold) {
            _ if particulars.released_at.is_some() => None,
            (Some(_), None) if intake::claim(tx, key)? => {
                to_route.extend((!event.history).then(|| event.clone()));
                released += 1;
                None
            }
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
    }

    // Only now, since a route's query may ask for the verdict.
    let candidates: Vec<_> = to_route.iter().map(Into::into).collect();
    let takers = routing::assign(tx, &routes, &candidates, now)?;
    routing::count_passed_over(tx, &routes, endpoint, &takers)?;
    for (event, takers) in to_route.iter().zip(takers) {
        for route in takers {
            if !queue::has_had(tx, route, event.key)? {
                queue::push(tx, route, event.key, Cause::Verdict, now)?;
            }
        }
    }
    Ok(Rejudged { released, still_held: events::count_held(tx, endpoint.id)? })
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
