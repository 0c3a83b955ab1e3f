//! Chooses the events that a type's shape rests on, and says which they are.

use std::collections::BTreeSet;

use rand::{SeedableRng, rngs::StdRng, seq::index};

use super::{NOT_FROM_PROVIDER, reading::Reading, term_for};
use crate::{
    domain::{
        Error, ErrorCode, EventKey, Result, Seek, ShapeChange, Timestamp, TypeShape, excerpt,
        query::Query,
        shape::{self, Change, MAX_DEPTH, MAX_FIELDS, MAX_KEY_BYTES, Position},
    },
    store::{
        Connection,
        search::{Search, types},
    },
};

/// A sample has the newest events, so that it shows a recent change, and others from any time.
const NEWEST_EVENTS: usize = 50;
const RANDOM_EVENTS: usize = 2000;
const SAMPLE_BYTES: usize = 24 << 20;
/// To find the exact event of a change, Creel reads this many events in the gap that the sample has
/// there, and repeats that in the smaller gap.
const PROBES: usize = 7;
const PROBING_ROUNDS: usize = 8;
const PROBING_BYTES: usize = 8 << 20;

type Timeline = [(Timestamp, EventKey)];

/// `narrowing` is a query that the events must match too.
pub(crate) fn shape(
    db: &Connection,
    event_type: Option<&str>,
    narrowing: &str,
    now: Timestamp,
) -> Result<TypeShape> {
    Query::check(narrowing)?;
    let search = |query: &str| Query::parse(query, now).map(Search::of);
    let mut query = format!("{} {narrowing}", term_for(event_type)).trim_end().to_owned();
    let all = search(&query)?.count(db, Seek::Newest)?;
    let from_provider = format!("{query} {NOT_FROM_PROVIDER}");
    let mut events = types::timeline(db, &search(&from_provider)?)?;
    match events.len() as u64 {
        _ if all == 0 => return Err(no_events(event_type, narrowing)),
        // A new user may have only samples.
        0 => events = types::timeline(db, &search(&query)?)?,
        found if found < all => query = from_provider,
        _ => {}
    }

    let mut reading = Reading::default();
    let keys = |positions: Vec<Position>| positions.into_iter().map(|at| (at, events[at].1));
    reading.read(db, keys(sample(events.len())), SAMPLE_BYTES)?;
    let mut changes = shape::changes(reading.survey.shape());
    for _ in 0..PROBING_ROUNDS {
        let before = reading.positions.len();
        let probes = changes.iter().flat_map(|change| probes(change, &reading.positions)).collect();
        reading.read(db, keys(probes), SAMPLE_BYTES + PROBING_BYTES)?;
        if reading.positions.len() == before {
            break;
        }
        changes = shape::changes(reading.survey.shape());
    }

    let changes = changes.into_iter().map(|it| dated(it, &events, &reading.positions)).collect();
    let (basis, surveyed) = (basis(&mut reading, events.len(), all), reading.surveyed());
    let root = reading.survey.shape();
    Ok(TypeShape {
        query,
        events: surveyed as u64,
        fields: shape::fields(root, |position| events[position].0),
        changes,
        typescript: shape::typescript(root, event_type, &basis),
        json_schema: shape::json_schema(root, event_type, &basis)?,
        basis,
    })
}

/// In the order to read them in, so that a sample that ends early is still a fair one. The seed is
/// fixed, so the same events give the same answer.
fn sample(events: usize) -> Vec<Position> {
    let random = index::sample(&mut StdRng::seed_from_u64(0), events, events.min(RANDOM_EVENTS));
    (0..events).rev().take(NEWEST_EVENTS).chain(random).collect()
}

/// Some of the events inside a change that have not been read, evenly spread.
fn probes(change: &Change, read: &BTreeSet<Position>) -> Vec<Position> {
    let unread = Vec::from_iter((change.before..change.after).filter(|at| !read.contains(at)));
    let step = unread.len().div_ceil(PROBES).max(1);
    unread.into_iter().skip(step / 2).step_by(step).collect()
}

fn dated(change: Change, events: &Timeline, read: &BTreeSet<Position>) -> ShapeChange {
    let Change { field, before, after } = change;
    let is_exact = read.range(before..after).count() == after - before;
    let ((_, before), (at, after)) = (events[before], events[after]);
    ShapeChange { field, before, after, at, is_exact }
}

fn basis(reading: &mut Reading, events: usize, all: u64) -> String {
    let count = |number: usize| format!("{number} event{}", if number == 1 { "" } else { "s" });
    let used = count(reading.surveyed());
    let mut sentences = vec![match reading.positions.len() < events {
        true => format!("Based on a sample of {used} out of {events}."),
        false => format!("Based on {used}."),
    }];
    if let left_out @ 1.. = (all as usize).saturating_sub(events) {
        sentences.push(format!("Left out as edited, composed or held: {}.", count(left_out)));
    }
    if reading.without_fields > 0 {
        let these = count(reading.without_fields);
        sentences.push(format!("Left out as neither JSON nor a form: {these}."));
    }
    if reading.survey.shape().is_partial() {
        sentences.push(format!(
            "Some fields are left out, because the limits are {MAX_FIELDS} fields, {MAX_DEPTH} \
             levels and {MAX_KEY_BYTES} bytes for a key."
        ));
    }
    sentences.join(" ")
}

fn no_events(event_type: Option<&str>, narrowing: &str) -> Error {
    let which = if narrowing.trim().is_empty() { "event" } else { "event that matches the query" };
    let message = match event_type {
        Some(name) => format!("No {which} has the type \"{}\".", excerpt(name)),
        None => format!("No {which} lacks a type."),
    };
    Error::new(ErrorCode::NotFound, message, "List the types to see their names.")
}
