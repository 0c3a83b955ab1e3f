use std::{cmp::Reverse, collections::HashMap};

use super::term_for;
use crate::{
    domain::{ForwardState, Result, TypeList, TypeSummary},
    store::{
        Connection,
        search::{Search, types},
    },
};

/// Anyone who can reach a local endpoint can make up types.
const MAX_TYPES: usize = 5000;

pub(crate) fn list(db: &Connection, search: &Search) -> Result<TypeList> {
    let mut by_name = HashMap::new();
    for group in types::groups(db, search)? {
        let summary = by_name.entry(group.event_type.clone()).or_insert_with(|| TypeSummary {
            term: term_for(group.event_type.as_deref()),
            event_type: group.event_type,
            events: 0,
            first_at: group.first_at,
            last_at: group.last_at,
            latest: group.latest,
            ok: 0,
            dead: 0,
            queued: 0,
            held: 0,
        });
        summary.events += group.events;
        summary.first_at = summary.first_at.min(group.first_at);
        summary.last_at = summary.last_at.max(group.last_at);
        summary.latest = summary.latest.max(group.latest);
        match group.forward {
            ForwardState::Ok => summary.ok += group.events,
            ForwardState::Dead => summary.dead += group.events,
            ForwardState::Queued => summary.queued += group.events,
            ForwardState::Held => summary.held += group.events,
            ForwardState::Skipped | ForwardState::None => {}
        }
    }
    let mut types = Vec::from_iter(by_name.into_values());
    types.sort_by_key(|summary| (Reverse(summary.events), Reverse(summary.latest)));
    let left_out = types.split_off(types.len().min(MAX_TYPES)).len() as u64;
    types.sort_by(|a, b| a.event_type.cmp(&b.event_type));
    Ok(TypeList { types, left_out })
}
