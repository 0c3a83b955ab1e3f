//! Finding events. Dropping one of these futures stops its search.

use super::Engine;
use crate::{
    Completion, Error, Event, EventFilter, EventKey, Histogram, Result, Seek, View, ViewId,
    query::{self, Query},
    store::{Lane, events, histogram, search::Search, views},
};

const LONGEST_NAME: usize = 60;

impl Engine {
    /// Newest first.
    pub async fn events(&self, filter: EventFilter, seek: Seek, limit: u32) -> Result<Vec<Event>> {
        let search = Search::new(filter, self.now())?;
        self.read_in(Lane::List, move |_, db| events::page(db, &search, seek, limit)).await
    }

    pub async fn count_events(&self, filter: EventFilter) -> Result<u64> {
        let search = Search::new(filter, self.now())?;
        self.read_in(Lane::Bulk, move |_, db| search.count(db, Seek::Newest)).await
    }

    /// How many arrived after `key`.
    pub async fn count_events_after(&self, filter: EventFilter, key: EventKey) -> Result<u64> {
        let search = Search::new(filter, self.now())?;
        self.read_in(Lane::List, move |_, db| search.count(db, Seek::After(key))).await
    }

    pub async fn histogram(&self, filter: EventFilter, most_bars: u32) -> Result<Histogram> {
        let (now, search) = (self.now(), Search::new(filter, self.now())?);
        self.read_in(Lane::Bulk, move |_, db| histogram::of(db, &search, most_bars, now)).await
    }

    /// For the term at `cursor`, which counts UTF-16 units.
    pub async fn complete_query(&self, text: &str, cursor: usize) -> Result<Vec<Completion>> {
        let text = text.to_owned();
        self.read_in(Lane::List, move |core, db| query::complete(db, &text, cursor, core.now()))
            .await
    }

    /// In place of one with the same name.
    pub async fn save_view(&self, name: &str, query: &str) -> Result<View> {
        let (name, query) = (name.trim().to_owned(), query.trim().to_owned());
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            let message =
                format!("A view needs a name of up to {LONGEST_NAME} characters, on one line.");
            return Err(Error::invalid(message, "Choose one such as Refunds."));
        }
        Query::check(&query)?;
        self.write(move |_, tx| views::put(tx, name, query)).await
    }

    pub async fn delete_view(&self, id: ViewId) -> Result<()> {
        self.write(move |_, tx| views::delete(tx, id)).await
    }
}
