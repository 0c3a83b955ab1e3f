//! Which events are past the limits.

use std::{collections::BTreeSet, time::Duration};

use crate::{
    domain::{EventKey, Result, Retention, Timestamp},
    store::{
        Connection,
        retention::{deletion, space},
    },
};

const DAY: Duration = Duration::from_hours(24);
/// A deletion aims this share of the limit below it. That covers the error of the estimate, and
/// leaves room for new events until the next deletion.
const MARGIN: f64 = 0.05;
/// Events may always take this share of the limit, however much the rest of the database takes.
const MIN_SHARE_FOR_EVENTS: f64 = 0.25;

/// The unprotected events that are past either limit, oldest first.
pub(crate) fn past(db: &Connection, limits: Retention, now: Timestamp) -> Result<Vec<EventKey>> {
    let mut keys = BTreeSet::new();
    if let Some(days) = limits.days {
        keys.extend(deletion::older_than(db, now - DAY * days)?);
    }
    if let Some(limit) = limit_in_bytes(limits)
        && is_too_large(db, limits)?
    {
        let more = beyond_size(db, limit as f64, &keys, now - DAY)?;
        keys.extend(more);
    }
    Ok(keys.into_iter().collect())
}

pub(super) fn limit_in_bytes(limits: Retention) -> Option<u64> {
    limits.megabytes.map(|megabytes| u64::from(megabytes) << 20)
}

/// Unlike [`past`], this does not read the events.
pub(super) fn is_too_large(db: &Connection, limits: Retention) -> Result<bool> {
    Ok(space::used_bytes(db)? > limit_in_bytes(limits).unwrap_or(u64::MAX))
}

/// Returns the oldest unprotected events that must be deleted in addition to `too_old`. If no
/// deletion could reach the limit, those since `recent` are kept.
fn beyond_size(
    db: &Connection,
    limit: f64,
    too_old: &BTreeSet<EventKey>,
    recent: Timestamp,
) -> Result<Vec<EventKey>> {
    let fixed = space::fixed_bytes(db)?;
    let allowed = (limit - fixed as f64).max(limit * MIN_SHARE_FOR_EVENTS);
    let of_events = space::used_bytes(db)?.saturating_sub(fixed);
    if of_events as f64 <= allowed {
        return Ok(Vec::new());
    }
    let mut events = space::footprints(db, of_events)?;
    events.retain(|event| !too_old.contains(&event.key));
    let mut left: f64 = events.iter().map(|event| event.bytes).sum();
    if left <= allowed {
        return Ok(Vec::new());
    }
    events.retain(|event| {
        let goes = !event.is_protected && left > allowed - limit * MARGIN;
        left -= if goes { event.bytes } else { 0.0 };
        goes
    });
    events.retain(|event| left <= allowed || event.stored_at < recent);
    Ok(events.into_iter().map(|event| event.key).collect())
}
