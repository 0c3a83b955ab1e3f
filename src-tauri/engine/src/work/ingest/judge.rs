//! The two ways out of a hold: a corrected secret, and a release by the user.

use super::{
    copies::{forwardable_copy, signed_copy},
    routing,
};
use crate::{
    domain::{
        EndpointId, EndpointRow, ErrorCode, Event, EventKey, Hold, Job, Origin, Places, Request,
        Result, RouteRow, Scheme, Timestamp,
        signature::{Arrival, Verdict, Verifier},
        tokens,
    },
    store::{
        Connection, Slice, Tx, endpoints,
        events::{self, DetailRow, receipts, requests, verdicts},
        queue::{self, Cause, jobs},
    },
    work::core::Core,
};

/// Judges every event of an endpoint that has not passed yet, as of its arrival. Those that pass
/// join their queues. Unchecked ones that fail are held, before anything can sign them.
pub(crate) struct Judge {
    verifier: Verifier,
    /// The endpoint's newest saved secret when the keys were read.
    newest_secret: Option<i64>,
    judged_through: EventKey,
    pub(crate) released: u64,
}

impl Judge {
    pub(crate) fn new(verifier: Verifier, newest_secret: Option<i64>) -> Self {
        Self { verifier, newest_secret, judged_through: EventKey::default(), released: 0 }
    }

    /// If it needs more slices, it reserves `places`, so that events which arrive in the meantime
    /// are queued behind all that it releases.
    pub(crate) fn work(
        &mut self,
        tx: &Tx,
        slice: &Slice,
        core: &Core,
        (id, places): (EndpointId, &mut Option<Places>),
    ) -> Result<()> {
        let now = core.now();
        let endpoint = match endpoints::get(tx, id) {
            Err(error) if error.code == ErrorCode::NotFound => return Ok(()),
            endpoint => endpoint?,
        };
        // A newer secret has a job of its own.
        if self.verifier.keys.is_empty() || verdicts::newest_secret(tx, id)? != self.newest_secret {
            return Ok(());
        }
        if places.is_none() {
            *places = places_of_other_job(tx, id)?;
        }
        let keys = verdicts::not_passed(tx, id, self.judged_through)?;
        let mut to_route = Vec::new();
        for key in slice.take(keys) {
            self.judged_through = key;
            if let Some(event) = judge_again(tx, core, &self.verifier, key)? {
                self.released += 1;
                to_route.extend((!event.history).then_some(event));
            }
        }
        // This comes after the verdict is stored, because a route's query may test it.
        route(tx, &routing::open(tx, &core.locks)?, &endpoint, &to_route, *places, now)?;

        if !slice.is_cut_short() {
            verdicts::set_judged_with(tx, id, self.verifier.fingerprint())?;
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
fn judge_again(tx: &Tx, core: &Core, verifier: &Verifier, key: EventKey) -> Result<Option<Event>> {
    let (event, stored) = (events::get(tx, key)?, events::detail_row(tx, key)?);
    let body = events::body(tx, key)?;
    let (scheme, mut request, verdict) = new_verdict(core, verifier, &event, &stored, &body)?;
    let is_unchanged = (verdict.signature, scheme) == (event.signature, event.scheme)
        && (verdict.hold == event.hold || stored.released_at.is_some())
        && request == stored.request;
    // It is never signed, so there is no reason to hold it now for another vendor's secret, or
    // because this process does not let through what an earlier run did.
    let stays_unverified = event.unverified
        && event.hold.is_none()
        && !verdict.is_authentic()
        && (stored.request.was_let_through || !verifier.keys.are_meant_for(scheme));
    if is_unchanged || stays_unverified {
        return Ok(None);
    }

    if verifier.has_let_through(verdict) {
        request.let_through();
    }
    let forwardable = forwardable_copy(scheme, &request, &body);
    let hold = match (event.hold, verdict.hold) {
        _ if stored.released_at.is_some() => None,
        (Some(_), None) if receipts::claim(tx, key, &forwardable)? => None,
        (Some(_), None) => Some(Hold::Superseded),
        (None, Some(hold)) => {
            queue::withdraw(tx, key, core.now())?;
            // A good copy with this id may then still be stored.
            let held_copy = [signed_copy(scheme, &stored.headers, &body), forwardable].concat();
            receipts::replace_copy(tx, key, &held_copy)?;
            Some(hold)
        }
        (_, hold) => hold,
    };
    verdicts::set(tx, key, Verdict { hold, ..verdict })?;
    if scheme != event.scheme {
        verdicts::set_scheme(tx, key, scheme)?;
    }
    if request != stored.request {
        requests::put(tx, key, &request)?;
    }
    Ok((event.hold.is_some() && hold.is_none()).then_some(event))
}

/// A local endpoint may have gained a scheme or a public URL since the event arrived.
fn new_verdict(
    core: &Core,
    verifier: &Verifier,
    event: &Event,
    stored: &DetailRow,
    body: &[u8],
) -> Result<(Scheme, Request, Verdict)> {
    let mut headers = stored.headers.clone();
    if let Some(sealed) = &stored.request.token {
        tokens::put_back(&mut headers, Some(&core.vault.unseal_unlocked(sealed)?));
    }
    let scheme = verifier.recognise(&headers).filter(|_| event.posted).unwrap_or(event.scheme);
    let arrival = Arrival::of(event, stored.provider_time);
    let judge = |mut request: Request| {
        request.respell_url(&verifier.keys, scheme, &headers, body);
        let path = request.path.as_deref();
        let verdict = verifier.judge(scheme, (&headers, path), request.covered(body), arrival);
        (scheme, request, verdict)
    };

    let as_stored = judge(stored.request.clone());
    let local = verifier.local.as_ref().filter(|_| !event.mailed);
    let Some((local, path)) = local.zip(event.path.as_deref()) else {
        return Ok(as_stored);
    };
    let public_url = Some(local.reception.url_of(path, event.query.as_deref(), &headers));
    if as_stored.2.is_authentic() || public_url == stored.request.public_url {
        return Ok(as_stored);
    }
    let moved = judge(Request { public_url, ..stored.request.clone() });
    let is_better = moved.2.is_authentic() || local.reception.public_url.is_some();
    Ok(if is_better { moved } else { as_stored })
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

/// Lifts the hold, and lets Creel sign the event. The verdict stays what it was.
pub(crate) fn release(tx: &Tx, key: EventKey, now: Timestamp) -> Result<()> {
    let event = events::get(tx, key)?;
    if event.origin == Origin::Pulled && event.hold.is_some() {
        let (request, body) = (events::detail_row(tx, key)?.request, events::body(tx, key)?);
        receipts::claim(tx, key, &forwardable_copy(event.scheme, &request, &body))?;
    }
    verdicts::set_released(tx, key, now)
}
