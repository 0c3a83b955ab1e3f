//! What the stored events say about their types. Dropping one of these futures stops its reading.

use super::Engine;
use crate::{
    domain::{EventFilter, EventKey, Result, ShapeComparison, TypeList, TypeShape},
    store::{Lane, search::Search},
    work::types,
};

impl Engine {
    /// The types of the events that match.
    pub async fn types(&self, query: &str) -> Result<TypeList> {
        let search = Search::new(EventFilter::query(query), self.now())?;
        self.core.read_in(Lane::Bulk, move |_, db| types::list(db, &search)).await
    }

    /// The fields of the events that have this type and match `query`, and how they have changed.
    /// `None` is the events that have no type.
    pub async fn type_shape(&self, event_type: Option<&str>, query: &str) -> Result<TypeShape> {
        let (event_type, query) = (event_type.map(str::to_owned), query.to_owned());
        self.core
            .read_in(Lane::Bulk, move |core, db| {
                types::shape(db, event_type.as_deref(), &query, core.now())
            })
            .await
    }

    /// `None` unless the event is failing, and the handler has accepted others of its type.
    pub async fn compare_with_accepted(&self, key: EventKey) -> Result<Option<ShapeComparison>> {
        self.core
            .read_in(Lane::List, move |core, db| types::compare_with_accepted(db, key, core.now()))
            .await
    }
}
