//! Finding events. Dropping one of these futures stops its search.

use std::time::Duration;

use super::Engine;
use crate::{
    domain::{
        Completion, Event, EventFilter, EventKey, Finds, Histogram, QueryHint, Result, Seek, View,
        ViewId, query::Query,
    },
    store::{
        Lane, events,
        search::{Search, histogram},
        state::saved_views,
    },
    work::search,
};

const SEARCH_STEP_TIME: Duration = Duration::from_millis(100);

impl Engine {
    /// Newest first.
    pub async fn events(&self, filter: EventFilter, seek: Seek, limit: u32) -> Result<Vec<Event>> {
        let search = Search::new(filter, self.now())?;
        self.core.read_in(Lane::List, move |_, db| search.page(db, seek, limit)).await
    }

    /// Like [`Self::events`], but a long search returns early with what it has found so far.
    pub async fn events_so_far(
        &self,
        filter: EventFilter,
        seek: Seek,
        limit: u32,
    ) -> Result<Finds> {
        let (began, search) = (self.now(), Search::new(filter, self.now())?);
        self.core
            .read_in(Lane::List, move |core, db| {
                let has_time = || core.now().since(began) < SEARCH_STEP_TIME;
                let (keys, go_on) = search.keys_while(db, seek, limit, has_time)?;
                Ok(Finds { events: events::newest_first(db, keys)?, go_on })
            })
            .await
    }

    pub async fn count_events(&self, filter: EventFilter) -> Result<u64> {
        let search = Search::new(filter, self.now())?;
        self.core.read_in(Lane::Bulk, move |_, db| search.count(db, Seek::Newest)).await
    }

    /// How many arrived after `key`.
    pub async fn count_events_after(&self, filter: EventFilter, key: EventKey) -> Result<u64> {
        let search = Search::new(filter, self.now())?;
        self.core.read_in(Lane::List, move |_, db| search.count(db, Seek::After(key))).await
    }

    pub async fn histogram(&self, filter: EventFilter, most_bars: u32) -> Result<Histogram> {
        let (now, search) = (self.now(), Search::new(filter, self.now())?);
        self.core.read_in(Lane::Bulk, move |_, db| histogram::of(db, &search, most_bars, now)).await
    }

    /// Completes the term at `cursor`, which counts UTF-16 units.
    pub async fn complete_query(&self, text: &str, cursor: usize) -> Result<Vec<Completion>> {
        let text = text.to_owned();
        self.core
            .read_in(Lane::List, move |core, db| search::complete(db, &text, cursor, core.now()))
            .await
    }

    /// Says what a query was probably meant to be. The query itself is searched as it is written.
    pub async fn query_hints(&self, text: &str) -> Result<Vec<QueryHint>> {
        let text = text.to_owned();
        self.core.read_in(Lane::List, move |core, db| search::hints(db, &text, &*core.clock)).await
    }

    /// Saves a view, and replaces any with the same name.
    pub async fn save_view(&self, name: &str, query: &str) -> Result<View> {
        let (name, query) = (View::check_name(name)?, query.trim().to_owned());
        Query::check(&query)?;
        self.core.write(move |_, tx| saved_views::put(tx, name, query)).await
    }

    pub async fn delete_view(&self, id: ViewId) -> Result<()> {
        self.core.write(move |_, tx| saved_views::delete(tx, id)).await
    }
}
