//! What the user can do to a route's queue. The dead letters that made a route pause itself count
//! as the head of its queue until it is resumed.

use super::retry::retry;
use crate::{
    domain::{
        Error, ErrorCode, EventKey, ForwardId, Result, RouteId, RouteRow, RouteSettings,
        SealedParts, Timestamp, masked_url,
    },
    store::{
        Tx,
        queue::{self, dead_letters, routes},
    },
};

pub(crate) fn resume(tx: &Tx, id: RouteId, now: Timestamp) -> Result<()> {
    let route = routes::get(tx, id)?;
    if !route.paused_by().is_empty() {
        retry(tx, route.paused_by().to_vec(), now)?;
        routes::tally(tx, id, 0, &[])?;
    }
    if route.paused || !route.saved {
        routes::set_problem(tx, id, None)?;
    }
    routes::set_paused(tx, id, false)
}

/// Pauses the route, and gives the head of its queue one attempt.
pub(crate) fn step(tx: &Tx, id: RouteId, now: Timestamp) -> Result<()> {
    retry(tx, routes::get(tx, id)?.paused_by().to_vec(), now)?;
    match routes::step(tx, id)? {
        true => Ok(()),
        false => Err(Error::new(
            ErrorCode::NotFound,
            "Nothing is queued.",
            "Wait for an event, or replay one.",
        )),
    }
}

/// Returns the forward that it skipped.
pub(crate) fn skip(tx: &Tx, id: RouteId, event: EventKey, now: Timestamp) -> Result<ForwardId> {
    let waiting = dead_letters::among(tx, routes::get(tx, id)?.paused_by())?;
    let forward = match waiting.into_iter().find(|&(_, key)| key == event) {
        Some((dead_letter, _)) => dead_letter,
        None => queue::find(tx, id, event)?.ok_or_else(left_the_queue)?,
    };
    queue::pass(tx, id, forward, now).map(|()| forward)
}

pub(crate) fn left_the_queue() -> Error {
    Error::new(ErrorCode::NotFound, "That event is no longer in the queue.", "See its attempts.")
}

/// Writes the saved route `id`, or a new one. [`refuse_twin`] must pass in the same transaction.
pub(crate) fn save(
    tx: &Tx,
    id: Option<RouteId>,
    settings: &RouteSettings,
    sealed: &SealedParts,
) -> Result<RouteId> {
    let before = id.map(|id| routes::get(tx, id)).transpose()?;
    let id = routes::put(tx, id, true, settings, sealed)?;
    match before {
        Some(before) => after_edit(tx, &before, settings)?,
        None => routes::set_passed_over(tx, id, Some(0))?,
    }
    routes::set_warning(tx, id, None).map(|()| id)
}

/// Fails if a saved route other than `id` sends the same events to the same target.
pub(crate) fn refuse_twin(tx: &Tx, id: Option<RouteId>, ours: &RouteSettings) -> Result<()> {
    let is_twin = |RouteRow { id: other, saved, settings: theirs, .. }: &RouteRow| {
        *saved && Some(*other) != id && theirs.target == ours.target && theirs.has_filters_of(ours)
    };
    if routes::all(tx)?.iter().any(is_twin) {
        let message =
            format!("A route already sends these events to {}.", masked_url(&ours.target));
        return Err(Error::new(ErrorCode::Conflict, message, "Edit or remove that one."));
    }
    Ok(())
}

/// Clears the parts of the route's status that the edit has made untrue.
pub(crate) fn after_edit(tx: &Tx, before: &RouteRow, new: &RouteSettings) -> Result<()> {
    let (id, old) = (before.id, &before.settings);
    if old.target != new.target {
        queue::forget_failures(tx, id)?;
        if before.paused_by().is_empty() {
            routes::tally(tx, id, 0, &[])?;
            routes::set_problem(tx, id, None)?;
        }
    }
    if !old.has_filters_of(new) {
        routes::set_passed_over(tx, id, Some(0))?;
    }
    if old.max_age_ms != new.max_age_ms {
        routes::set_too_old(tx, id, 0)?;
    }
    Ok(())
}
