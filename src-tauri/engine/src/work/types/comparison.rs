//! Compares the shape of a failing event with that of the events that the handler accepted.

use super::{NOT_FROM_PROVIDER, reading::Reading, term_for};
use crate::{
    domain::{
        EventKey, ForwardState, Result, Seek, ShapeComparison, Timestamp, query::Query, shape,
    },
    store::{Connection, events, search::Search},
};

const ACCEPTED_EVENTS: u32 = 200;
const ACCEPTED_BYTES: usize = 8 << 20;
const MAX_DIFFERENCES: usize = 20;

/// `None` if the event is not failing, or there is nothing to compare.
pub(crate) fn compare_with_accepted(
    db: &Connection,
    key: EventKey,
    now: Timestamp,
) -> Result<Option<ShapeComparison>> {
    let event = events::get(db, key)?;
    let is_being_retried = event.forward == ForwardState::Queued && event.retry_at.is_some();
    if event.forward != ForwardState::Dead && !is_being_retried {
        return Ok(None);
    }
    let query = format!("{} forward:ok {NOT_FROM_PROVIDER}", term_for(event.event_type.as_deref()));
    let search = Search::of(Query::parse(&query, now)?);
    let keys = search.keys(db, Seek::Newest, ACCEPTED_EVENTS)?;

    let (mut accepted, mut own) = (Reading::default(), Reading::default());
    accepted.read(db, keys.iter().copied().enumerate(), ACCEPTED_BYTES)?;
    own.read(db, [(0, key)], usize::MAX)?;
    if accepted.surveyed() == 0 || own.surveyed() == 0 {
        return Ok(None);
    }
    let mut differences = shape::differences(accepted.survey.shape(), own.survey.shape());
    let left_out = differences.split_off(differences.len().min(MAX_DIFFERENCES)).len() as u64;
    Ok(Some(ShapeComparison {
        accepted: accepted.surveyed() as u64,
        newest_accepted: keys[0],
        differences,
        left_out,
    }))
}
