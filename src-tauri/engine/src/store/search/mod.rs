//! The one matcher: finds the events of a query.

mod full_text;
pub(crate) mod histogram;
mod narrow;
mod plan;
mod sql;
pub(crate) mod suggestions;
pub(crate) mod types;

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use plan::Plan;
use rusqlite::{Connection, Row};

use crate::{
    domain::{EndpointId, Event, EventFilter, EventKey, Result, Seek, Timestamp, query::Query},
    store::{
        db::{MapRow, Queries},
        events,
    },
};

/// A page is searched for in ranges of keys, which grow by this factor as long as each search is
/// quick.
const GROWTH: i64 = 4;
const QUICK_STEP_TIME: Duration = Duration::from_millis(20);

type Keys = RangeInclusive<i64>;

/// An [`EventFilter`] that has been parsed. The default picks every event.
#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    pub(crate) query: Query,
    pub(crate) endpoint: Option<EndpointId>,
    /// Only a search among chosen keys is sure to see what its own transaction has written.
    pub(crate) keys: Option<Vec<EventKey>>,
}

impl Search {
    pub(crate) fn new(filter: EventFilter, now: Timestamp) -> Result<Self> {
        let EventFilter { query, endpoint, keys } = filter;
        Ok(Self { query: Query::parse(&query, now)?, endpoint, keys })
    }

    pub(crate) fn of(query: Query) -> Self {
        Self { query, ..Self::default() }
    }

    /// Returns the keys in order of their distance from where `seek` starts.
    pub(crate) fn keys(&self, db: &Connection, seek: Seek, limit: u32) -> Result<Vec<EventKey>> {
        self.keys_while(db, seek, limit, || true).map(|(keys, _)| keys)
    }

    /// Like [`Self::keys`], and also returns where to continue if the time ran out.
    pub(crate) fn keys_while(
        &self,
        db: &Connection,
        seek: Seek,
        limit: u32,
        has_time: impl Fn() -> bool,
    ) -> Result<(Vec<EventKey>, Option<Seek>)> {
        let (mut plans, is_upward) =
            (Plan::for_each_part(db, self, seek)?, matches!(seek, Seek::After(_)));
        if !is_upward {
            plans.reverse();
        }
        let (mut found, mut go_on) = (Vec::new(), None);
        for plan in &plans {
            let (mut left, mut width) = (plan.range.clone(), plan.first_width());
            while !left.is_empty() && found.len() < limit as usize {
                if go_on.is_some() && !has_time() {
                    return Ok((found, go_on));
                }
                let (&first, &last, began) = (left.start(), left.end(), Instant::now());
                let stretch;
                if is_upward {
                    let end = last.min(first + width - 1);
                    (stretch, left) = (first..=end, end + 1..=last);
                    go_on = Some(Seek::After(EventKey(end)));
                } else {
                    let end = first.max(last - width + 1);
                    (stretch, left) = (end..=last, first..=end - 1);
                    go_on = Some(Seek::Before(EventKey(end)));
                }
                let page = sql::page(plan, stretch, is_upward, limit - found.len() as u32);
                found.extend(
                    db.all(&page.text, page.params(), |row: &Row| row.get::<_, EventKey>(0))?,
                );
                width *= if began.elapsed() < QUICK_STEP_TIME { GROWTH } else { 1 };
            }
        }
        Ok((found, None))
    }

    /// Returns a page of the events themselves, newest first.
    pub(crate) fn page(&self, db: &Connection, seek: Seek, limit: u32) -> Result<Vec<Event>> {
        events::newest_first(db, self.keys(db, seek, limit)?)
    }

    /// Oldest first.
    pub(crate) fn all_keys(&self, db: &Connection) -> Result<Vec<EventKey>> {
        let mut keys = self.select(db, "l.key", |row: &Row| row.get(0))?;
        keys.sort_unstable();
        Ok(keys)
    }

    pub(crate) fn count(&self, db: &Connection, seek: Seek) -> Result<u64> {
        let count = |plan: &Plan| {
            if matches!(seek, Seek::Newest)
                && let Some(count) = plan.known_count(db)?
            {
                return Ok(count);
            }
            let all = sql::all(plan, "count(*)");
            db.value::<u64>(&all.text, all.params())
        };
        Plan::for_each_part(db, self, seek)?.iter().map(count).sum()
    }

    /// In any order. `columns` can use `l.key` and `l.happened_at`. An aggregate gives a row for
    /// each part of the search, and none if nothing can match.
    pub(crate) fn select<T>(
        &self,
        db: &Connection,
        columns: &str,
        mut map: impl MapRow<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::new();
        for plan in Plan::for_each_part(db, self, Seek::Newest)? {
            let all = sql::all(&plan, columns);
            found.append(&mut db.all(&all.text, all.params(), &mut map)?);
        }
        Ok(found)
    }
}
