//! Counts the events of a search by their type.

use rusqlite::{Connection, Row};

use super::{
    Search,
    plan::{Lead, Plan},
    sql,
};
use crate::{
    domain::{EventKey, ForwardState, Result, Seek, Timestamp},
    store::db::Queries,
};

/// Events of one type in one state. Several groups can have the same of both.
pub(crate) struct Group {
    pub(crate) event_type: Option<String>,
    pub(crate) forward: ForwardState,
    pub(crate) events: u64,
    pub(crate) first_at: Timestamp,
    pub(crate) last_at: Timestamp,
    pub(crate) latest: EventKey,
}

pub(crate) fn groups(db: &Connection, search: &Search) -> Result<Vec<Group>> {
    const TOTALS: &str = "count(*), min(l.happened_at), max(l.happened_at), max(l.key)";
    let mut groups = Vec::new();
    for mut plan in Plan::for_each_part(db, search, Seek::Newest)? {
        let (fields, grouping) = match plan.shelves {
            None => ("l.type, l.forward", "1, 2"),
            Some(_) => (
                "(SELECT type FROM shelves WHERE id = l.shelf),
                 (SELECT forward FROM shelves WHERE id = l.shelf)",
                "l.shelf",
            ),
        };
        // The index has the events shelf by shelf, so SQLite need not sort them.
        if plan.shelves.is_some() && plan.lead == Lead::All {
            plan.lead = Lead::Shelves;
        }
        let select = sql::all(&plan, &format!("{fields}, {TOTALS}"));
        let text = format!("{} GROUP BY {grouping}", select.text);
        groups.append(&mut db.all(&text, select.params(), group)?);
    }
    Ok(groups)
}

/// When each event happened, oldest first.
pub(crate) fn timeline(db: &Connection, search: &Search) -> Result<Vec<(Timestamp, EventKey)>> {
    let mut events = search.select(db, "l.happened_at, l.key", |row: &Row| row.try_into())?;
    events.sort();
    Ok(events)
}

fn group(row: &Row) -> rusqlite::Result<Group> {
    let (event_type, forward, events, first_at, last_at, latest) = row.try_into()?;
    Ok(Group { event_type, forward, events, first_at, last_at, latest })
}
